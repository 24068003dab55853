package rrc

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// A Condition is what an eNodeB has to cope with beside its attaches.
type Condition string

// The conditions.
const (
	Alone Condition = "alone"
	Hogs  Condition = "hogs" // a few UEs whose messages each take milliseconds of CPU
	Heap  Condition = "heap" // a large live heap, collected again and again
)

// Conditions lists them all.
var Conditions = []Condition{Alone, Hogs, Heap}

// A DeadlineTest is a storm at a steady rate, in which the deadline is for each reply.
// An attach misses it if any of its replies does. docs/deadline.md gives the figures.
type DeadlineTest struct {
	Storm
	Condition Condition
	Hogs      int // how many, under that condition
}

const deadlineBench = "deadline"

// The metrics that say how hard the eNodeB was driven.
const (
	saturationRate = "saturation_per_second"
	offeredRate    = "offered_per_second"
	hogAttaches    = "hog_attaches"
)

// Outline describes the test.
func (d DeadlineTest) Outline() load.Outline {
	outline := d.Storm.Outline()
	outline.Bench = deadlineBench
	outline.SizeFlag = ""
	outline.CountFlag = ""
	outline.NeedsDeadline = true
	return outline
}

// RunPart runs a shard's share of the attaches and of the hogs. The settings must have a rate.
func (d DeadlineTest) RunPart(ctx context.Context, shard measure.Shard, settings load.Settings) (measure.Record, error) {
	if err := settings.Begin(ctx); err != nil {
		return measure.Record{}, err
	}
	settings.AwaitStart = nil // the storm must not wait again
	storm := d.Storm
	storm.timesReplies = true

	stopHogs := func() (int, error) { return 0, nil }
	if _, hogs := shard.Of(d.Hogs); d.Condition == Hogs && hogs > 0 {
		var err error
		stopHogs, err = storm.startHogs(ctx, hogs)
		if err != nil {
			return measure.Record{}, err
		}
	}
	rec, err := storm.RunPart(ctx, shard, settings)
	attaches, hogErr := stopHogs()
	switch {
	case err != nil:
		return measure.Record{}, err
	case errors.Is(hogErr, errNoHogWork):
		return measure.Record{}, hogErr
	case hogErr != nil && ctx.Err() == nil:
		rec.Metrics[measure.Errors]++
		if rec.Status != measure.Failed {
			rec.Fail("%v", hogErr)
		}
	}

	rec.Bench = deadlineBench
	rec.View.Show = []string{missedPercent, replyP999, "reply_max_ns", jitter, completionSpread, fairnessPercent}
	rec.Params = slices.Concat(measure.Params{}.With("condition", d.Condition), rec.Params)
	if d.Condition == Hogs {
		rec.Params = rec.Params.With("hogs", d.Hogs)
		rec.Metrics[hogAttaches] = float64(attaches)
	}
	return rec, nil
}

// RunAtPercentages measures the eNodeB's saturation rate, and then runs the test at each percentage of that rate.
// It returns a record for each run that it made, even with an error.
func (d DeadlineTest) RunAtPercentages(ctx context.Context, percentages []float64) ([]measure.Record, error) {
	saturation, err := d.saturation(ctx)
	if err != nil {
		return nil, err
	}
	var records []measure.Record
	for _, percent := range percentages {
		settings := d.Settings
		settings.Rate = max(saturation*percent/100, load.MinRate)
		rec, err := d.RunPart(ctx, measure.Shard{}, settings)
		if err != nil {
			return records, err
		}

		// Runs at the same percentage are repeats of one another, even if their rates differ.
		rec.Params = slices.DeleteFunc(rec.Params, func(p measure.Param) bool { return p.Name == "rate" })
		rec.Params = slices.Insert(rec.Params, 1, measure.Param{Name: "share", Value: fmt.Sprintf("%g%%", percent)})
		rec.Metrics[saturationRate] = saturation
		rec.Metrics[offeredRate] = settings.Rate
		records = append(records, rec)
		if ctx.Err() != nil {
			break
		}
	}
	return records, nil
}

// saturation returns how many attaches per second the eNodeB completes when it is never idle and has no hogs. It
// sends small storms for a quarter of the duration, and takes the fastest, as the one that was least disturbed.
func (d DeadlineTest) saturation(ctx context.Context) (float64, error) {
	const uesAtOnce, minBursts = 64, 3
	burst := d.Storm
	burst.Settings = load.Settings{}
	burst.UEs = uesAtOnce
	links, disconnect, err := burst.connect(ctx, min(burst.Conns, burst.UEs))
	if err != nil {
		return 0, err
	}
	defer disconnect()

	var best float64
	began := time.Now()
	for n := 0; n < minBursts || time.Since(began) < d.Duration/4; n++ {
		rec := burst.wave(ctx, load.Schedule{}, links, nil)
		if ctx.Err() != nil {
			return 0, load.ErrInterruptedEarly
		}
		if rec.Status == measure.Failed {
			return 0, fmt.Errorf("while finding the saturation rate, %s", rec.Reason)
		}
		// A coarse clock, as on Windows, may see no time pass.
		seconds := max(rec.Metrics[measure.Seconds], time.Microsecond.Seconds())
		best = max(best, rec.Metrics[measure.Ops]/seconds)
	}
	return best, nil
}

// EstimateRate returns half the saturation rate, for a search for capacity to begin at.
func (d DeadlineTest) EstimateRate(ctx context.Context) (float64, error) {
	saturation, err := d.saturation(ctx)
	return max(1, math.Floor(saturation/2)), err
}
