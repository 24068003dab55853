package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// The metrics of a search for capacity. The true capacity lies between the first two.
const (
	Capacity        = "capacity_per_second"
	CapacityBroken  = "capacity_broken_per_second" // the lowest rate that did not hold
	CapacityPerHour = "capacity_per_hour"
)

// The bounds of any rate, in operations per second.
const (
	MinRate = 0.001
	MaxRate = 1e9
)

// DefaultStepDuration is how long a search tries each rate, unless the load has a duration.
const DefaultStepDuration = 2 * time.Second

const (
	defaultFirstRate = 100  // used if the load has no rate and cannot estimate one
	precision        = 1.04 // the search ends when the two ends of the bracket are within this factor

	// A server that completes less than this fraction of the rate is falling behind. Its queue would break any
	// bound on latency in the end, but may not break a generous one within one step.
	minFractionKept = 0.95

	// A rate that fails its confirming run is lowered, each time by twice as much as before.
	maxConfirmations = 5

	// After this many steps, a rate that broke gets no second try.
	maxSteps = 40
)

// A RateEstimator is a load that can suggest the first rate of a search.
type RateEstimator interface {
	EstimateRate(ctx context.Context) (float64, error)
}

// FindCapacity finds the highest rate at which a load keeps up and meets its requirements. A rate at which it does
// so "holds", and any other "breaks".
//
// The search doubles the rate until one breaks, and then bisects the bracket between the two. It confirms both
// ends: the upper with a second try, and the lower with a run of twice the length. It calls onStep after each run.
// The record is that of the confirming run, with the capacity added.
func FindCapacity(ctx context.Context, l Load, onStep func(measure.CapacityStep)) (measure.Record, error) {
	s := &search{load: l, outline: l.Outline(), onStep: onStep, broke: map[float64]brokenRate{}}
	s.length = cmp.Or(s.outline.Duration, DefaultStepDuration)
	first, err := s.firstRate(ctx)
	if err != nil {
		return measure.Record{}, err
	}

	for rate := first; rate != 0; rate = s.nextRate() {
		if _, err := s.try(ctx, rate, s.length); err != nil || ctx.Err() != nil {
			return s.unfinished(ctx, err)
		}
	}
	return s.confirm(ctx)
}

// confirm runs the highest rate that held for twice as long, and lowers it until such a run holds.
func (s *search) confirm(ctx context.Context) (measure.Record, error) {
	for attempt := 0; s.held > 0 && attempt < maxConfirmations; attempt++ {
		rate := s.held
		holds, err := s.try(ctx, rate, 2*s.length)
		switch {
		case err != nil || ctx.Err() != nil:
			return s.unfinished(ctx, err)
		case holds:
			return s.found(), nil
		case s.last.Metrics[measure.Ops] == 0:
			return s.unfinished(ctx, fmt.Errorf("nothing succeeds any more at %g a second, which had held", rate))
		}

		backOff := math.Pow(precision, math.Exp2(float64(attempt))) // about 4%, 8%, 17% and so on
		s.held = roundRate(rate / backOff)
	}
	return s.noRateHeld(), nil
}

// CheckForSearch returns an error if a requirement makes no sense in a search for capacity.
func (s Settings) CheckForSearch() error {
	if s.bounds(rateFigure) {
		return errors.New("--capacity finds the rate, so it takes no --require on the rate; hold its result to that")
	}
	return nil
}

// A search is the state of one call of FindCapacity.
type search struct {
	load    Load
	outline Outline
	length  time.Duration // of one step
	onStep  func(measure.CapacityStep)

	held  float64 // the highest rate that held, or 0
	broke map[float64]brokenRate
	steps []measure.CapacityStep
	last  measure.Record // of the last step
}

// A brokenRate is what is known about a rate that has not held.
type brokenRate struct {
	times int             // how often it broke
	usage measure.Metrics // of its last run, to tell whether the load itself was the limit
}

func (s *search) firstRate(ctx context.Context) (float64, error) {
	estimator, canEstimate := s.load.(RateEstimator)
	if s.outline.Rate == 0 && canEstimate {
		return estimator.EstimateRate(ctx)
	}
	return cmp.Or(s.outline.Rate, defaultFirstRate), nil
}

// broken returns the lowest rate that has not held, or 0.
func (s *search) broken() float64 {
	if len(s.broke) == 0 {
		return 0
	}
	return slices.Min(slices.Collect(maps.Keys(s.broke)))
}

// nextRate returns the rate to try next, or 0 if the bracket is as narrow as it will get.
func (s *search) nextRate() float64 {
	const minOperations = 4 // a step with fewer would show nothing
	broken := s.broken()
	switch {
	case broken == 0: // every rate has held so far
		if 2*s.held <= MaxRate {
			return 2 * s.held
		}
	case s.held == 0: // every rate has broken so far
		if s.last.Metrics[measure.Ops] > 0 && broken/2*s.length.Seconds() >= minOperations {
			return roundRate(broken / 2)
		}
	case broken/s.held > precision:
		return roundRate(math.Sqrt(s.held * broken))
	case s.broke[broken].times == 1 && len(s.steps) < maxSteps:
		// Without a second try, one short stall of the machine would cap the result.
		return broken
	}
	return 0
}

// roundRate rounds a rate to three significant digits. The search is not precise enough for more.
func roundRate(rate float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(rate, 'g', 3, 64), 64) // it is a number
	return rounded
}

