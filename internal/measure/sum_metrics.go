package measure

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

var (
	// summaryName matches a statistic of a histogram, such as latency_p99_ns of latency_ns.
	// Its groups are the stem, the statistic and the unit.
	summaryName = regexp.MustCompile(`^(?:(.+)_)?(mean|min|max|stddev|median|p\d+(?:\.\d+)?)(_[^_]+)?$`)
	// percentileWithoutDot matches a name such as p999, which means p99.9.
	percentileWithoutDot = regexp.MustCompile(`^(p[2-9]\d)(\d+)$`)
	// notAdditive matches the metrics that make no sense when added, such as ratios.
	notAdditive = regexp.MustCompile(`_per_|(^|_)(ns|us|ms|percent|share|ratio|checksum)$`)
)

// addMetrics gives sum each metric that can be worked out from the parts'.
func (s *partSet) addMetrics(sum *Record, when timing) {
	names := map[string]bool{}
	for _, r := range s.records {
		for name := range r.Metrics {
			names[name] = true
		}
	}

	var dropped []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if v, ok := s.metric(name, sum, when); ok && !math.IsNaN(v) && !math.IsInf(v, 0) {
			sum.Default(name, v)
		} else {
			dropped = append(dropped, name)
		}
	}

	if dropped != nil {
		sum.warn("These do not follow from the parts' figures, and are left out of the sum: %s.", strings.Join(dropped, ", "))
	}
}

// metric combines one metric of the parts, by a rule that its name selects. It returns false
// if the parts' values do not determine the whole's.
func (s *partSet) metric(name string, sum *Record, when timing) (float64, bool) {
	var having []*Record
	var values []float64
	for _, r := range s.records {
		if v, ok := r.Metrics[name]; ok {
			having = append(having, r)
			values = append(values, v)
		}
	}

	total := func(of func(Metrics) float64) (t float64) {
		for _, r := range having {
			t += of(r.Metrics)
		}
		return t
	}

	summary := summaryName.FindStringSubmatch(name)
	switch {
	case len(s.records) == 1:
		return values[0], true

	case (name == CPUSeconds || name == PeakRSS) && slices.ContainsFunc(s.records, lacksCost(name)):
		return 0, false

	case name == Seconds:
		return when.span.Seconds(), true

	case strings.HasPrefix(name, "server_"):
		// All parts watched the same server, so their figures must not be added. The greatest
		// peak is always right. A total is right only if they watched at the same time.
		isPeak := strings.HasPrefix(name, "server_peak_")
		isTotal := !strings.Contains(name, "_per_")
		return slices.Max(values), isPeak || isTotal && when.overlapped()

	case summary != nil:
		return summarize(having, values, summary[1], summary[2], summary[3], sum)

	case strings.HasSuffix(name, "_per_second"):
		amount := total(func(m Metrics) float64 { return m[name] * m[Seconds] })
		return amount / when.span.Seconds(), true

	case strings.HasSuffix(name, "_per_op"):
		ops := total(func(m Metrics) float64 { return m[Ops] })
		if name == "ns_per_op" {
			return float64(when.span) / ops, true
		}
		amount := total(func(m Metrics) float64 { return m[name] * m[Ops] })
		return amount / ops, true
	}
	return total(func(m Metrics) float64 { return m[name] }), !notAdditive.MatchString(name)
}

// lacksCost returns a test for a part that did work but could not measure the given cost. The
// total of that cost is then unknown. A missing count, in contrast, just means zero.
func lacksCost(cost string) func(*Record) bool {
	return func(r *Record) bool {
		_, known := r.Metrics[cost]
		return !known && r.Metrics[Ops] > 0
	}
}

// summarize returns a statistic of all the parts' values together. Values holds that statistic
// for each part. A percentile comes only from the merged histograms, because it cannot be
// derived from the parts' percentiles.
func summarize(parts []*Record, values []float64, stem, statistic, unit string, sum *Record) (float64, bool) {
	switch statistic {
	case "min":
		return slices.Min(values), true
	case "max":
		return slices.Max(values), true
	}

	histogram := stem + unit
	if slices.ContainsFunc(parts, func(r *Record) bool { return r.Histograms[histogram] == nil }) {
		delete(sum.Histograms, histogram) // it lacks a part, and would be mistaken for the whole
	}
	if sum.Histograms[histogram].Count() == 0 {
		return 0, false
	}
	if statistic != "mean" && statistic != "stddev" {
		return sum.Histograms[histogram].Statistic(percentileWithoutDot.ReplaceAllString(statistic, "$1.$2"))
	}

	// Prefer a part's own mean, which is exact, to that of its histogram, which is rounded.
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

	// The variance of the whole is that within the parts plus that between their means.
	for i, r := range parts {
		stddev, offset := values[i], meanOf(r)-mean
		variance += weight(r) * (stddev*stddev + offset*offset)
	}
	return math.Sqrt(variance), true
}

// addSeries gives sum the series over time that can be combined. Rates are added, maxima are
// merged, and a series of the server is taken from the first part that has it. Means are
// dropped, because combining them would need the count behind each point.
func (s *partSet) addSeries(sum *Record) {
	const (
		maxPoints  = 250
		firstWidth = 0.02 // seconds; wider than the gaps in a part's series, so each bucket sees every part
		maxSeconds = 1e9
	)
	worst := map[string]*Trend{}
	began := sum.began()
	sum.Series = map[string]Series{}
	for _, r := range s.records {
		shift := r.began().Sub(began).Seconds()
		for name, series := range r.Series {
			switch {
			case len(s.records) == 1:
				sum.Series[name] = series
			case !strings.HasSuffix(name, "_by_seconds") || r.began().IsZero():
				// It cannot be placed on the sum's time axis.
			case strings.HasPrefix(name, "server_") && sum.Series[name] == nil:
				for _, xy := range series {
					sum.Series[name] = append(sum.Series[name], [2]float64{xy[0] + shift, xy[1]})
				}
			case strings.HasSuffix(name, "_per_second_by_seconds"):
				sum.Series[name] = addRates(sum.Series[name], series, shift)
			case strings.Contains(name, "_max_"):
				if worst[name] == nil {
					worst[name] = NewTrend(maxPoints, firstWidth)
				}
				for _, xy := range series {
					worst[name].Add(min(max(0, xy[0]+shift), maxSeconds), xy[1])
				}
			}
		}
	}

	for name, trend := range worst {
		sum.Series[name] = trend.Max()
	}
}

// addRates adds a part's rate to the sum's, interval by interval. The part began shift seconds
// after the sum. Each point is in the middle of its interval, so the first x is half the
// width.
func addRates(sum, part Series, shift float64) Series {
	if len(part) == 0 {
		return sum
	}
	const maxIntervals = 10_000 // a part that began so late did not overlap with the others
	width := max(1, 2*part[0][0])
	first := int(min(max(0, math.Round(shift/width)), maxIntervals))
	for i, xy := range part {
		for len(sum) <= first+i {
			sum = append(sum, [2]float64{(float64(len(sum)) + 0.5) * width, 0})
		}
		sum[first+i][1] += xy[1]
	}
	return sum
}
