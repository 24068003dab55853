package soak

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/busyhour/busyhour/internal/lab/profile"
	"github.com/busyhour/busyhour/internal/measure"
)

// A Soak is one leak check. It needs Pprof or Process, and is best with both.
type Soak struct {
	Load   func(context.Context, ...measure.Watcher) (measure.Record, error)
	Length time.Duration // of the load, or 0 if that is not known

	// Settle is how long to watch after the load. With 0 it is a sixth of the load, from 2 s to 5 min. It then
	// goes on for as long as memory is falling, up to the load's length.
	Settle time.Duration

	Pprof   *profile.Endpoint
	Process Process
	// HeapGrowth, if known, is the factor by which the service lets garbage enlarge
	// its heap. Resident memory must then grow by more than that to be a leak.
	HeapGrowth float64

	Folder string               // the result folder for the heap's profiles, if any
	Draft  func(measure.Record) // is given the record so far, at least once a minute
}

// giveUpAfter is when a soak stops if every request so far has failed. Otherwise it might run for days in vain.
const giveUpAfter = 5 * time.Second

// Run runs the soak, and returns the load's record with the verdict. If ctx or the service ends early, it judges
// the samples that it has.
func (s Soak) Run(ctx context.Context) (measure.Record, error) {
	const usualSamples = 120
	w := &watch{Soak: s, every: min(max(s.Length/usualSamples, 100*time.Millisecond), 5*time.Second)}
	var err error
	w.before, err = w.read(ctx)
	if err != nil {
		return measure.Record{}, err
	}

	loading, stopLoad := context.WithCancel(ctx)
	defer stopLoad()
	rec, err := s.Load(loading, func(ctx context.Context, load measure.Live) {
		w.load = load
		giveUp := time.AfterFunc(giveUpAfter, func() {
			if load.Ops() == 0 && load.Snapshot().Metrics[measure.Errors] > 0 {
				stopLoad()
			}
		})
		defer giveUp.Stop()

		w.underLoad(ctx)
		if w.death != nil {
			stopLoad()
		}
	})
	if err != nil {
		return rec, err
	}
	if w.load.Ops() == 0 && rec.Reason != "" && w.death == nil {
		return rec, errors.New(rec.Reason)
	}
	w.whenIdle(ctx, rec)

	if w.death == nil {
		// Worth a short wait even after Ctrl-C, since it shows where a leak is.
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		w.snapshot(last)
	}
	if w.death == nil && ctx.Err() != nil {
		rec.Warnings = append(rec.Warnings,
			"The soak was interrupted, so memory that would have been given back later counts as kept.")
	}
	w.addTo(&rec)
	if err := w.saveSnapshots(&rec); err != nil {
		rec.Warnings = append(rec.Warnings, fmt.Sprintf("The heap's profiles were not saved: %v.", err))
	}
	return rec, nil
}

// underLoad samples at even intervals, which double whenever there are too many samples.
func (w *watch) underLoad(ctx context.Context) {
	const maxSamples = 256
	next := w.every
	nextSnapshot := time.Second
	nextDraft := 5 * time.Second
	for w.wait(ctx, next) {
		began := w.elapsed()
		if s, ok := w.sample(ctx); ok {
			w.loaded = append(w.loaded, s)
		}
		if len(w.loaded) == maxSamples {
			w.loaded = keepEveryOther(w.loaded)
			w.every *= 2
		}

		// A sample forces a collection, which is slow on a large heap. So sample at most a tenth of the time,
		// unless a verdict would then have too few samples.
		sparing := 10 * (w.elapsed() - began)
		longestGap := max(w.Length, began) / (2 * minSamples)
		next = began + max(w.every, min(sparing, longestGap))

		if began >= nextSnapshot {
			w.snapshot(ctx)
			nextSnapshot = 2 * began
		}

		// Write the drafts that are due before the next sample.
		w.length = w.elapsed()
		for nextDraft < next {
			if goesOn := w.wait(ctx, nextDraft); !goesOn {
				break
			}
			w.draft(w.load.Snapshot())
			nextDraft = w.elapsed() + min(max(w.elapsed()/20, 5*time.Second), time.Minute)
		}
	}
	w.length = w.elapsed()
}

// keepEveryOther drops the first sample of each pair, in place.
func keepEveryOther(samples []sample) []sample {
	for i := range len(samples) / 2 {
		samples[i] = samples[2*i+1]
	}
	return samples[:len(samples)/2]
}

// whenIdle samples after the load, to see whether memory is given back.
func (w *watch) whenIdle(ctx context.Context, load measure.Record) {
	const (
		samples    = 12 // within the time to settle
		maxSamples = 20 * samples
		draftEvery = 20 * time.Second
	)
	w.draft(load)
	settleTime := cmp.Or(w.Settle, min(max(w.length/6, 2*time.Second), 5*time.Minute))
	stopped := w.elapsed()
	drafted := stopped

	for i := time.Duration(1); ; i++ {
		if goesOn := w.wait(ctx, stopped+i*settleTime/samples); !goesOn {
			return
		}
		if s, ok := w.sample(ctx); ok {
			w.idle = append(w.idle, s)
		}
		if w.elapsed()-drafted > draftEvery {
			w.draft(load)
			drafted = w.elapsed()
		}

		// If the service is not answering, go on until it does, or counts as dead.
		if i < samples || w.silent > 0 {
			continue
		}
		mayExtend := w.Settle == 0 && i < maxSamples && w.elapsed()-stopped <= w.length
		if !mayExtend || !w.falling() {
			return
		}
	}
}