// try runs the load at a rate, narrows the bracket, and reports whether the rate held.
func (s *search) try(ctx context.Context, rate float64, length time.Duration) (holds bool, err error) {
	if s.steps != nil {
		measure.Sleep(ctx, s.length/4) // let the server clear the backlog of the last step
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
	s.onStep(step)

	if step.Broke == "" {
		s.held = rate
		delete(s.broke, rate)
		return true, nil
	}
	s.broke[rate] = brokenRate{s.broke[rate].times + 1, rec.Metrics}
	return false, nil
}

// whatBroke says why a step does not count as held, or returns "" if it does.
func whatBroke(rec measure.Record, settings Settings) string {
	if rec.Status == measure.Failed {
		return strings.ReplaceAll(rec.Reason, "\n", "; ")
	}
	kept := FractionKept(&rec, settings.Schedule().TurnsBefore(settings.Duration), settings.Duration)
	if kept < minFractionKept {
		return fmt.Sprintf("the rate was not kept: it was %.1f a second", kept*settings.Rate)
	}
	return ""
}

// record returns the record of the last step, changed to stand for the whole search.
func (s *search) record() measure.Record {
	rec := s.last
	rec.Capacity = &measure.CapacitySearch{Steps: s.steps}

	// Searches are repeats of one another if they had the same bounds, whatever they found.
	rec.Params = slices.DeleteFunc(rec.Params, func(p measure.Param) bool { return p.Name == rateParam })
	for i, p := range rec.Params {
		if p.Name == durationParam {
			rec.Params[i].Value = s.length.String() // a confirming run is longer
		}
	}

	var bounds []string
	for _, r := range s.outline.Require {
		bounds = append(bounds, r.text)
	}
	rec.Params = rec.Params.With("capacity", cmp.Or(strings.Join(bounds, ","), "no errors"))
	return rec
}

// unfinished returns what is known of a search that was interrupted, or whose load could not be run.
func (s *search) unfinished(ctx context.Context, err error) (measure.Record, error) {
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	if s.steps == nil {
		return measure.Record{}, err
	}
	rec := s.record()
	rec.Fail("the search for the capacity was cut short: %v", err)
	return rec, nil
}

// noRateHeld returns the record of a search in which even the lowest rate broke.
func (s *search) noRateHeld() measure.Record {
	lowest := s.steps[len(s.steps)-1]
	rec := s.record()
	onlyLate := rec.Metrics[measure.Ops] > 0 && rec.Metrics[measure.Errors] == 0
	if !s.outline.NeedsDeadline || !onlyLate {
		rec.Fail("no rate held; at %g a second, %s", s.broken(), lowest.Broke)
		return rec
	}
	// Lateness is what this load measures, so that is a result and no failure.
	rec.Status = measure.OK
	rec.Reason = ""
	rec.View.Show = []string{Capacity, "latency_p99_ns"}
	rec.Metrics[Capacity] = 0
	rec.Metrics[CapacityPerHour] = 0
	rec.Metrics[CapacityBroken] = lowest.Rate
	rec.Warnings = append(rec.Warnings, "No rate that was tried kept the deadline for long, so the capacity is given as 0.")
	return rec
}

// found returns the record of a search that has confirmed a rate.
func (s *search) found() measure.Record {
	rec := s.record()
	rec.View.Show = []string{Capacity, "latency_p99_ns"}
	rec.Metrics[Capacity] = s.held
	rec.Metrics[CapacityPerHour] = math.Round(s.held * time.Hour.Seconds())
	if s.broken() > 0 {
		rec.Metrics[CapacityBroken] = s.broken()
		rec.Capacity.Limit = s.ownLimit()
	}
	if rec.Capacity.Limit != "" {
		rec.Warnings = append(rec.Warnings,
			"The load generator gave out first, so the true capacity may be higher: "+rec.Capacity.Limit+".")
	}
	return rec
}

// ownLimit says why the load generator itself could not have gone past the rate that broke. It returns "" if the
// generator was not the limit.
func (s *search) ownLimit() string {
	usage := s.broke[s.broken()].usage
	if hadNoCPUToSpare(usage, s.outline.Threads) {
		return "it had no CPU to spare; give it more cores or machines"
	}

	// By Little's law, this many operations are under way even if the server is as quick as when it was idle.
	lightest := slices.MinFunc(s.steps, func(a, b measure.CapacityStep) int { return cmp.Compare(a.Rate, b.Rate) })
	inFlight := s.broken() * time.Duration(lightest.P50).Seconds()
	const nearlyAll = 0.85
	if limit := s.outline.MaxInFlight; limit > 0 && inFlight >= nearlyAll*float64(limit) {
		flag := cmp.Or(s.outline.InFlightFlag, s.outline.SizeFlag)
		return fmt.Sprintf("it can have only %d under way at once; raise --%s", limit, flag)
	}

	// A pause keeps a client busy too, but for no longer than the run lasts.
	pause := min(s.outline.Pause.Seconds(), s.outline.Warmup.Seconds()+usage[measure.Seconds])
	if pause > 0 && inFlight+s.broken()*pause >= nearlyAll*float64(s.outline.Size) {
		return fmt.Sprintf("it can have only %d under way at once; raise --%s", s.outline.Size, s.outline.SizeFlag)
	}
	return ""
}
