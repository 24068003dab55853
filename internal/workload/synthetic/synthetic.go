// Package synthetic is a computation that stands in for an eNodeB's real work.
//
// A round is one step of Lehmer's generator, x = 48271·x mod (2³¹−1). Each needs
// the one before, so rounds cannot overlap or be vectorized. The product fits 47
// bits, so any language gets it exactly, Erlang without big integers. And the
// result has a closed form, so it can be checked without doing the work again.
package synthetic

const (
	multiplier = 48271
	modulus    = 1<<31 - 1
)

// Seed makes a starting value out of any number.
func Seed(n uint64) uint32 { return uint32(1 + n%(modulus-1)) }

// Work does some rounds, starting from x.
func Work(x uint32, rounds int) uint32 {
	v := uint64(x)
	for range rounds {
		v = v * multiplier % modulus
	}
	return uint32(v)
}

// Expect returns what Work would, in time logarithmic in rounds. It computes x·48271^rounds by repeated squaring.
func Expect(x uint32, rounds uint64) uint32 {
	v, power := uint64(x), uint64(multiplier)
	for ; rounds > 0; rounds >>= 1 {
		if rounds&1 == 1 {
			v = v * power % modulus
		}
		power = power * power % modulus
	}
	return uint32(v)
}
