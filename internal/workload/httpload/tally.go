package httpload

import (
	"cmp"
	"fmt"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// An outcome is what came of a request.
type outcome int

const (
	succeeded outcome = iota
	abandoned         // still under way when the load was stopped; not an error

	// The errors. Those that may have caused the others come first, and are reported first.
	localError // this machine has no descriptor or port
	refused
	tlsFailed
	malformed
	wrongStatus
	failedCheck
	notCaptured
	timedOut
	closed // the connection ended before the reply was complete

	outcomes
	firstError = localError
)

// The names of the outcomes in rows, and after "errors_" in metrics.
var outcomeNames = [outcomes]string{
	abandoned: "abandoned", localError: "local", refused: "connect", tlsFailed: "tls", malformed: "malformed",
	wrongStatus: "status", failedCheck: "check", notCaptured: "capture", timedOut: "timeout", closed: "closed",
}

// wasServed reports whether the service did what was asked, whatever its reply lacked.
func (o outcome) wasServed() bool { return o == succeeded || o == failedCheck || o == notCaptured }

// A tally counts the outcomes of a loop's requests.
type tally struct {
	measured *load.Tally // covers the measured phase; the other fields cover all phases
	steps    []stepTally
	outcomes [outcomes]int64
	first    [outcomes]string // describes the first error of each kind
	statuses [maxStatus + 1]int64

	replies, connections int64
	resent, skipped      int64
	failedSetups         int64
	reusedRows           int64
	delayedByPause       int64  // requests that were due before their client's pause had ended
	ranOut               string // the error, if the rows of a CSV file ran out
}

// A stepTally counts the requests of one step.
type stepTally struct {
	latency             *measure.Histogram
	ops, errors, unsent int64
	warmupErrors        int64
	requests            int64 // includes the warm-up, as errors does
}

func (p *plan) newTally() tally {
	t := tally{measured: p.NewTally(), steps: make([]stepTally, len(p.steps))}
	for i := range t.steps {
		t.steps[i].latency = measure.NewHistogram()
	}
	return t
}

func (t *tally) errors() (n int64) {
	for _, count := range t.outcomes[firstError:] {
		n += count
	}
	return n
}

func (t *tally) requests() int64 {
	return t.outcomes[succeeded] + t.outcomes[abandoned] + t.errors()
}

// errorLines describes the errors, kind by kind.
func (t *tally) errorLines() (lines []string) {
	for o := firstError; o < outcomes; o++ {
		if n := t.outcomes[o]; n > 0 {
			lines = append(lines, fmt.Sprintf("%d of %d requests failed: %s", n, t.requests(), t.first[o]))
		}
	}
	return lines
}

// add counts the request that a client has just ended.
func (t *tally) add(st *stage, c *client) {
	r, s := &c.reply, &t.steps[c.step.index]
	t.outcomes[r.outcome]++
	s.requests++
	t.connections += int64(r.dialed)
	t.resent += int64(r.resent)
	if r.status != 0 {
		t.replies++
		t.statuses[r.status]++
	}

	if r.outcome >= firstError {
		s.errors++
		if st.phase == warmingUp {
			s.warmupErrors++
		}
		if st.phase == settingUp {
			t.failedSetups++
		}
		if t.first[r.outcome] == "" {
			t.first[r.outcome] = explain(c.step, r)
		}
	}

	if st.phase == measured && !c.untimed {
		if c.pausedUntil > c.due {
			t.delayedByPause++
		}
		t.addMeasured(r.outcome, c.due-st.Began, r.at-st.Began)
	}

	// A step's own figures follow the rules of a load.Tally, but take in the set-up and the tear-down.
	if c.untimed || r.outcome >= firstError && r.outcome != timedOut {
		return
	}
	s.latency.Add(int64(r.at - c.due))
	if r.outcome == succeeded {
		s.ops++
	}
}

func (t *tally) addMeasured(o outcome, due, ended time.Duration) {
	switch o {
	case succeeded:
		t.measured.AddSuccess(due, ended)
	case abandoned:
		t.measured.AddAbandoned(due, ended)
	case timedOut:
		t.measured.AddTimeout(due, ended)
	default:
		t.measured.AddFailure(ended)
	}
}

func (t *tally) merge(more *tally) {
	for i, s := range more.steps {
		t.steps[i].latency.Merge(s.latency)
		t.steps[i].ops += s.ops
		t.steps[i].errors += s.errors
		t.steps[i].warmupErrors += s.warmupErrors
		t.steps[i].unsent += s.unsent
		t.steps[i].requests += s.requests
	}
	for o := range outcomes {
		t.outcomes[o] += more.outcomes[o]
		t.first[o] = cmp.Or(t.first[o], more.first[o])
	}
	for status, n := range &more.statuses {
		t.statuses[status] += n
	}
	t.measured.Merge(more.measured)
	t.replies += more.replies
	t.connections += more.connections
	t.resent += more.resent
	t.skipped += more.skipped
	t.failedSetups += more.failedSetups
	t.reusedRows += more.reusedRows
	t.delayedByPause += more.delayedByPause
	t.ranOut = cmp.Or(t.ranOut, more.ranOut)
}

// explain describes a failed request. It takes nothing but the status from the request or the reply, since either
// may hold a secret.
func explain(s *step, r *reply) string {
	var text string
	switch r.outcome {
	case wrongStatus:
		text = fmt.Sprintf("the status was %s, not %s", statusText(r.status), s.expect)
		if r.status/100 == 3 {
			text += "; redirects are not followed, so load where it leads, or expect it"
		}
	case refused:
		text = fmt.Sprintf("cannot connect (%s); is the service listening there?", r.cause)
	case timedOut:
		text = "no whole reply came in time; see --timeout"
	case closed:
		text = "the server closed the connection before its reply was whole"
		if r.cause != "" {
			text += " (" + r.cause + ")"
		}
	case malformed:
		text = "the reply is not valid HTTP (" + r.cause + "); check that the URL's scheme and --http2 suit the service"
	default:
		text = r.cause
	}
	if s.name == "" {
		return text
	}
	return s.name + ": " + text
}
