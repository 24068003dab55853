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
	text      string  // as the user wrote it
	step      string  // "" for the whole load
	figure    string  // a statistic of the latency, or one of the constants below
	relation  string  // <, <=, =, ==, >= or >
	bound     float64 // in nanoseconds for a latency
	isPercent bool
}

// The figures that are not statistics of the latency.
const (
	errorsFigure = "errors" // includes the operations that were rejected or never sent
	missesFigure = "misses"
	unsentFigure = "unsent"
	rateFigure   = "rate"
)

// requirementForm matches the step, the figure, the relation and the bound. The step is matched lazily, so that
// the dot in p99.9 is not taken for the end of a step's name.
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

// StepPrefix returns the prefix of the names of a step's metrics: for "Log in" it is "step_log-in_".
func StepPrefix(name string) string {
	return "step_" + strings.Trim(notInAPrefix.ReplaceAllString(strings.ToLower(name), "-"), "-") + "_"
}

func (r Requirement) prefix() string {
	if r.step == "" {
		return ""
	}
	return StepPrefix(r.step)
}

// check compares a record with the requirement. A figure that was not measured does not meet it.
func (r Requirement) check(rec *measure.Record) measure.Requirement {
	got, found := r.figureOf(rec)
	result := measure.Requirement{Bound: r.text, Found: found}
	if found != "" {
		// The bound is met if the relation includes the actual one, as "<=" includes "<" and "=".
		sign := [...]string{"<", "=", ">"}[1+cmp.Compare(got, r.bound)]
		result.Met = strings.Contains(r.relation, sign)
	}
	return result
}

// figureOf returns the figure that the requirement bounds, as a number and as text. The text is empty if nothing
// was measured.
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

	got := count
	text := fmt.Sprintf("%.0f", count)
	if r.isPercent {
		got = r.percentage(count, metric)
		text = fmt.Sprintf("%.3g%%", got)
	}
	if r.figure == errorsFigure && metric(Unsent) > 0 {
		text += fmt.Sprintf(", with %.0f that were never sent", metric(Unsent))
	}
	return got, text
}

// percentage returns count as a percentage of the operations that were due while the load was measuring.
func (r Requirement) percentage(count float64, metric func(name string) float64) float64 {
	due := metric(measure.Ops) + metric(measure.Errors) - metric(UnmeasuredErrors) + metric(Rejected) + metric(Unsent)
	due = cmp.Or(due, 1)
	if r.figure != errorsFigure {
		return 100 * count / due
	}

	// Errors in the warm-up count too, but its successes must not dilute the errors that follow. So take the worse
	// of two percentages: that of the measured operations, and that of all.
	ofMeasured := 100 * (count - metric(UnmeasuredErrors)) / due
	if metric(Requests) > 0 {
		return max(ofMeasured, 100*count/(metric(Requests)+metric(Unsent)))
	}
	return ofMeasured
}
