package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/lab/tune"
	"github.com/busyhour/busyhour/internal/measure"
)

// diagnose gives each tuning, each soak and some loads a section of its own, as they
// answer a question and do not compare implementations. It returns what is to be compared too.
func diagnose(records []measure.Record) (plain []measure.Record, sections []section) {
	records = stats.ByTarget(records)
	for _, study := range tune.Studies(records) {
		sections = append(sections, tuneSection(study))
	}
	sections = append(sections, captureSections(records)...)
	loads, ofBench := loadsShownAlone(records), map[string]int{}
	for _, r := range records {
		ofBench[r.Bench]++
	}
	for i := range records {
		r := &records[i]
		compared := r.Tune == nil && r.Soak == nil && r.Trace == nil
		// A tuning has a table of its leak checks, so only a leak needs a section to say where it is.
		if r.Soak != nil && (r.Tune == nil || r.Soak.Verdict == measure.Leak) {
			sections = append(sections, soakSection(r))
		} else if slices.Contains(loads, r) {
			compared = ofBench[r.Bench] > 1
			sections = append(sections, loadSection(r, compared))
		}
		if compared {
			plain = append(plain, *r)
		}
	}
	return plain, sections
}

// text words a section for a terminal, where the conclusion is best put last.
func (s section) text() string {
	var b strings.Builder
	fmt.Fprintln(&b, strings.TrimSpace(s.Bench+"  "+s.Fixed))
	for _, g := range s.Grids {
		fmt.Fprintln(&b, g.text())
	}
	for _, note := range s.Notes {
		fmt.Fprint(&b, note, "\n\n")
	}
	if len(s.Facts) > 0 {
		fmt.Fprintln(&b, factsText(s.Facts))
	}
	for _, p := range s.Profiles {
		b.WriteString(p.text())
	}
	for _, site := range s.Sites {
		fmt.Fprintf(&b, "%s at %s\n", site.Growth, site.Place)
		for _, caller := range site.Callers[:min(3, len(site.Callers))] {
			fmt.Fprintf(&b, "    from %s\n", caller)
		}
	}
	if len(s.Sites) > 0 {
		b.WriteString("\n")
	}
	return b.String() + strings.Join(append(slices.Clone(s.Others), s.Finding), "\n") + "\n\n"
}

// A column is a metric under a heading.
type column struct {
	heading string
	metric  stats.Metric
}

var responseColumns = []column{
	{"mean", "latency_mean_ns"}, {"median", "latency_p50_ns"}, {"min", "latency_min_ns"}, {"max", "latency_max_ns"},
	{"std dev", "latency_stddev_ns"}, {"p90", "latency_p90_ns"}, {"p99", "latency_p99_ns"}, {"p99.9", "latency_p999_ns"},
	{"requests/s", "requests_per_second"},
}

func gridOf(title string, columns []column) (g grid, metrics []stats.Metric) {
	g.Title = title
	for _, c := range columns {
		g.Metrics, metrics = append(g.Metrics, c.heading), append(metrics, c.metric)
	}
	return g, metrics
}

func size(bytes float64) string { return quantity("bytes", bytes) }
