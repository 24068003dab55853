package tcp

import (
	"cmp"
	"fmt"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// A tally is the outcome of a step, in the form in which workers and peers print it. Each failure closes its
// connection, so the four counters count lost connections.
type tally struct {
	*load.Tally

	Connect *measure.Histogram `json:"connect_ns"`

	Refused  int `json:"refused"` // or unreachable
	Resets   int `json:"resets"`  // or closed by the server
	Timeouts int `json:"timeouts"`
	Wrong    int `json:"wrong"`

	FirstWrong string         `json:"first_wrong"`
	Env        map[string]any `json:"env"` // a peer's versions
}

func (l Load) newTally() tally {
	return tally{Tally: l.NewTally(), Connect: measure.NewHistogram()}
}

func (t *tally) errors() int { return t.Refused + t.Resets + t.Timeouts + t.Wrong }

// add adds the connects and failures of another tally. It leaves out the requests, which count only in the talk
// step.
func (t *tally) add(more tally) {
	t.Connect.Merge(more.Connect)
	t.Refused += more.Refused
	t.Resets += more.Resets
	t.Timeouts += more.Timeouts
	t.Wrong += more.Wrong
	t.FirstWrong = cmp.Or(t.FirstWrong, more.FirstWrong)
	if more.Env != nil {
		t.Env = more.Env
	}
}

// describe adds the tally of a whole load to its record, and judges that.
func (t *tally) describe(rec *measure.Record, l Load) {
	rec.Env = t.Env
	t.AddTo(rec)
	rec.Histograms["connect_ns"] = t.Connect
	rec.Metrics[measure.Errors] = float64(t.errors())
	rec.Metrics["refused"] = float64(t.Refused)
	rec.Metrics["resets"] = float64(t.Resets)
	rec.Metrics["timeouts"] = float64(t.Timeouts)
	rec.Metrics["wrong_replies"] = float64(t.Wrong)
	rec.Default("connections", float64(t.Connect.Count()))
	if seconds := rec.Metrics[measure.Seconds]; seconds > 0 {
		rec.Default("requests_per_second", float64(t.Done)/seconds)
	}
	if l.Duration > 0 { // otherwise only a lost connection leaves requests unsent
		t.WarnIfUnsent(rec, "have more connections talk, unless some were lost")
	}

	var failures []string
	if t.errors() > 0 {
		counts := fmt.Sprintf("%d refused, %d reset, %d timed out, %d wrong", t.Refused, t.Resets, t.Timeouts, t.Wrong)
		failures = append(failures, counts+": "+t.advice(l))
	}
	l.Judge(rec, failures...)
}

// advice tells the user what to do about the most serious kind of failure that occurred.
func (t *tally) advice(l Load) string {
	switch {
	case t.Wrong > 0:
		return cmp.Or(t.FirstWrong, "a reply was not what was expected") +
			"; a server with --reply needs --expect, and the same --size"
	case t.Refused > 0:
		return fmt.Sprintf("is a server listening on %s? Start one with 'busyhour tcp serve'", l.Addr)
	case t.Timeouts > 0:
		return fmt.Sprintf("the server did not answer in %v; raise --timeout, or see whether it is out of descriptors", l.Timeout)
	}
	return "the server closed connections that were in use; see its output"
}
