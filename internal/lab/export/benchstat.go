package export

import (
	"cmp"
	"fmt"
	"io"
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
					result := benchmark(r, t, p)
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

// BenchmarkWarnings words what the benchmark format has no place for.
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
		warnings = append(warnings, fmt.Sprintf("%d of the %d results failed and are given with their figures, which this format cannot mark", failed, len(records)))
	}
	if leftOut > 0 {
		warnings = append(warnings, fmt.Sprintf("%d of the %d results failed or were skipped without figures, and are left out", leftOut, len(records)))
	}
	return warnings
}

func benchmark(r *measure.Record, t *stats.Table, p *stats.Point) *benchfmt.Result {
	bench := []rune(word(r.Bench))
	bench[0] = unicode.ToUpper(bench[0])
	name := string(bench)
	for _, param := range append(t.Fixed[:len(t.Fixed):len(t.Fixed)], p.Params...) {
		name += "/" + word(param.Name) + "=" + word(param.Value)
	}
	result := &benchfmt.Result{
		Name:  benchfmt.Name(name + "/impl=" + noProcs(word(r.Impl))),
		Iters: int(min(max(r.Metrics[measure.Ops], 1), 1<<31-1)),
	}
	for _, key := range [][2]string{{"goos", "os"}, {"goarch", "arch"}, {"cpu", "cpu"}} {
		if value, ok := r.Env[key[1]]; ok {
			text := strings.Join(strings.Fields(fmt.Sprint(value)), " ")
			result.Config = append(result.Config, benchfmt.Config{Key: key[0], Value: []byte(text), File: true})
		}
	}
	figures := stats.Figures(*r)
	for _, m := range stats.Sorted(figures) {
		result.Values = append(result.Values, benchfmt.Value{Value: figures[string(m)], Unit: unit(m)})
	}
	return result
}

// word makes text one part of a benchmark's name.
func word(text string) string {
	return cmp.Or(strings.Map(func(r rune) rune {
		if r == '/' || r == '=' || unicode.IsSpace(r) || unicode.IsControl(r) {
			return '_'
		}
		return r
	}, text), "_")
}

// noProcs keeps the end of a name such as otp-25 from being read as GOMAXPROCS.
func noProcs(name string) string {
	if stem := strings.TrimRight(name, "0123456789"); stem != name && strings.HasSuffix(stem, "-") {
		return stem[:len(stem)-1] + "_" + name[len(stem):]
	}
	return name
}

// unit spells a metric as benchstat scales it: cpu_ns_per_op gives cpu-ns/op.
func unit(m stats.Metric) string {
	words := strings.Split(word(string(m)), "_")
	for i, w := range words {
		words[i] = cmp.Or(map[string]string{"bytes": "B", "seconds": "sec", "second": "s"}[w], w)
	}
	return strings.ReplaceAll(strings.Join(words, "-"), "-per-", "/")
}
