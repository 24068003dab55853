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
	allocated    float64       // the service's total at the last sample, to notice a restart

	ops     int64         // how many requests had succeeded at the last check of the service
	silent  int           // how many checks in a row found no sign of life
	silence time.Duration // when the first of those was
	death   *death        // nil while the service lives
}

// A sample is one reading of all gauges. It has NaN for a gauge that was not read.
type sample struct {
	seconds, ops float64
	values       [len(gauges)]float64
	collection   collection // if the heap was read
}

// A collection is the result of a forced collection, with the number of requests at its start and at its end.
type collection struct {
	profile.Heap
	opsBefore, opsAfter float64
}

// A snapshot holds the profiles from which growing sites are found.
type snapshot struct {
	ops              float64
	heap, goroutines profile.Snapshot
}

// A death says when and how the service ended.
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
			w.first = cmp.Or(w.first, usage.Usage)
			w.last = usage.Usage
		}
	}
	if w.Pprof == nil {
		return s, err
	}

	now, err := w.collect(ctx)
	if err != nil {
		return s, err
	}
	if now.Allocated < w.allocated {
		return s, errRestarted
	}
	w.allocated = now.Allocated
	s.values[heap] = now.Live
	s.collection = now
	if count, err := w.Pprof.Goroutines(ctx); err == nil {
		s.values[goroutines] = count
	}
	return s, nil
}

// collect forces a collection in the service, and reads its live heap.
func (w *watch) collect(ctx context.Context) (c collection, err error) {
	if w.load.Ops == nil {
		c.Heap, err = w.Pprof.Heap(ctx, nil) // the load has not begun
		return c, err
	}
	c.opsBefore = float64(w.load.Ops())
	c.Heap, err = w.Pprof.Heap(ctx, func() { c.opsAfter = float64(w.load.Ops()) })
	return c, err
}

// sample reads the gauges, and reports whether any could be read.
func (w *watch) sample(ctx context.Context) (sample, bool) {
	ops := w.load.Ops()
	s, err := w.read(ctx)
	s.seconds = w.elapsed().Seconds()
	s.ops = float64(ops+w.load.Ops()) / 2 // at the middle of the reading
	if ctx.Err() != nil {
		return s, false
	}
	w.missed = cmp.Or(w.missed, err)
	w.checkAlive(err)
	return s, slices.ContainsFunc(s.values[:], func(v float64) bool { return !math.IsNaN(v) })
}

// checkAlive takes the error of a reading, and decides whether the service has died. A service that still answers
// the load is alive, even if its pprof does not answer.
func (w *watch) checkAlive(err error) {
	const minChecks, minSilence = 3, 3 * time.Second
	ops := w.load.Ops()
	switch {
	case errors.Is(err, ErrEnded), errors.Is(err, errRestarted):
		w.death = &death{w.elapsed(), err}
	case ops > w.ops || !errors.Is(err, profile.ErrNoAnswer):
		w.silent = 0
	case w.silent == 0:
		w.silent = 1
		w.silence = w.elapsed()
	default:
		w.silent++
		if w.silent >= minChecks && w.elapsed()-w.silence >= minSilence {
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

		// Ask pprof only if the load has had no reply since the last check.
		var err error
		if w.Process != nil {
			_, err = w.Process(ctx)
		}
		if err == nil && w.Pprof != nil && w.idle == nil && w.load.Ops() == w.ops {
			_, err = w.Pprof.Goroutines(ctx)
		}
		if ctx.Err() == nil {
			w.checkAlive(err)
		}
	}
	return false
}

// snapshot takes the heap's and the goroutines' profiles, and keeps the last four snapshots. They are taken at
// times that double. So the oldest is from early in the load, but in a long load from after the warm-up.
func (w *watch) snapshot(ctx context.Context) {
	if w.Pprof == nil {
		return
	}
	s := snapshot{ops: float64(w.load.Ops())}
	var heapErr, goroutinesErr error
	s.heap, heapErr = w.Pprof.HeapSnapshot(ctx)
	s.goroutines, goroutinesErr = w.Pprof.GoroutineSnapshot(ctx)
	if heapErr == nil && goroutinesErr == nil {
		const maxSnapshots = 4
		w.snapshots = append(w.snapshots, s)
		w.snapshots = slices.Delete(w.snapshots, 0, max(0, len(w.snapshots)-maxSnapshots))
	}
}
