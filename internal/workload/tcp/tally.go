package tcp

import (
	"cmp"
	"fmt"

	"github.com/busyhour/busyhour/internal/measure"
)

// A tally is what came of a step, in the form that workers and peers print it.
// Each fault ends its connection.
type tally struct {
	Latency *measure.Histogram `json:"latency_ns"` // of the replies that were right
	Connect *measure.Histogram `json:"connect_ns"`

	Refused  int `json:"refused"` // or unreachable
	Resets   int `json:"resets"`  // or closed by the server
	Timeouts int `json:"timeouts"`
	Wrong    int `json:"wrong"`

	FirstWrong string         `json:"first_wrong"`
	Unsent     int64          `json:"unsent"` // due at the rate, when the time ran out
	Env        map[string]any `json:"env"`    // a peer's versions
}

func newTally() tally {
	return tally{Latency: measure.NewHistogram(), Connect: measure.NewHistogram()}
}

func (t *tally) errors() int { return t.Refused + t.Resets + t.Timeouts + t.Wrong }

func (t *tally) add(more tally) {
	t.Latency.Merge(more.Latency)
	t.Connect.Merge(more.Connect)
	t.Refused += more.Refused
	t.Resets += more.Resets
	t.Timeouts += more.Timeouts
	t.Wrong += more.Wrong
	t.Unsent += more.Unsent
	t.FirstWrong = cmp.Or(t.FirstWrong, more.FirstWrong)
	if more.Env != nil {
		t.Env = more.Env
	}
}

// describe completes the record of a load that came to this.
func (t *tally) describe(rec *measure.Record, l Load) {
	rec.Env = t.Env
	rec.Histograms = map[string]*measure.Histogram{"latency_ns": t.Latency, "connect_ns": t.Connect}
	replies := t.Latency.Count()
	for name, n := range map[string]int{
		measure.Errors: t.errors(), "refused": t.Refused, "resets": t.Resets, "timeouts": t.Timeouts, "wrong_replies": t.Wrong,
	} {
		rec.Metrics[name] = float64(n)
	}
	rec.Default(measure.Ops, 0)
	rec.Default("connections", float64(t.Connect.Count()))
	if seconds := rec.Metrics[measure.Seconds]; seconds > 0 {
		rec.Default("requests_per_second", float64(replies)/seconds)
	}
	if t.Unsent > replies/100 {
		rec.Default("unsent", float64(t.Unsent))
		rec.Warnings = append(rec.Warnings, "The rate was not kept: requests were still waiting for a free connection at the end, so the true latency is higher.")
	}
	if t.errors() > 0 {
		rec.Fail("%d refused, %d reset, %d timed out, %d wrong: %s", t.Refused, t.Resets, t.Timeouts, t.Wrong, t.advice(l))
	}
}

// advice speaks to the gravest kind of fault that there was.
func (t *tally) advice(l Load) string {
	switch {
	case t.Wrong > 0:
		return cmp.Or(t.FirstWrong, "a reply was not what was expected") + "; a server with --reply needs --expect, and the same --size"
	case t.Refused > 0:
		return fmt.Sprintf("is a server listening on %s? Start one with 'busyhour tcp serve'", l.Addr)
	case t.Timeouts > 0:
		return fmt.Sprintf("the server did not answer in %v; raise --timeout, or see whether it is out of descriptors", l.Timeout)
	}
	return "the server closed connections that were in use; see its output"
}
