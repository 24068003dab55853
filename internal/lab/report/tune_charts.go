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
	// The values stand evenly apart, since they usually double and "off" is no number.
	x := axis{title: "GOGC", lo: -0.3, hi: float64(len(values)) - 0.7}
	const mostTicks = 8
	for i, value := range values {
		if i%((len(values)+mostTicks-1)/mostTicks) == 0 {
			x.ticks = append(x.ticks, tick{float64(i), value})
		}
	}
	var others []tune.Setting
	for _, o := range study.Outcomes {
		if rest := withoutGOGC(o.Setting); o.HasFigures() && !slices.Contains(others, rest) && len(others) < colours {
			p.Legend = append(p.Legend, swatch{cmp.Or(rest.String(), "GOGC alone"), len(others)})
			others = append(others, rest)
		}
	}
	if len(others) == 1 {
		p.Legend = nil
	}
	for _, of := range []column{
		{"p99 response time", "latency_p99_ns"}, {"Server peak memory", measure.ServerPeakRSS}, {"Mean response time", "latency_mean_ns"},
	} {
		c := chart{Title: of.heading, x: x}
		for colour, setting := range others {
			l := line{colour: colour}
			for i, value := range values {
				setting.GOGC = value
				if o := study.Outcome(setting); o != nil && o.Estimate(of.metric).N > 0 {
					l.dots = append(l.dots, dotOf(float64(i), of.metric, o.Estimate(of.metric), setting.String()+troubles(&o.Cell)))
				}
			}
			c.lines = append(c.lines, l)
		}
		p.add(c.scaled(of.metric))
	}
	return p
}

func withoutGOGC(s tune.Setting) tune.Setting {
	s.GOGC = ""
	return s
}

// gogcValues lists those that have figures, in rising order and with "off" last.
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

// tuneCertainty says what a recommendation rests on.
func tuneCertainty(study *tune.Study, a tune.Advice) string {
	base := study.Outcome(tune.Baseline)
	if base == nil || !base.HasFigures() {
		return ""
	}
	text := fmt.Sprintf("From %s of each of %s.", count(base.Repeats(), "repeat"), count(len(study.Outcomes), "setting"))
	if len(a.Noisy) > 0 {
		text += fmt.Sprintf(" Too noisy to tell from %s: %s.", tune.Baseline, settings(a.Noisy))
	}
	if cycles := base.Estimate(tune.Cycles); cycles.N > 0 {
		text += fmt.Sprintf(" A trial of %s saw %s.", tune.Baseline, count(int(cycles.Value), "collection"))
	}
	return text
}
