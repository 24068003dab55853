package rrc

// growStack makes a new goroutine outgrow its first stack at once. It would do so
// anyway, deep in a codec, where moving the stack means fixing up every frame.
//
//go:noinline
func growStack() {
	var filler [2 << 10]byte
	use(filler[:])
}

// use keeps the compiler from removing its argument.
//
//go:noinline
func use([]byte) {}
