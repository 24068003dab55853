package megaco_test

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/busyhour/busyhour/internal/workload/codec"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
	"github.com/busyhour/busyhour/megaco/internal/megacotest"
)

// allocatedBy returns the least that a few calls of work allocate, so that filling a pool does not count.
func allocatedBy(work func()) int {
	var samples []uint64
	for range 3 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		work()
		runtime.ReadMemStats(&after)
		samples = append(samples, after.TotalAlloc-before.TotalAlloc)
	}
	return int(slices.Min(samples))
}

// repeated returns a random message with its transactions so many times over.
func repeated(seed uint64, times int) *megaco.Message {
	m := megacotest.Random(seed, false)
	m.Transactions = slices.Repeat(m.Transactions, times)
	return m
}

func TestDecodersStayWithinMaxMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector empties pools, which would then count")
	}
	const slack = 16 << 10 // for the error, and a zlib stream's header
	rng := rand.New(rand.NewPCG(1, 1))
	refused := map[string]int{}
	for seed := range memorySeeds {
		m := repeated(seed, 60)
		for _, e := range codec.Encodings {
			b := encode(t, e, m, standard)
			if seed%2 == 1 {
				b[rng.IntN(len(b))] ^= 1 << rng.IntN(8)
			}
			limit := 16 << 10 << rng.IntN(5)
			var err error
			allocated := allocatedBy(func() {
				err = e.Unmarshal(b, new(megaco.Message), binary.Option{Limits: megaco.Limits{MaxMemory: limit}})
			})
			if allocated > limit+slack {
				t.Errorf("%s, seed %d: %d bytes under a limit of %d, with %v", e.Name, seed, allocated, limit, err)
			}
			if errors.Is(err, megaco.ErrLimit) {
				refused[e.Name]++
			}
		}
	}
	if len(refused) < len(codec.Encodings) {
		t.Errorf("only these met the limit: %v", refused)
	}
}

func TestOrdinaryMessagesOfAnySizeFit(t *testing.T) {
	m := new(megaco.Message)
	for _, step := range callFlow(t) {
		m.Version, m.From = step.Version, step.From
		m.Transactions = append(m.Transactions, step.Transactions...)
	}
	m.Transactions = slices.Repeat(m.Transactions, 100)
	const perOctet = 48 // three quarters of the default, and none of its 16 MiB
	for _, e := range []*codec.Encoding{codec.Pretty, codec.Compact, codec.BER, codec.PER, codec.ErlDist} {
		b := encode(t, e, m, standard)
		limits := megaco.Limits{MaxSize: len(b), MaxMemory: perOctet * len(b)}
		err := e.Unmarshal(b, new(megaco.Message), binary.Option{Limits: limits})
		if err != nil {
			t.Errorf("%s, %d octets: %v", e.Name, len(b), err)
		}
	}
}
