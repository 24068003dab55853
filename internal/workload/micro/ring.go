package micro

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/busyhour/busyhour/internal/measure"
)

// signal measures passing an empty message.
func signal(a args) (measure.Record, error) {
	return ring(a.number("procs"), a.number("signals"), nil, false)
}

// message measures passing a payload, which is shared or copied at each step.
func message(a args) (measure.Record, error) {
	payload := make([]byte, a.number("size"))
	for i := range payload {
		payload[i] = byte(i)
	}
	return ring(a.number("procs"), a.number("messages"), payload, a.text("mode") == "copy")
}

// A token is what travels round the ring.
type token struct {
	left    int // steps to go
	payload []byte
}

// An arrival says where the token stopped.
type arrival struct {
	at      int
	payload []byte
}

// ring measures passing a payload round a ring of goroutines, for the given number of steps.
func ring(procs, steps int, payload []byte, copied bool) (measure.Record, error) {
	inboxes := make([]chan token, procs)
	for i := range inboxes {
		inboxes[i] = make(chan token, 1)
		defer close(inboxes[i])
	}

	arrived := make(chan arrival)
	for i, inbox := range inboxes {
		next := inboxes[(i+1)%procs]
		go func() {
			for t := range inbox {
				switch {
				case t.left == 0:
					arrived <- arrival{i, t.payload}
				case copied:
					next <- token{t.left - 1, bytes.Clone(t.payload)}
				default:
					next <- token{t.left - 1, t.payload}
				}
			}
		}()
	}

	send := func(steps int) error {
		inboxes[0] <- token{steps, payload}
		end := <-arrived
		if end.at != steps%procs {
			return fmt.Errorf("the message ended at process %d, not %d", end.at, steps%procs)
		}
		if !bytes.Equal(end.payload, payload) {
			return errors.New("the message changed on its way")
		}
		return nil
	}

	// One lap first, so that every process has started.
	if err := send(procs); err != nil {
		return measure.Record{}, err
	}
	return warmed(steps, send)
}
