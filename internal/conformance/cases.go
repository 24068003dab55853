package conformance

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/extract"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/corpus"
)

// A Case is a line of a file of vectors or edge cases, as the corpus's README describes them.
type Case struct {
	ID, Type, Spec, Module string
	Rule                   asn1.Rule `json:"-"`
	RuleName               string    `json:"rule"`
	Hex, Canonical         octets
	Value                  json.RawMessage
	Origin, Expect         string
	Line                   int
	Error                  string   // in the project's own cases, a part of the error expected
	Problems               []string // where Expect is "lenient", how each problem begins
}

// A Spec is a specification and its cases.
type Spec struct {
	Name  string // fit to be that of a Go package
	Cases []*Case
	Load  func() (*schema.Schema, error)
	Only  asn1.Rule // if not zero, the one rule to generate
}

// Rules returns those to generate.
func (s *Spec) Rules() []asn1.Rule {
	if s.Only != 0 {
		return []asn1.Rule{s.Only}
	}
	return Rules
}

// Affordable splits each specification that would take minutes to build in
// every rule: all of it in its own rule, and as many of its types as fit in all.
func Affordable(tb testing.TB, specs []*Spec) (split []*Spec) {
	const large, budget = 8000, 2500 // in types reached
	for _, spec := range specs {
		var all, chosen []*schema.Type
		part := &Spec{Name: spec.Name + "_part", Load: spec.Load}
		for _, name := range spec.Types() {
			t := spec.lookup(tb, name)
			all = append(all, t)
			if len(schema.Reach(append(chosen, t)...)) <= budget {
				chosen, part.Cases = append(chosen, t), append(part.Cases, &Case{Type: name})
			}
		}
		if len(schema.Reach(all...)) <= large || part.Cases == nil {
			split = append(split, spec)
			continue
		}
		whole := *spec
		whole.Only = spec.Cases[0].Rule
		split = append(split, &whole, part)
	}
	return split
}

// Types returns the names of the types that the cases use.
func (s *Spec) Types() (names []string) {
	for _, c := range s.Cases {
		if !slices.Contains(names, c.Type) {
			names = append(names, c.Type)
		}
	}
	return names
}

// ReadCases reads a file of cases.
func ReadCases(tb testing.TB, path string) (cases []*Case) {
	tb.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	for line := range bytes.Lines(text) {
		c := new(Case)
		if err := json.Unmarshal(line, c); err != nil {
			tb.Fatalf("%s: %v", path, err)
		}
		c.Rule, err = asn1.ParseRule(c.RuleName)
		if err != nil {
			tb.Fatalf("%s: %v", c.ID, err)
		}
		cases = append(cases, c)
	}
	return cases
}

func folderSpec(name, dir string, cases []*Case) *Spec {
	load := func() (*schema.Schema, error) { return compiler.Options{}.Load(dir) }
	return &Spec{Name: strings.ReplaceAll(name, "-", "_"), Cases: cases, Load: sync.OnceValues(load)}
}

// Published returns the corpus's specifications, with their vectors.
func Published(tb testing.TB) (specs []*Spec) {
	folders, err := os.ReadDir(corpus.Path(tb, "asn1", "specs"))
	if err != nil {
		tb.Fatal(err)
	}
	later := ReadCases(tb, corpus.Path(tb, "asn1", "vectors", "forward-compat.jsonl"))
	for _, folder := range folders {
		name := folder.Name()
		cases := ReadCases(tb, corpus.Path(tb, "asn1", "vectors", name+".jsonl"))
		for _, c := range later {
			if c.Spec == name {
				cases = append(cases, c)
			}
		}
		specs = append(specs, folderSpec(name, corpus.Path(tb, "asn1", "specs", name), cases))
	}
	return specs
}

// Edges returns the corpus's small modules, with their cases.
func Edges(tb testing.TB) (specs []*Spec) {
	byModule := map[string]*Spec{}
	edges := ReadCases(tb, corpus.Path(tb, "asn1", "edge-cases.jsonl"))
	field := ReadCases(tb, corpus.Path(tb, "field", "cases.jsonl"))
	for _, c := range slices.Concat(edges, field) {
		if byModule[c.Module] == nil {
			options := compiler.Options{Strict: !slices.Contains(field, c)}
			load := func() (*schema.Schema, error) { return options.Compile(extract.Source{Name: c.ID, Text: c.Module}) }
			byModule[c.Module] = &Spec{Name: strings.ReplaceAll(c.ID, "-", "_"), Load: sync.OnceValues(load)}
			specs = append(specs, byModule[c.Module])
		}
		byModule[c.Module].Cases = append(byModule[c.Module].Cases, c)
	}
	return specs
}

// Own returns the project's own specification, which has every feature, with its cases.
func Own(tb testing.TB) []*Spec {
	dir := filepath.Join(corpus.Repository(), "internal", "conformance", "testdata")
	cases := slices.Concat(ReadCases(tb, filepath.Join(dir, "vectors.jsonl")), ReadCases(tb, filepath.Join(dir, "cases.jsonl")))
	return []*Spec{folderSpec("features", filepath.Join(dir, "features"), cases)}
}

// Small returns the project's own small specifications. Each file has its cases beside it.
func Small(tb testing.TB) (specs []*Spec) {
	paths, err := filepath.Glob(filepath.Join(corpus.Repository(), "internal", "conformance", "testdata", "small", "*.asn"))
	if err != nil || paths == nil {
		tb.Fatal("no small specifications", err)
	}
	for _, path := range paths {
		stem := strings.TrimSuffix(path, ".asn")
		specs = append(specs, folderSpec(strings.ToLower(filepath.Base(stem)), path, ReadCases(tb, stem+".jsonl")))
	}
	return specs
}

// Corners returns a specification of odd shapes, which is only compared: its cases name a type and no more.
func Corners(tb testing.TB) []*Spec {
	spec := folderSpec("corners", filepath.Join(corpus.Repository(), "internal", "conformance", "testdata", "corners"), nil)
	s, err := spec.Load()
	if err != nil {
		tb.Fatal(err)
	}
	for _, t := range s.Types {
		spec.Cases = append(spec.Cases, &Case{Type: t.Name})
	}
	return []*Spec{spec}
}
