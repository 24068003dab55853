package trial

import (
	"bytes"
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/busyhour/busyhour/internal/measure"
)

// The parameters that a Go benchmark has beside its own key=value parts.
const (
	goTestParam  = "benchmark" // its name, less those parts
	packageParam = "pkg"
)

// fromGoTest reports whether a record was a Go benchmark line. Such a program
// runs the benchmark several times to size it, so the time that the whole
// process took says nothing about the operations counted.
func fromGoTest(rec measure.Record) bool {
	_, ok := rec.Params.Get(goTestParam)
	return ok
}

// addGoTestLine reads a line of `go test -bench`, and ignores any other.
func (o *output) addGoTestLine(line []byte) {
	if name, ok := bytes.CutPrefix(line, []byte("pkg: ")); ok {
		const longest = 1000 // far more than any import path
		o.goPackage = string(name[max(0, len(name)-longest):])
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

// goTestRecord converts a Go benchmark result. The key=value parts of its name become
// parameters, and so does the -N suffix, as gomaxprocs.
func goTestRecord(pkg string, result *benchfmt.Result) measure.Record {
	base, parts := result.Name.Parts()
	name := string(base)
	var settings measure.Params
	for _, part := range parts {
		key, value, isSetting := strings.Cut(string(part[1:]), "=")
		// A part whose key is already in use stays in the name, so that two benchmarks stay distinct.
		_, taken := settings.Get(key)
		switch {
		case isSetting && !taken && key != goTestParam && key != packageParam:
			settings = settings.With(key, value)
		case part[0] == '-':
			settings = settings.With("gomaxprocs", string(part[1:]))
		default:
			name += string(part)
		}
	}

	rec := measure.Record{
		Params:  measure.Params{}.With(goTestParam, name),
		Metrics: measure.Metrics{measure.Ops: float64(result.Iters)},
	}
	if pkg != "" {
		settings = settings.With(packageParam, pkg)
	}
	for _, p := range settings {
		rec.Params = rec.Params.With(p.Name, p.Value)
	}

	for _, v := range result.Values {
		metric, value := metricName(v.Unit), v.Value
		if v.Unit == "sec/op" {
			metric = measure.Seconds
			value *= float64(result.Iters)
		}
		if !math.IsNaN(value) && !math.IsInf(value, 0) { // JSON has neither
			rec.Metrics[metric] = value
		}
	}
	return rec
}

// shortenPackages replaces each import path in the records with its shortest unique suffix.
// That is usually the last element, but may be longer, as in client/codec.
func shortenPackages(records []measure.Record) {
	var params []*measure.Param
	paths := map[string]bool{}
	for _, rec := range records {
		i := slices.IndexFunc(rec.Params, func(p measure.Param) bool { return p.Name == packageParam })
		if i >= 0 && fromGoTest(rec) {
			params = append(params, &rec.Params[i])
			paths[rec.Params[i].Value] = true
		}
	}

	sharedBy := map[string]int{}
	for path := range paths {
		for _, end := range pathEnds(path) {
			sharedBy[end]++
		}
	}

	for _, p := range params {
		ends := pathEnds(p.Value)
		if i := slices.IndexFunc(ends, func(end string) bool { return sharedBy[end] == 1 }); i >= 0 {
			p.Value = ends[i]
		}
	}
}

// pathEnds gives c, b/c and a/b/c for a/b/c.
func pathEnds(path string) []string {
	var ends []string
	for i := len(path) - 1; i >= 0; i-- {
		if i == 0 || path[i-1] == '/' {
			ends = append(ends, path[i:])
		}
	}
	return ends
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
