package load

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// The metrics of a search for capacity. The truth lies between the first two.
const (
	Capacity        = "capacity_per_second"
	CapacityBroken  = "capacity_broken_per_second" // the lowest rate that did not hold
	CapacityPerHour = "capacity_per_hour"
)

// The bounds of any rate.
const (
	LeastRate = 0.001
	MostRate  = 1e9
)

// StepLength is how long a search tries each rate, unless the load has a duration.
const StepLength = 2 * time.Second

const (
	firstRate = 100  // unless the load has a rate
	precision = 1.04 // the search ends when the bracket is this narrow

	// A server that does less than this share of the rate is falling behind. A lax bound
	// on latency would not show that within one step, though it would in the end.
	leastShareKept = 0.95

	// A rate that fails its confirming run is lowered, each time by twice as much.
	mostConfirmations = 5
)

// FindCapacity finds the highest rate at which a load keeps up and meets its requirements. It doubles
// the rate until that fails, then bisects, and confirms the result with a run of twice the length.
// It tells of each step as that ends. The record is the confirming run's, with the capacity added.
func FindCapacity(ctx context.Context, l Load, tell func(measure.CapacityStep)) (measure.Record, error) {
	s := &search{load: l, outline: l.Outline(), tell: tell}
	s.length = cmp.Or(s.outline.Duration, StepLength)
	for rate := cmp.Or(s.outline.Rate, firstRate); rate != 0; rate = s.nextRate() {
		if _, err := s.try(ctx, rate, s.length); err != nil || ctx.Err() != nil {
			return s.unfinished(err)
		}
	}
	for attempt := 0; s.held > 0 && attempt < mostConfirmations; attempt++ {
		rate := s.held
		holds, err := s.try(ctx, rate, 2*s.length)
		if err != nil || ctx.Err() != nil {
			return s.unfinished(err)
		}
		if holds {
			return s.found(), nil
		}
		s.held = roundRate(rate / math.Pow(precision, math.Exp2(float64(attempt))))
	}
	rec := s.record()
	rec.Fail("no rate held; at %g a second, %s", s.broken, s.steps[len(s.steps)-1].Broke)
	return rec, nil
}

// A search is FindCapacity under way.
type search struct {
	load    Load
	outline Outline
	length  time.Duration
	tell    func(measure.CapacityStep)

	held, broken float64 // the bracket; either is 0 until such a rate is found
	steps        []measure.CapacityStep
	last         measure.Record // of the last step
	atBroken     measure.Record
}

// nextRate returns the rate to try next, or 0 if the bracket is as narrow as it will get.
func (s *search) nextRate() float64 {
	const leastOperations = 4 // in a step
	switch {
	case s.broken == 0 && 2*s.held <= MostRate:
		return 2 * s.held
	case s.broken == 0:
		return 0
	case s.held == 0 && s.last.Metrics[measure.Ops] > 0 && s.broken/2*s.length.Seconds() >= leastOperations:
		return roundRate(s.broken / 2)
	case s.held == 0 || s.broken/s.held <= precision:
		return 0
	}
	return roundRate(math.Sqrt(s.held * s.broken))
}

// roundRate keeps the three digits that can mean anything.
func roundRate(rate float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(rate, 'g', 3, 64), 64) // it is a number
	return rounded
}

// try runs the load at a rate, narrows the bracket, and reports whether the rate held.
func (s *search) try(ctx context.Context, rate float64, length time.Duration) (holds bool, err error) {
	if s.steps != nil {
		measure.Sleep(ctx, s.length/4) // for the server to work off what the last step left
	}
	settings := s.outline.Settings
	settings.Rate = rate
	settings.Duration = length
	rec, err := s.load.RunPart(ctx, measure.Shard{}, settings)
	if err != nil || ctx.Err() != nil {
		return false, err
	}
	step := measure.CapacityStep{Rate: rate, Broke: whatBroke(rec, settings)}
	if latency := rec.Histograms[Latency]; latency.Count() > 0 {
		step.P50 = latency.Percentile(50)
		step.P99 = latency.Percentile(99)
	}
	s.last = rec
	s.steps = append(s.steps, step)
	s.tell(step)
	if step.Broke == "" {
		s.held = rate
		return true, nil
	}
	s.broken = rate
	s.atBroken = rec
	return false, nil
}

