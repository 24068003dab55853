package conformance

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/busyhour/busyhour/asn1"
)

// CheckMemoryLimit checks that decoding allocates no more than MaxMemory allows. It tries the given
// number of seeded mutations of each specification's messages.
//
// It measures what the whole process allocates, so no other test may run in parallel with it.
func CheckMemoryLimit(t *testing.T, engine Engine, specs []*Spec, mutations int) {
	// The slack is for the error, which MaxMemory does not count. Its path grows with the depth.
	const slack, depth = 16 << 10, 24
	limits := []int{1 << 10, 16 << 10, 256 << 10}

	for _, spec := range specs {
		cases := slices.DeleteFunc(slices.Clone(spec.Cases), func(c *Case) bool { return len(c.Hex) == 0 })
		random := rand.New(rand.NewPCG(1, 2))
		for i := 0; i < mutations && len(cases) > 0; i++ {
			c := cases[random.IntN(len(cases))]
			m := engine(t, spec, c.Type)
			input := mutate(random, c.Hex)
			option := asn1.Option{MaxMemory: limits[random.IntN(len(limits))], MaxDepth: depth}
			if i%4 == 0 {
				option.Problems = new([]error)
			}
			inArena := i%3 == 0

			allowed := option.MaxMemory + option.MaxMemory/8 + slack // Go rounds a size up by at most an eighth.
			if inArena {
				allowed = arenaGrowth*option.MaxMemory + arenaSlack
			}
			decode := func() {
				if inArena {
					option.Arena = new(asn1.Arena)
				}
				_ = m.Decode(c.Rule, input, option)
			}
			taken := leastAllocated(decode, allowed)
			if taken > allowed {
				t.Errorf("%s as %.200x took %d bytes under %+v", c.ID, input, taken, option)
			}
		}
	}
}

// A new arena may allocate more than its messages take: it has tables to make, and its slabs grow by doubling.
const (
	arenaGrowth = 2
	arenaSlack  = 256 << 10
)

// leastAllocated returns how many bytes f allocates. If that is more than enough, it measures
// again, since the first use of a type compiles its nodes, and a collection empties pools.
func leastAllocated(f func(), enough int) (taken int) {
	const tries = 3
	var before, after runtime.MemStats
	for range tries {
		runtime.ReadMemStats(&before)
		f()
		runtime.ReadMemStats(&after)
		taken = int(after.TotalAlloc - before.TotalAlloc)
		if taken <= enough {
			break
		}
	}
	return taken
}

// mutate returns a copy of message with a few changes, of the kinds that raise its counts and lengths.
func mutate(random *rand.Rand, message []byte) []byte {
	large := []byte{0xFF, 0x7F, 0xBF, 0xC4, 0x84, 0x00}
	b := bytes.Clone(message)
	for range 1 + random.IntN(3) {
		at := random.IntN(len(b))
		switch random.IntN(3) {
		case 0:
			b[at] ^= 1 << random.IntN(8)
		case 1:
			b[at] = large[random.IntN(len(large))]
		default:
			part := b[at:min(len(b), at+1+random.IntN(8))]
			b = slices.Insert(b, at, bytes.Repeat(part, 1<<random.IntN(12))...)
		}
	}
	return b
}
