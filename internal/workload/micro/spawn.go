package micro

import (
	"fmt"

	"github.com/busyhour/busyhour/internal/measure"
)

// spawn measures starting a goroutine. Each starts the next and ends.
func spawn(a args) (measure.Record, error) {
	return warmed(a.number("procs"), func(procs int) error {
		last := make(chan int)
		go chain(1, procs, last)
		if n := <-last; n != procs {
			return fmt.Errorf("the chain had %d processes, not %d", n, procs)
		}
		return nil
	})
}

func chain(nth, procs int, last chan<- int) {
	if nth < procs {
		go chain(nth+1, procs, last)
	} else {
		last <- nth
	}
}
