package load

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A Requirement is a bound on a figure, such as p99<20ms, login.max<=1s,
// errors<0.1%, misses=0 or rate>1000.
type Requirement struct {
	text         string
	step, figure string
	relation     string
	bound        float64
	isPercent    bool
}

// The figures that are not statistics of the latency.
const (
	errorsFigure = "errors" // and the work that was turned away or never sent
	missesFigure = "misses"
	unsentFigure = "unsent"
	rateFigure   = "rate"
)

var requirementForm = regexp.MustCompile(`^(?:(.+?)\.)??(p\d+(?:\.\d+)?|[a-z_]+)\s*(<=|>=|==?|<|>)\s*(\S.*)$`)

// ParseRequirement reads a requirement.
func ParseRequirement(text string) (Requirement, error) {
	text = strings.TrimSpace(text)
	match := requirementForm.FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		return Requirement{}, fmt.Errorf("%q should be a figure, < or >, and a bound, in quotes, as in 'p99<20ms'", text)
	}
	r := Requirement{text: text, step: match[1], figure: match[2], relation: match[3]}
	if r.figure == DeadlineMisses {
		r.figure = missesFigure
	}
	if r.figure == missesFigure && r.step != "" {
		return r, fmt.Errorf("%q is about a step, and misses are counted only for the whole load", text)
	}
	bound := strings.ReplaceAll(match[4], " ", "")
	if _, isTime := measure.NewHistogram().Statistic(r.figure); isTime {
		d, err := time.ParseDuration(bound)
		if err != nil {
			return r, fmt.Errorf("%q needs a time with its unit, such as 20ms", text)
		}
		r.bound = float64(d)
		return r, nil
	}
	switch r.figure {
	case errorsFigure, missesFigure, unsentFigure:
		bound, r.isPercent = strings.CutSuffix(bound, "%")
	case rateFigure:
		bound = strings.TrimSuffix(bound, "/s")
	default:
		return r, fmt.Errorf("%q has no figure that we know: mean, median, min, max, stddev, "+
			"a percentile such as p99.9, errors, misses, unsent or rate", text)
	}
	var err error
	r.bound, err = strconv.ParseFloat(bound, 64)
	if err != nil || !(r.bound >= 0) {
		return r, fmt.Errorf("%q needs a number from 0", text)
	}
	return r, nil
}

// String returns the requirement as it was written.
func (r Requirement) String() string { return r.text }

var notInAPrefix = regexp.MustCompile(`[^\pL\pM\d]+`)

// StepPrefix returns what the names of a step's figures begin with.
func StepPrefix(name string) string {
	return "step_" + strings.Trim(notInAPrefix.ReplaceAllString(strings.ToLower(name), "-"), "-") + "_"
}

func (r Requirement) prefix() string {
	if r.step == "" {
		return ""
	}
	return StepPrefix(r.step)
}

// check holds a record to the requirement.
func (r Requirement) check(rec *measure.Record) measure.Requirement {
	got, found := r.figureOf(rec)
	result := measure.Requirement{Bound: r.text, Found: found}
	if found != "" {
		sign := [...]string{"<", "=", ">"}[1+cmp.Compare(got, r.bound)]
		result.Met = strings.Contains(r.relation, sign)
	}
	return result
}

// figureOf returns what the requirement bounds, as a number and in words. If nothing was measured, there are no words.
func (r Requirement) figureOf(rec *measure.Record) (float64, string) {
	metric := func(name string) float64 { return rec.Metrics[r.prefix()+name] }
	var count float64
	switch r.figure {
	case rateFigure:
		if rec.Metrics[measure.Seconds] == 0 {
			return 0, ""
		}
		rate := metric(measure.Ops) / rec.Metrics[measure.Seconds]
		return rate, fmt.Sprintf("%.1f a second", rate)
	case errorsFigure:
		count = metric(measure.Errors) + metric(Rejected) + metric(Unsent)
	case unsentFigure:
		count = metric(Unsent)
	case missesFigure:
		count = metric(DeadlineMisses)
	default:
		h := rec.Histograms[r.prefix()+Latency]
		if h.Count() == 0 {
			return 0, ""
		}
		latency, _ := h.Statistic(r.figure)
		return latency, time.Duration(latency).Round(time.Microsecond).String()
	}

	got, words := count, fmt.Sprintf("%.0f", count)
	if r.isPercent {
		ofMeasured := count
		if r.figure == errorsFigure {
			ofMeasured -= metric(UnmeasuredErrors)
		}
		due := metric(measure.Ops) + metric(measure.Errors) - metric(UnmeasuredErrors) + metric(Rejected) + metric(Unsent)
		got = 100 * ofMeasured / cmp.Or(due, 1)
		if r.figure == errorsFigure && metric(Requests) > 0 {
			// The errors of a warm-up count too, and yet its successes must not thin out those that follow.
			got = max(got, 100*count/(metric(Requests)+metric(Unsent)))
		}
		words = fmt.Sprintf("%.3g%%", got)
	}
	if r.figure == errorsFigure && metric(Unsent) > 0 {
		words += fmt.Sprintf(", with %.0f that were never sent", metric(Unsent))
	}
	return got, words
}
