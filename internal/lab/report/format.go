package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// labels are the names in words of the metrics that we know. Any other is derived from its
// name.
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

// A labelContext holds what a metric's label depends on, besides the metric.
type labelContext struct {
	op     string // what one operation is called
	isLoad bool   // there is also a server, so a label must say whose figure it is
}

// labelContextOf returns the context for the metrics of one record.
func labelContextOf(r *measure.Record) labelContext {
	_, sawServer := r.Metrics[measure.ServerCPU]
	return labelContext{op: r.View.Op, isLoad: r.Server != "" || r.Target != "" || sawServer}
}

// tableLabelContext returns the context for the metrics of a table.
func tableLabelContext(t *stats.Table) labelContext {
	words := labelContext{op: t.View.Op}
	if r := t.First(t.Baseline()); r != nil {
		words.isLoad = labelContextOf(r).isLoad
	}
	return words
}

// ownUsage are the metrics of the command itself. If there is a server, they are labelled as
// the client's.
var ownUsage = []stats.Metric{"cpu_ns_per_op", measure.CPUSeconds, measure.PeakRSS}

// label gives a metric's name in words, without the unit that its values show.
func label(m stats.Metric, words labelContext) string {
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

// A scale is a unit to show values in, such as milliseconds. Values are divided by factor.
type scale struct {
	factor float64
	suffix string
}

var scales = map[stats.Unit][]scale{
	stats.Plain:       {{1, ""}},
	stats.Nanoseconds: {{1, " ns"}, {1e3, " µs"}, {1e6, " ms"}, {1e9, " s"}},
	stats.Bytes:       {{1, " B"}, {1e3, " kB"}, {1e6, " MB"}, {1e9, " GB"}},
}

// scaleFor returns the largest scale in which a value of a metric is at least 1.
func scaleFor(m stats.Metric, v float64) scale {
	unit, factor := m.Unit()
	best := scales[unit][0]
	for _, s := range scales[unit] {
		if math.Abs(v*factor) >= roundsToOne*s.factor {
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

const (
	// roundsToOne is the least number that is 1 when rounded to three digits.
	roundsToOne = 0.9995

	// maxInFull is the size from which numbers are written with an exponent.
	maxInFull = 1e15
)

// quantity formats a value of a metric with its unit, as in "1.25 ms".
func quantity(m stats.Metric, v float64) string {
	s := scaleFor(m, v)
	unit, _ := m.Unit()
	isCount := unit != stats.Nanoseconds && s.factor == 1 && v == math.Trunc(v)
	if isCount && math.Abs(v) < maxInFull {
		return strconv.FormatFloat(v, 'f', 0, 64) + s.suffix
	}
	return threeDigits(v/s.factor) + s.suffix
}

// bytesText formats a number of bytes, as in "1.25 MB".
func bytesText(bytes float64) string { return quantity("bytes", bytes) }

// threeDigits formats a number with three significant digits, but never rounds its whole part.
func threeDigits(v float64) string {
	size := math.Abs(v)
	if size < 1e-4 || size >= maxInFull || math.IsNaN(v) {
		return fmt.Sprintf("%.3g", v)
	}
	const roundUp = 1.0005 // 9.996 rounds to 10.0, and so has one decimal fewer
	exponent := int(math.Floor(math.Log10(size * roundUp)))
	return strconv.FormatFloat(v, 'f', max(0, 2-exponent), 64)
}

// titleOf returns the label of one of a table's metrics, with a capital letter.
func titleOf(m stats.Metric, t *stats.Table) string {
	return capitalize(label(m, tableLabelContext(t)))
}

// interval gives an estimate's interval in the scale of its median, or "".
func interval(m stats.Metric, e stats.Estimate) string {
	if !e.Bounded() || e.Lo == e.Hi {
		return ""
	}
	s := scaleFor(m, e.Value)
	return threeDigits(e.Lo/s.factor) + "–" + threeDigits(e.Hi/s.factor)
}

// spread gives the interval's longer side as a percentage, or "".
func spread(e stats.Estimate) string {
	if !e.Bounded() || e.Lo == e.Hi || e.Value == 0 {
		return ""
	}
	return fmt.Sprintf("±%.0f%%", 100*max(e.Hi-e.Value, e.Value-e.Lo)/math.Abs(e.Value))
}

// Printable replaces each control character except the newline with a space. Text from a
// program or a file then cannot send commands to a terminal.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, s)
}
