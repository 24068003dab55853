// Package report presents results to people: as tables for a terminal, and as
// one HTML page that needs no network. It knows no benchmark by name.
package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

var labels = map[stats.Metric]string{
	"ns_per_op":                  "time per op",
	"latency_p50_ns":             "median latency",
	"latency_p99_ns":             "p99 latency",
	"missed_percent":             "deadlines missed",
	"fairness_percent":           "Jain's index of fairness",
	"completion_spread_ns":       "fairness gap in completion time",
	"reply_p999_ns":              "p99.9 reply time",
	"reply_max_ns":               "worst reply time",
	"latency_p999_ns":            "p99.9 latency",
	"total_ns":                   "total time",
	"decode_ns":                  "decode time",
	"encode_ns":                  "encode time",
	"capacity_broken_per_second": "lowest rate that failed",
	"latency_mean_ns":            "mean latency",
	"latency_max_ns":             "max latency",
	"profile_gc_percent":         "collector's share of CPU profile",
	"server_rss_bytes":           "server resident memory",
	"bytes":                      "size",
	"bytes_per_op":               "bytes per op",
	measure.Ops:                  "completed",
	measure.Seconds:              "time",
	measure.PeakRSS:              "peak memory",
	measure.ServerPeakRSS:        "server peak memory",
	"base_bytes":                 "base memory",
	"rss_bytes":                  "resident memory",
	"bytes_per_process":          "memory per process",
	"server_bytes_per_conn":      "server memory per connection",
	"decode_arena_ns":            "decode into an arena",
	"bytes_per_second":           "throughput",
	"server_cpu_ns_per_op":       "server CPU per op",
	"cpu_ns_per_op":              "CPU per op",
	measure.CPUSeconds:           "CPU",
	measure.ServerCPU:            "server CPU",
}

// terms are what the names of metrics depend on.
type terms struct {
	op     string // what one operation is called
	isLoad bool   // there is a server too, so a figure must say whose it is
}

func termsOf(r *measure.Record) terms {
	_, sawServer := r.Metrics[measure.ServerCPU]
	return terms{op: r.View.Op, isLoad: r.Server != "" || r.Target != "" || sawServer}
}

func termsOfTable(t *stats.Table) terms {
	words := terms{op: t.View.Op}
	if r := t.First(t.Baseline()); r != nil {
		words.isLoad = termsOf(r).isLoad
	}
	return words
}

// These are of the command itself, which beside a server is its client.
var ownUsage = []stats.Metric{"cpu_ns_per_op", measure.CPUSeconds, measure.PeakRSS}

// label gives a metric's name in words, without the unit that its values show.
func label(m stats.Metric, words terms) string {
	text, ok := labels[m]
	if !ok {
		text = string(m)
		if unit, _ := m.Unit(); unit != stats.Plain {
			if i := strings.LastIndexByte(text, '_'); i > 0 && !strings.Contains(text, "_per_") {
				text = text[:i]
			}
		}
		text = strings.ReplaceAll(text, "_", " ")
	}
	if words.isLoad && slices.Contains(ownUsage, m) {
		text = "client " + text
	}
	if stem, ok := strings.CutSuffix(text, " per op"); ok {
		return stem + " per " + cmp.Or(words.op, "op")
	}
	return text
}

type scale struct {
	factor float64
	suffix string
}

var scales = map[stats.Unit][]scale{
	stats.Plain:       {{1, ""}},
	stats.Nanoseconds: {{1, " ns"}, {1e3, " µs"}, {1e6, " ms"}, {1e9, " s"}},
	stats.Bytes:       {{1, " B"}, {1e3, " kB"}, {1e6, " MB"}, {1e9, " GB"}},
}

// scaleFor returns the scale in which a value of a metric reads best.
func scaleFor(m stats.Metric, v float64) scale {
	unit, factor := m.Unit()
	best := scales[unit][0]
	for _, s := range scales[unit] {
		if math.Abs(v*factor) >= 0.9995*s.factor {
			best = s
		}
	}
	if strings.HasSuffix(string(m), "_percent") {
		best.suffix = "%"
	}
	if unit != stats.Plain && strings.HasSuffix(string(m), "_per_second") {
		best.suffix += "/s"
	}
	return scale{best.factor / factor, best.suffix}
}

func quantity(m stats.Metric, v float64) string {
	s := scaleFor(m, v)
	if unit, _ := m.Unit(); unit != stats.Nanoseconds && s.factor == 1 && v == math.Trunc(v) && math.Abs(v) < 1e15 {
		return strconv.FormatFloat(v, 'f', 0, 64) + s.suffix // a count, in full
	}
	return digits(v/s.factor) + s.suffix
}

// digits gives three significant digits, and all of a whole part.
func digits(v float64) string {
	size := math.Abs(v)
	if size == 0 || size < 1e-4 || size >= 1e15 || math.IsNaN(v) {
		return fmt.Sprintf("%.3g", v)
	}
	return strconv.FormatFloat(v, 'f', max(0, 2-int(math.Floor(math.Log10(size*1.0005)))), 64)
}

// interval gives an estimate's interval in the scale of its median, or "".
func interval(m stats.Metric, e stats.Estimate) string {
	if !e.Bounded() || e.Lo == e.Hi {
		return ""
	}
	s := scaleFor(m, e.Value)
	return digits(e.Lo/s.factor) + "–" + digits(e.Hi/s.factor)
}

// spread gives the interval's longer side as a percentage, or "".
func spread(e stats.Estimate) string {
	if !e.Bounded() || e.Lo == e.Hi || e.Value == 0 {
		return ""
	}
	return fmt.Sprintf("±%.0f%%", 100*max(e.Hi-e.Value, e.Value-e.Lo)/math.Abs(e.Value))
}

func count(n int, noun string) string {
	if n != 1 {
		noun = plural(noun)
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func plural(noun string) string {
	for _, ending := range []string{"s", "x", "ch", "sh"} {
		if strings.HasSuffix(noun, ending) {
			return noun + "es"
		}
	}
	return noun + "s"
}

func capitalize(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if size == 0 || strings.HasPrefix(s, "p99") {
		return s
	}
	return string(unicode.ToUpper(first)) + s[size:]
}

// Printable replaces control characters but the newline, so that what a program
// printed or a file holds cannot drive a terminal.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, s)
}
