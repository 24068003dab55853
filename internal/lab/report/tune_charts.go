package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/lab/tune"
	"github.com/busyhour/busyhour/internal/measure"
)

// gogcPanel draws response time and memory against GOGC, with a line for each
// setting of the other variables.
func gogcPanel(study *tune.Study) panel {
	p := panel{Title: "Against GOGC"}
	values := gogcValues(study)
	if len(values) < 2 {
		return p
	}

	var others []tune.Setting // one for each line
	for _, o := range study.Outcomes {
		if rest := withoutGOGC(o.Setting); o.HasFigures() && !slices.Contains(others, rest) && len(others) < numColours {
			p.Legend = append(p.Legend, swatch{cmp.Or(rest.String(), "GOGC alone"), len(others)})
			others = append(others, rest)
		}
	}

	if len(others) == 1 {
		p.Legend = nil
	}

	for _, of := range gogcCharts {
		c := chart{Title: of.heading, x: gogcAxis(values)}
		for colour, setting := range others {
			c.lines = append(c.lines, line{colour, gogcDots(study, setting, values, of.metric)})
		}
		p.add(c.withYAxis(of.metric))
	}
	return p
}

var gogcCharts = []column{
	{"p99 response time", "latency_p99_ns"},
	{"Server peak memory", measure.ServerPeakRSS},
	{"Mean response time", "latency_mean_ns"},
}

// gogcAxis puts the ith value at i. Even spacing suits them, since they usually double, and
// "off" is not a number.
func gogcAxis(values []string) axis {
	const (
		padding  = 0.3
		maxTicks = 8
	)
	x := axis{title: "GOGC", lo: -padding, hi: float64(len(values)) - (1 - padding)}
	step := (len(values) + maxTicks - 1) / maxTicks
	for i := 0; i < len(values); i += step {
		x.ticks = append(x.ticks, tick{float64(i), values[i]})
	}
	return x
}

// gogcDots returns a metric of one setting at each value of GOGC that has a figure.
func gogcDots(study *tune.Study, setting tune.Setting, values []string, m stats.Metric) (dots []dot) {
	for i, value := range values {
		setting.GOGC = value
		if o := study.Outcome(setting); o != nil && o.Estimate(m).N > 0 {
			dots = append(dots, dotOf(float64(i), m, o.Estimate(m), setting.String()+failureSuffix(&o.Cell)))
		}
	}
	return dots
}

func withoutGOGC(s tune.Setting) tune.Setting {
	s.GOGC = ""
	return s
}

// gogcValues lists the values of GOGC that have figures, in rising order and with "off" last.
func gogcValues(study *tune.Study) []string {
	var values []string
	for _, o := range study.Outcomes {
		if value := o.Setting.GOGC; value != "" && o.HasFigures() && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}

	slices.SortFunc(values, func(a, b string) int {
		x, aIsNumber := stats.Number(a)
		y, bIsNumber := stats.Number(b)
		switch {
		case aIsNumber && bIsNumber:
			return cmp.Compare(x, y)
		case aIsNumber:
			return -1
		case bIsNumber:
			return 1
		}
		return cmp.Compare(a, b)
	})
	return values
}

// tunePanels draws the charts of a tuning.
func tunePanels(study *tune.Study) []panel {
	outcomes := slices.DeleteFunc(slices.Clone(study.Outcomes), func(o *tune.Outcome) bool { return !o.HasFigures() })
	return nonEmptyPanels(gogcPanel(study), sideBySidePanel(outcomes), eachSettingPanel(outcomes))
}

// sideBySidePanel draws the settings' histograms in one chart, and their memory in another.
func sideBySidePanel(outcomes []*tune.Outcome) panel {
	p := panel{
		Title: "The settings side by side",
		About: "The histogram holds all repeats together, where the table has their medians. " +
			"Memory is that of the repeat with the table's peak, which may fall between two samples or before the load.",
	}
	var memory []measure.Series
	var histograms []*measure.Histogram
	outcomes = p.limitSettings(outcomes, numColours)
	for i, o := range outcomes {
		p.Legend = append(p.Legend, swatch{o.Setting.String() + failureSuffix(&o.Cell), i})
		memory = append(memory, worstRepeat(&o.Cell, measure.ServerPeakRSS).Series["server_rss_bytes_by_seconds"])
		histograms = append(histograms, o.Histogram(latency))
	}

	p.add(histogramChart("Histogram", latency, histograms...))
	p.add(timeline("Resident memory over time", "bytes", memory...))
	return p
}

// eachSettingPanel draws the response time of each setting, with a mark at each collection.
func eachSettingPanel(outcomes []*tune.Outcome) panel {
	p := panel{
		Title: "Response time over time",
		About: "Each setting's repeat with the slowest response, which is the table's max. " +
			"Marks that run together are collections too close to draw apart.",
		Legend: append(slices.Clone(responseLegend), swatch{"collection", 2}),
	}
	outcomes = p.limitSettings(outcomes, maxCharts)
	for _, o := range outcomes {
		slowest := worstRepeat(&o.Cell, "latency_max_ns")
		c, ok := responseTimeline(o.Setting.String()+failureSuffix(&o.Cell), slowest)
		for _, mark := range slowest.Series[tune.Collections] {
			c.marks = append(c.marks, mark[0])
		}
		p.add(c, ok)
	}

	sameScale(latency, p.Charts)
	return p
}

// limitSettings returns the first outcomes. If that leaves some out, the panel says so.
func (p *panel) limitSettings(outcomes []*tune.Outcome, limit int) []*tune.Outcome {
	if len(outcomes) <= limit {
		return outcomes
	}
	p.About += fmt.Sprintf(" Only the first %d of the %d settings are drawn.", limit, len(outcomes))
	return outcomes[:limit]
}

// worstRepeat returns the record that has the most of a metric.
func worstRepeat(c *stats.Cell, metric string) *measure.Record {
	return slices.MaxFunc(c.Measured, func(a, b *measure.Record) int { return cmp.Compare(a.Metrics[metric], b.Metrics[metric]) })
}
