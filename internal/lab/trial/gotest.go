package trial

import (
	"bytes"
	"cmp"
	"math"
	"path"
	"regexp"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/busyhour/busyhour/internal/measure"
)

// goTestParam holds the name of a Go benchmark, less its key=value parts.
const goTestParam = "benchmark"

// fromGoTest reports whether a record was a Go benchmark line. Such a program
// runs the benchmark several times to size it, so the time that the whole
// process took says nothing about the operations counted.
func fromGoTest(rec measure.Record) bool {
	_, ok := rec.Params.Get(goTestParam)
	return ok
}

// takeGoTest reads a line of `go test -bench`, and ignores any other.
func (o *output) takeGoTest(line []byte) {
	if name, ok := bytes.CutPrefix(line, []byte("pkg: ")); ok {
		o.goPackage = path.Base(string(name))
	}
	if !bytes.HasPrefix(line, []byte("Benchmark")) {
		return
	}
	if reader := benchfmt.NewReader(bytes.NewReader(line), ""); reader.Scan() {
		if result, ok := reader.Result().(*benchfmt.Result); ok && result.Iters > 0 {
			o.add(goTestRecord(o.goPackage, result), nil)
		}
	}
}

func goTestRecord(pkg string, result *benchfmt.Result) measure.Record {
	base, parts := result.Name.Parts()
	name := string(base)
	var settings measure.Params
	for _, part := range parts {
		if key, value, ok := strings.Cut(string(part[1:]), "="); ok {
			settings = settings.With(key, value)
		} else if part[0] == '-' {
			settings = settings.With("gomaxprocs", string(part[1:]))
		} else {
			name += string(part)
		}
	}
	rec := measure.Record{
		Params:  measure.Params{}.With(goTestParam, name),
		Metrics: measure.Metrics{measure.Ops: float64(result.Iters)},
	}
	if pkg != "" {
		settings = settings.With("pkg", pkg)
	}
	for _, p := range settings {
		rec.Params = rec.Params.With(p.Name, p.Value)
	}
	for _, v := range result.Values {
		metric, value := metricName(v.Unit), v.Value
		if v.Unit == "sec/op" {
			metric, value = measure.Seconds, value*float64(result.Iters)
		}
		if !math.IsNaN(value) && !math.IsInf(value, 0) { // JSON has neither
			rec.Metrics[metric] = value
		}
	}
	return rec
}

var (
	unitWord  = regexp.MustCompile(`[\pL\d]+|/`)
	unitNames = map[string]string{"/": "per", "B": "bytes", "s": "second", "sec": "seconds"}
)

// metricName spells a unit as our metrics do: B/op gives bytes_per_op.
func metricName(unit string) string {
	words := unitWord.FindAllString(unit, -1)
	for i, word := range words {
		words[i] = cmp.Or(unitNames[word], word)
	}
	return cmp.Or(strings.Join(words, "_"), unit)
}
