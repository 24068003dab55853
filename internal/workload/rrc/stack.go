package rrc

// growStack makes a new goroutine outgrow its first stack at once. It would do so
// anyway, deep in a codec, where moving the stack means fixing up every frame.
//
//go:noinline
func growStack() {
	var room [2 << 10]byte
	use(room[:])
}

//go:noinline
func use([]byte) {}
