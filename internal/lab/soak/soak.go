// Package soak loads a service for long, and judges whether it leaks.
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
	// How long to watch after the load. With 0 it is a sixth of the load, from 2 s
	// to 5 min, and then for as long as memory is falling, up to the load's length.
	Settle time.Duration

	Pprof   *profile.Endpoint
	Process Process
	// HeapGrowth, if known, is the factor by which the service lets garbage enlarge
	// its heap. Resident memory must then grow by more than that to be a leak.
	HeapGrowth float64

	Folder string               // the result folder for the heap's profiles, if any
	Draft  func(measure.Record) // is given the record so far, at least once a minute
}

// A load of which every request has failed for this long is not left to run for days.
const hopeless = 5 * time.Second

// Run returns the load's record, with the verdict. When ctx ends, or the service
// does, it judges what it has.
func (s Soak) Run(ctx context.Context) (measure.Record, error) {
	w := &watch{Soak: s, every: min(max(s.Length/120, 100*time.Millisecond), 5*time.Second)}
	var err error
	w.before, err = w.read(ctx)
	if err != nil {
		return measure.Record{}, err
	}

	loading, stopLoad := context.WithCancel(ctx)
	defer stopLoad()
	rec, err := s.Load(loading, func(ctx context.Context, load measure.Live) {
		w.load = load
		defer time.AfterFunc(hopeless, func() {
			if load.Ops() == 0 && load.Snapshot().Metrics[measure.Errors] > 0 {
				stopLoad()
			}
		}).Stop()
		w.underLoad(ctx)
		if w.death != nil {
			stopLoad()
		}
	})
	if err != nil {
		return rec, err
	} else if w.load.Ops() == 0 && rec.Reason != "" && w.death == nil {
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
		rec.Warnings = append(rec.Warnings, "The soak was interrupted, so memory that would have been given back later counts as kept.")
	}
	w.addTo(&rec)
	if err := w.saveSnapshots(&rec); err != nil {
		rec.Warnings = append(rec.Warnings, fmt.Sprintf("The heap's profiles were not saved: %v.", err))
	}
	return rec, nil
}

// underLoad samples at even intervals, which double whenever there are too many samples.
func (w *watch) underLoad(ctx context.Context) {
	const mostSamples = 256
	next, nextSnapshot, nextDraft := w.every, time.Second, 5*time.Second
	for w.wait(ctx, next) {
		began := w.elapsed()
		if s, ok := w.sample(ctx); ok {
			w.loaded = append(w.loaded, s)
		}
		if len(w.loaded) == mostSamples {
			w.loaded, w.every = everySecond(w.loaded), 2*w.every
		}
		// Forced collections of a large heap get a tenth of the time, or what a verdict needs.
		next = began + max(w.every, min(10*(w.elapsed()-began), max(w.Length, began)/(2*fewestSamples)))
		if began >= nextSnapshot {
			w.snapshot(ctx)
			nextSnapshot = 2 * began
		}
		for w.length = w.elapsed(); nextDraft < next && w.wait(ctx, nextDraft); {
			w.draft(w.load.Snapshot())
			nextDraft = w.elapsed() + min(max(w.elapsed()/20, 5*time.Second), time.Minute)
		}
	}
	w.length = w.elapsed()
}

func everySecond(samples []sample) []sample {
	for i := range len(samples) / 2 {
		samples[i] = samples[2*i+1]
	}
	return samples[:len(samples)/2]
}

// whenIdle watches for memory to be given back.
func (w *watch) whenIdle(ctx context.Context, load measure.Record) {
	const samples = 12
	w.draft(load)
	settle := cmp.Or(w.Settle, min(max(w.length/6, 2*time.Second), 5*time.Minute))
	stopped, drafted := w.elapsed(), w.elapsed()
	for i := time.Duration(1); w.wait(ctx, stopped+i*settle/samples); i++ {
		if s, ok := w.sample(ctx); ok {
			w.idle = append(w.idle, s)
		}
		if w.elapsed()-drafted > 20*time.Second {
			w.draft(load)
			drafted = w.elapsed()
		}
		const mostSamples = 20 * samples
		if i >= samples && w.silent == 0 && (w.Settle > 0 || i >= mostSamples || w.elapsed()-stopped > w.length || !w.falling()) {
			return
		}
	}
}
