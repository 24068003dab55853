package measure

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

var (
	// A summary of a distribution, such as latency_p99_ns of latency_ns.
	summaryName = regexp.MustCompile(`^(?:(.+)_)?(mean|min|max|stddev|median|p\d+(?:\.\d+)?)(_[^_]+)?$`)
	// A percentile whose point is left out: p999 is p99.9.
	undotted = regexp.MustCompile(`^(p[2-9]\d)(\d+)$`)
	// What is not an amount, so that two of them make nothing.
	notAnAmount = regexp.MustCompile(`_per_|(^|_)(ns|us|ms|percent|share|ratio|checksum)$`)
)

// addMetrics gives sum each metric that can be worked out from the parts'.
func (l *load) addMetrics(sum *Record, when timing) {
	names := map[string]bool{}
	for _, r := range l.records {
		for name := range r.Metrics {
			names[name] = true
		}
	}
	var dropped []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if v, ok := l.metric(name, sum, when); ok && !math.IsNaN(v) && !math.IsInf(v, 0) {
			sum.Default(name, v)
		} else {
			dropped = append(dropped, name)
		}
	}
	if dropped != nil {
		sum.warn("These do not follow from the parts' figures, and are left out of the sum: %s.", strings.Join(dropped, ", "))
	}
}

// metric reads from a metric's name how it combines.
func (l *load) metric(name string, sum *Record, when timing) (float64, bool) {
	var having []*Record
	var values []float64
	for _, r := range l.records {
		if v, ok := r.Metrics[name]; ok {
			having, values = append(having, r), append(values, v)
		}
	}
	total := func(of func(*Record) float64) (t float64) {
		for _, r := range having {
			t += of(r)
		}
		return t
	}

	switch match := summaryName.FindStringSubmatch(name); {
	case len(l.records) == 1:
		return values[0], true
	case (name == CPUSeconds || name == PeakRSS) && slices.ContainsFunc(l.records, unknownTo(name)):
		return 0, false
	case name == Seconds:
		return when.span.Seconds(), true
	case strings.HasPrefix(name, "server_"):
		// Every part that looked saw the one server, so nothing of it adds up.
		return slices.Max(values), strings.HasPrefix(name, "server_peak_") || when.overlapped() && !strings.Contains(name, "_per_")
	case match != nil:
		return summarize(having, values, match[1], match[2], match[3], sum)
	case strings.HasSuffix(name, "_per_second"):
		return total(func(r *Record) float64 { return r.Metrics[name] * r.Metrics[Seconds] }) / when.span.Seconds(), true
	case strings.HasSuffix(name, "_per_op"):
		ops := total(func(r *Record) float64 { return r.Metrics[Ops] })
		if name == "ns_per_op" {
			return float64(when.span) / ops, true
		}
		return total(func(r *Record) float64 { return r.Metrics[name] * r.Metrics[Ops] }) / ops, true
	}
	return total(func(r *Record) float64 { return r.Metrics[name] }), !notAnAmount.MatchString(name)
}

// unknownTo finds a part that did work, on a system that could not measure a cost
// of it. A count that a part lacks is only zero.
func unknownTo(cost string) func(*Record) bool {
	return func(r *Record) bool {
		_, known := r.Metrics[cost]
		return !known && r.Metrics[Ops] > 0
	}
}

// summarize gives a statistic of all the parts' values together. A percentile
// comes only from the added histograms, for the parts' own say nothing of it.
func summarize(parts []*Record, values []float64, stem, statistic, unit string, sum *Record) (float64, bool) {
	switch statistic {
	case "min":
		return slices.Min(values), true
	case "max":
		return slices.Max(values), true
	}
	histogram := stem + unit
	if slices.ContainsFunc(parts, func(r *Record) bool { return r.Histograms[histogram] == nil }) {
		delete(sum.Histograms, histogram) // it would pass for the whole
	}
	if sum.Histograms[histogram].Count() == 0 {
		return 0, false
	}
	if statistic != "mean" && statistic != "stddev" {
		return sum.Histograms[histogram].Statistic(undotted.ReplaceAllString(statistic, "$1.$2"))
	}

	// A part may know its mean better than its histogram does.
	meanOf := func(r *Record) float64 {
		if mean, ok := r.Metrics[stem+"_mean"+unit]; ok {
			return mean
		}
		return r.Histograms[histogram].Mean()
	}
	var count, mean, variance float64
	for _, r := range parts {
		count += float64(r.Histograms[histogram].Count())
	}
	weight := func(r *Record) float64 { return float64(r.Histograms[histogram].Count()) / count }
	for _, r := range parts {
		mean += weight(r) * meanOf(r)
	}
	if statistic == "mean" {
		return mean, true
	}
	for i, r := range parts {
		variance += weight(r) * (values[i]*values[i] + (meanOf(r)-mean)*(meanOf(r)-mean))
	}
	return math.Sqrt(variance), true
}

// addSeries keeps the series over time that can be put together: a rate, a worst
// case, and what one part saw of the server. A mean would need each point's count.
func (l *load) addSeries(sum *Record) {
	worst, began := map[string]*Trend{}, sum.began()
	sum.Series = map[string]Series{}
	for _, r := range l.records {
		shift := r.began().Sub(began).Seconds()
		for name, series := range r.Series {
			switch {
			case len(l.records) == 1:
				sum.Series[name] = series
			case !strings.HasSuffix(name, "_by_seconds") || r.began().IsZero():
			case strings.HasPrefix(name, "server_") && sum.Series[name] == nil:
				for _, xy := range series {
					sum.Series[name] = append(sum.Series[name], [2]float64{xy[0] + shift, xy[1]})
				}
			case strings.HasSuffix(name, "_per_second_by_seconds"):
				sum.Series[name] = addRates(sum.Series[name], series, shift)
			case strings.Contains(name, "_max_"):
				if worst[name] == nil {
					worst[name] = NewTrend(250, 0.02) // wider than a part's points lie apart, so that each has them all
				}
				for _, xy := range series {
					worst[name].Add(min(max(0, xy[0]+shift), 1e9), xy[1])
				}
			}
		}
	}
	for name, trend := range worst {
		sum.Series[name] = trend.Max()
	}
}

// addRates adds a part's rate to the sum's, interval by interval. A point stands in the middle of its
// interval, so the first tells their width. The part began shift seconds after the sum.
func addRates(sum, part Series, shift float64) Series {
	if len(part) == 0 {
		return sum
	}
	const mostIntervals = 10_000 // a part that began so late did not overlap with the others
	width := max(1, 2*part[0][0])
	first := int(min(max(0, math.Round(shift/width)), mostIntervals))
	for i, xy := range part {
		for len(sum) <= first+i {
			sum = append(sum, [2]float64{(float64(len(sum)) + 0.5) * width, 0})
		}
		sum[first+i][1] += xy[1]
	}
	return sum
}
