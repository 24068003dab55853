package soak

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/busyhour/busyhour/internal/lab/profile"
	"github.com/busyhour/busyhour/internal/measure"
)

// A watch is the state of a soak. Its size does not depend on the soak's length.
type watch struct {
	Soak
	load   measure.Live
	every  time.Duration // between samples under load
	length time.Duration // of the load so far

	before       sample
	loaded, idle []sample
	missed       error // why the first lost sample was lost
	snapshots    []snapshot
	first, last  measure.Usage // of the process, under load
	allocated    float64

	ops     int64 // when the service was last looked at
	silent  int   // looks in a row that found no sign of life
	silence time.Duration
	death   *death
}

// A sample has NaN for a gauge that was not read.
type sample struct {
	seconds, ops float64
	values       [len(gauges)]float64
	collection   collection // if the heap was read
}

// A collection is a forced one, with the count of requests at its start and end.
type collection struct {
	profile.Heap
	opsBefore, opsAfter float64
}

type snapshot struct {
	ops              float64
	heap, goroutines profile.Snapshot
}

type death struct {
	at    time.Duration
	cause error
}

var (
	errRestarted = errors.New("it was started again, as its count of allocations went back")
	errSilent    = errors.New("it stopped answering")
)

func (w *watch) elapsed() time.Duration { return time.Since(w.load.Began) }

// read reads every gauge.
func (w *watch) read(ctx context.Context) (s sample, err error) {
	for i := range s.values {
		s.values[i] = math.NaN()
	}
	if w.Process != nil {
		var usage Usage
		usage, err = w.Process(ctx)
		if errors.Is(err, ErrEnded) {
			return s, err
		}
		if usage.RSS > 0 {
			s.values[resident] = float64(usage.RSS)
		}
		if usage.Descriptors > 0 {
			s.values[descriptors] = float64(usage.Descriptors)
		}
		if err == nil && w.load.Ops != nil && w.idle == nil {
			w.first, w.last = cmp.Or(w.first, usage.Usage), usage.Usage
		}
	}
	if w.Pprof == nil {
		return s, err
	}
	now, err := w.collect(ctx)
	if err != nil {
		return s, err
	} else if now.Allocated < w.allocated {
		return s, errRestarted
	}
	s.values[heap], w.allocated = now.Live, now.Allocated
	s.collection = now
	if count, err := w.Pprof.Goroutines(ctx); err == nil {
		s.values[goroutines] = count
	}
	return s, nil
}

func (w *watch) collect(ctx context.Context) (c collection, err error) {
	if w.load.Ops == nil {
		c.Heap, err = w.Pprof.Heap(ctx, nil) // the load has not begun
		return c, err
	}
	c.opsBefore = float64(w.load.Ops())
	c.Heap, err = w.Pprof.Heap(ctx, func() { c.opsAfter = float64(w.load.Ops()) })
	return c, err
}

func (w *watch) sample(ctx context.Context) (sample, bool) {
	ops := w.load.Ops()
	s, err := w.read(ctx)
	s.seconds, s.ops = w.elapsed().Seconds(), float64(ops+w.load.Ops())/2
	if ctx.Err() != nil {
		return s, false
	}
	w.missed = cmp.Or(w.missed, err)
	w.note(err)
	return s, slices.ContainsFunc(s.values[:], func(v float64) bool { return !math.IsNaN(v) })
}

// note takes the outcome of a look at the service, and decides whether it has died.
func (w *watch) note(err error) {
	const patience = 3 * time.Second
	ops := w.load.Ops()
	switch {
	case errors.Is(err, ErrEnded), errors.Is(err, errRestarted):
		w.death = &death{w.elapsed(), err}
	case ops > w.ops || !errors.Is(err, profile.ErrNoAnswer):
		w.silent = 0
	case w.silent == 0:
		w.silent, w.silence = 1, w.elapsed()
	default:
		w.silent++
		if w.silent >= 3 && w.elapsed()-w.silence >= patience {
			w.death = &death{w.silence, errSilent}
		}
	}
	w.ops = ops
}

// wait waits until a time, and reports whether the soak goes on. Samples may be
// minutes apart, so it looks every second whether the service is alive.
func (w *watch) wait(ctx context.Context, until time.Duration) bool {
	for w.death == nil && ctx.Err() == nil {
		left := until - w.elapsed()
		select {
		case <-ctx.Done():
			return false
		case <-time.After(min(left, time.Second)):
		}
		if left <= time.Second {
			return true
		}
		var err error
		if w.Process != nil {
			_, err = w.Process(ctx)
		}
		if err == nil && w.Pprof != nil && w.idle == nil && w.load.Ops() == w.ops {
			_, err = w.Pprof.Goroutines(ctx)
		}
		if ctx.Err() == nil {
			w.note(err)
		}
	}
	return false
}

// snapshot keeps the last four. They are taken at times that double, so the first
// is from early in the load but, in a long one, from after its warming up.
func (w *watch) snapshot(ctx context.Context) {
	if w.Pprof == nil {
		return
	}
	s := snapshot{ops: float64(w.load.Ops())}
	var heapErr, goroutinesErr error
	s.heap, heapErr = w.Pprof.HeapSnapshot(ctx)
	s.goroutines, goroutinesErr = w.Pprof.GoroutineSnapshot(ctx)
	if heapErr == nil && goroutinesErr == nil {
		w.snapshots = append(slices.Delete(w.snapshots, 0, max(0, len(w.snapshots)-3)), s)
	}
}
