package export

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/perf/benchfmt"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// Benchmarks writes the records that have figures in Go's benchmark format, named
// as in BenchmarkAttach/ues=1000/impl=go, so that `benchstat -col /impl` puts the
// implementations side by side.
func Benchmarks(w io.Writer, records []measure.Record) error {
	out := benchfmt.NewWriter(w)
	for _, t := range stats.Tables(records) {
		for _, p := range t.Points {
			for _, impl := range p.Impls {
				for _, r := range p.Cells[impl].Measured {
					result := benchmarkResult(r, t, p)
					if len(result.Values) == 0 {
						continue
					}
					if err := out.Write(result); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

// BenchmarkWarnings returns warnings about failed and skipped records, which the benchmark
// format cannot mark.
func BenchmarkWarnings(records []measure.Record) (warnings []string) {
	failed, leftOut := 0, 0
	for i := range records {
		switch r := &records[i]; {
		case !stats.HasFigures(r):
			leftOut++
		case r.Status == measure.Failed:
			failed++
		}
	}
	if failed > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of the %d results failed and are given with their figures, "+
			"which this format cannot mark", failed, len(records)))
	}
	if leftOut > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of the %d results failed or were skipped without figures, and are left out",
			leftOut, len(records)))
	}
	return warnings
}

// benchmarkResult converts a record, which is at point p of table t.
func benchmarkResult(r *measure.Record, t *stats.Table, p *stats.Point) *benchfmt.Result {
	bench := []rune(namePart(r.Bench))
	bench[0] = unicode.ToUpper(bench[0])
	name := string(bench)
	for _, param := range slices.Concat(t.Fixed, p.Params) {
		name += "/" + namePart(param.Name) + "=" + namePart(param.Value)
	}

	result := &benchfmt.Result{
		Name:  benchfmt.Name(name + "/impl=" + escapeProcsSuffix(namePart(r.Impl))),
		Iters: int(min(max(r.Metrics[measure.Ops], 1), math.MaxInt32)),
	}
	for _, key := range []struct{ config, env string }{{"goos", "os"}, {"goarch", "arch"}, {"cpu", "cpu"}} {
		if value, ok := r.Env[key.env]; ok {
			text := strings.Join(strings.Fields(fmt.Sprint(value)), " ")
			result.Config = append(result.Config, benchfmt.Config{Key: key.config, Value: []byte(text), File: true})
		}
	}

	figures := stats.Figures(*r)
	for _, m := range stats.Sorted(figures) {
		result.Values = append(result.Values, benchfmt.Value{Value: figures[string(m)], Unit: benchstatUnit(m)})
	}
	return result
}

// namePart replaces the characters that would end a part of a benchmark's name.
func namePart(text string) string {
	return cmp.Or(strings.Map(func(r rune) rune {
		if r == '/' || r == '=' || unicode.IsSpace(r) || unicode.IsControl(r) {
			return '_'
		}
		return r
	}, text), "_")
}

// escapeProcsSuffix keeps the end of a name such as otp-25 from being read as GOMAXPROCS.
func escapeProcsSuffix(name string) string {
	if stem := strings.TrimRight(name, "0123456789"); stem != name && strings.HasSuffix(stem, "-") {
		return stem[:len(stem)-1] + "_" + name[len(stem):]
	}
	return name
}

// benchstatUnit spells a metric as benchstat scales it: cpu_ns_per_op gives cpu-ns/op.
func benchstatUnit(m stats.Metric) string {
	words := strings.Split(namePart(string(m)), "_")
	for i, w := range words {
		words[i] = cmp.Or(unitAbbreviations[w], w)
	}
	return strings.ReplaceAll(strings.Join(words, "-"), "-per-", "/")
}

var unitAbbreviations = map[string]string{"bytes": "B", "seconds": "sec", "second": "s"}
