package rrc

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// A tally counts the outcomes of the UEs of one wave.
type tally struct {
	began time.Time

	mu sync.Mutex
	*load.Tally
	rejections   int // messages; a UE that retries may get several
	gaveUp       int // UEs that were rejected and had no retry left
	failures     int // UEs whose reply was wrong or missing
	firstFailure error

	replies *replyTally // nil unless each reply is timed
}

// attach runs a UE, and counts its outcome. The due time counts from the start of the wave.
func (t *tally) attach(ctx context.Context, u *ue, due time.Duration) {
	if t.replies != nil {
		u.clock = newReplyClock(t.began.Add(due))
	}
	err := u.run(ctx)
	now := time.Since(t.began)

	t.mu.Lock()
	defer t.mu.Unlock()
	t.rejections += u.rejections
	end := refused
	switch {
	case err == nil:
		end = completed
		t.AddSuccess(due, now)
	case ctx.Err() != nil:
		end = abandoned
		t.AddAbandoned(due, now)
	case errors.As(err, new(rejected)):
		t.gaveUp++
		t.AddFailure(now)
	case errors.Is(err, errTimeout):
		end = timedOut
		t.noteFailure(u, err)
		t.AddTimeout(due, now)
	default:
		t.noteFailure(u, err)
		t.AddFailure(now)
	}
	if t.replies != nil {
		t.replies.add(u.clock, end, t.began.Add(now).Sub(u.clock.waitingSince))
	}
}

func (t *tally) noteFailure(u *ue, err error) {
	t.failures++
	if t.firstFailure == nil {
		t.firstFailure = fmt.Errorf("UE %d: %w", u.id, err)
	}
}

// record completes the meter's record of a wave.
func (s Storm) record(rec measure.Record, t *tally, interrupted bool) measure.Record {
	rec.Bench = bench
	rec.Impl = "go"
	rec.Target = s.Addr
	rec.View.Op = "attach"
	conns := s.Conns
	// With a duration, the number of UEs follows from the rate. It is left out, so that the steps of a search for
	// capacity have the same parameters.
	if s.Duration == 0 {
		rec.Params = rec.Params.With("ues", s.UEs)
		conns = min(conns, s.UEs)
	}
	rec.Params = s.AddParams(rec.Params.With("conns", conns))
	t.AddTo(&rec)
	if t.replies != nil {
		t.replies.addTo(&rec)
	}
	rec.Metrics[measure.Errors] = float64(t.failures)
	rec.Metrics["rejected"] = float64(t.rejections)
	if t.gaveUp > 0 {
		rec.Metrics[load.Rejected] = float64(t.gaveUp)
	}

	var failures []string
	switch {
	case t.failures > 0:
		failures = append(failures, fmt.Sprintf("%d of %d UEs failed; the first was %v", t.failures, s.UEs, t.firstFailure))
	case t.gaveUp == s.UEs:
		failures = append(failures, "the cell rejected every UE; raise its --max-ues, or give --retries")
	case t.gaveUp > 0:
		rec.Warnings = append(rec.Warnings, "The cell was full, and the UEs that it rejected are left out of the latency. "+
			"Raise its --max-ues, or give --retries.")
	}
	if interrupted {
		rec.Fail("interrupted after %d of %d UEs", t.Done, s.UEs)
	}
	s.Judge(&rec, failures...)
	return rec
}
