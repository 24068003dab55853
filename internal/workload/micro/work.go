package micro

import (
	"fmt"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/synthetic"
)

// work measures the synthetic computation. Two goroutines take turns at it, each going on from the other's result.
func work(a args) (measure.Record, error) {
	type turn struct {
		left int
		x    uint32
	}
	rounds := a.number("work")
	first, second, result := make(chan turn), make(chan turn), make(chan uint32)
	defer close(first)
	defer close(second)
	player := func(mine <-chan turn, other chan<- turn) {
		for t := range mine {
			if t.left == 0 {
				result <- t.x
			} else {
				other <- turn{t.left - 1, synthetic.Work(t.x, rounds)}
			}
		}
	}
	go player(first, second)
	go player(second, first)

	var checksum uint32
	rec, err := warmed(a.number("turns"), func(turns int) error {
		first <- turn{turns, 1}
		checksum = <-result
		if want := synthetic.Expect(1, uint64(turns)*uint64(rounds)); checksum != want {
			return fmt.Errorf("the checksum is %d, not %d", checksum, want)
		}
		return nil
	})
	rec.Default("checksum", float64(checksum))
	return rec, err
}