// whatBroke says why a step does not count as held, or returns "" if it does.
func whatBroke(rec measure.Record, settings Settings) string {
	if rec.Status == measure.Failed {
		return strings.ReplaceAll(rec.Reason, "\n", "; ")
	}
	// Even a server that keeps up answers the last request some time after the end.
	seconds := rec.Metrics[measure.Seconds]
	if latency := rec.Histograms[Latency]; latency.Count() > 0 {
		quickest, _ := latency.Statistic("min")
		seconds -= time.Duration(quickest).Seconds()
	}
	kept := (rec.Metrics[measure.Ops] + rec.Metrics[measure.Errors]) / max(seconds, settings.Duration.Seconds())
	if kept < leastShareKept*settings.Rate {
		return fmt.Sprintf("the rate was not kept: it was %.1f a second", kept)
	}
	return ""
}

// record returns that of the last step, as the record of the whole search.
func (s *search) record() measure.Record {
	rec := s.last
	rec.Capacity = &measure.CapacitySearch{Steps: s.steps}

	// Searches are repeats of one another if they had the same bounds, whatever they found.
	rec.Params = slices.DeleteFunc(rec.Params, func(p measure.Param) bool { return p.Name == rateParam })
	var bounds []string
	for _, r := range s.outline.Require {
		bounds = append(bounds, r.text)
	}
	rec.Params = rec.Params.With("capacity", cmp.Or(strings.Join(bounds, ","), "no errors"))
	return rec
}

// unfinished returns what is known of a search that was interrupted, or whose load could not be run.
func (s *search) unfinished(err error) (measure.Record, error) {
	if s.steps == nil {
		return measure.Record{}, cmp.Or(err, ErrInterruptedEarly)
	}
	rec := s.record()
	if err != nil {
		rec.Fail("the search for the capacity was cut short: %v", err)
	} else {
		rec.Fail("interrupted before the capacity was found")
	}
	return rec, nil
}

func (s *search) found() measure.Record {
	rec := s.record()
	rec.View.Show = []string{Capacity, "latency_p99_ns"}
	rec.Metrics[Capacity] = s.held
	rec.Metrics[CapacityPerHour] = math.Round(s.held * time.Hour.Seconds())
	if s.broken > 0 {
		rec.Metrics[CapacityBroken] = s.broken
		rec.Capacity.Limit = s.ownLimit()
	}
	if rec.Capacity.Limit != "" {
		rec.Warnings = append(rec.Warnings, "The load generator gave out first, so the true capacity may be higher: "+rec.Capacity.Limit+".")
	}
	return rec
}

// ownLimit says why the load itself could not have gone past the rate that broke, or returns "".
func (s *search) ownLimit() string {
	if HadNoCPUToSpare(s.atBroken.Metrics, s.outline.Threads) {
		return "it had no CPU to spare; give it more cores or machines"
	}
	// By Little's law, this many operations are under way even if the server is as quick as when it was idle.
	lightest := slices.MinFunc(s.steps, func(a, b measure.CapacityStep) int { return cmp.Compare(a.Rate, b.Rate) })
	inFlight := s.broken * time.Duration(lightest.P50).Seconds()
	const nearlyAll = 0.85
	if most := s.outline.MostInFlight; most > 0 && inFlight >= nearlyAll*float64(most) {
		return fmt.Sprintf("it can have only %d under way at once; raise --%s", most, s.outline.SizeFlag)
	}
	return ""
}
