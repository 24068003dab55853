package podwatch

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/lab/kube"
	"github.com/busyhour/busyhour/internal/measure"
)

// Follow samples the pod's memory in the background, beginning at from. The function that it
// returns stops the sampling, and adds the samples to the load's record.
func (p *Pod) Follow(ctx context.Context, from time.Time) (finish func(*measure.Record)) {
	f := &follower{from: from, gauges: map[string]gauge{}, trends: map[string]*measure.Trend{}}
	if p.metricsErr == nil {
		f.gauges["working_set_bytes"] = p.service.Memory
	}
	if p.Pprof != nil {
		f.gauges["go_memory_bytes"] = p.Pprof.Held
	}

	sampling, stop := context.WithCancel(ctx)
	var sampler sync.WaitGroup
	sampler.Go(func() { f.sample(sampling) })
	return func(rec *measure.Record) {
		stop()
		sampler.Wait()

		// Take a last sample, even after Ctrl-C.
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		f.read(last)
		if err := p.service.Check(last); errors.Is(err, kube.ErrEnded) {
			f.lastErr = fmt.Errorf("pod %s: %w", p.name, err)
		}
		f.addTo(rec)
	}
}

// A gauge reads a number of bytes.
type gauge func(context.Context) (float64, error)

// A follower keeps a series of samples for each gauge. Both maps are keyed by the metric's name.
type follower struct {
	from    time.Time
	gauges  map[string]gauge
	trends  map[string]*measure.Trend
	lastErr error // the last reason why a gauge could not be read
}

// sample reads the gauges at intervals, until ctx ends.
func (f *follower) sample(ctx context.Context) {
	const interval = 2 * time.Second
	next := f.from
	for {
		if _, err := measure.WaitUntil(ctx, next); err != nil {
			return
		}
		f.read(ctx)
		next = time.Now().Add(interval)
	}
}

// read takes one sample of each gauge.
func (f *follower) read(ctx context.Context) {
	const maxPoints, firstWidth = 500, 1
	for name, gauge := range f.gauges {
		bytes, err := gauge(ctx)
		if err != nil {
			if ctx.Err() == nil {
				f.lastErr = err
			}
			continue
		}
		if f.trends[name] == nil {
			f.trends[name] = measure.NewTrend(maxPoints, firstWidth)
		}
		f.trends[name].Add(max(0, time.Since(f.from).Seconds()), bytes)
	}
}

// addTo adds each gauge's series and its peak to a record.
func (f *follower) addTo(rec *measure.Record) {
	for name, trend := range f.trends {
		series := trend.Max()
		peak := 0.0
		for _, xy := range series {
			peak = max(peak, xy[1])
		}
		if rec.Series == nil {
			rec.Series = map[string]measure.Series{}
		}
		rec.Series["server_"+name+"_by_seconds"] = series
		rec.Default("server_peak_"+name, peak)
	}
	if f.lastErr != nil {
		rec.Warnings = append(rec.Warnings, fmt.Sprintf("The pod's memory could not always be read: %v.", f.lastErr))
	}
}
