package conformance

import (
	"bytes"
	"encoding/hex"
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

// A Case is one line of a file of vectors or edge cases. The corpus's README describes the format.
type Case struct {
	ID     string
	Type   string // the name of the message's type
	Spec   string // in the corpus, the name of the specification
	Module string // in an edge case, the text of the whole module
	Origin string // where the case comes from

	Rule     asn1.Rule `json:"-"`
	RuleName string    `json:"rule"`

	Hex       octets          // the encoding
	Canonical octets          // what an encoder writes for the value, if that is not Hex
	Value     json.RawMessage // the value in JER, if it is given

	Expect   string   // one of the constants below; any other value asks for a round trip
	Line     int      // for expectRejectModule, the line of the error
	Error    string   // in the project's own cases, a part of the expected error
	Problems []string // for expectLenient, the start of each problem's message
}

// These are the values of Case.Expect.
const (
	expectDecode       = "decode"        // Hex decodes, but an encoder need not reproduce it.
	expectLenient      = "lenient"       // Hex decodes only with asn1.Lenient.
	expectRejectDecode = "reject-decode" // Hex does not decode.
	expectRejectEncode = "reject-encode" // Value cannot be encoded.
	expectRejectModule = "reject-module" // Module does not compile.
)

// A Spec is a specification and its cases.
type Spec struct {
	Name  string // a valid name for a Go package
	Cases []*Case
	Load  func() (*schema.Schema, error)
	Only  asn1.Rule // if not zero, the one rule to generate
}

// Rules returns the rules to generate code for.
func (s *Spec) Rules() []asn1.Rule {
	if s.Only != 0 {
		return []asn1.Rule{s.Only}
	}
	return Rules
}

// SplitLarge replaces each specification that would take minutes to build in every rule with two.
// One has all its types, in only its own rule. The other has as many types as fit a budget, in every rule.
func SplitLarge(tb testing.TB, specs []*Spec) (split []*Spec) {
	const large, budget = 8000, 2500 // counted in reachable types
	for _, spec := range specs {
		var all, chosen []*schema.Type
		part := &Spec{Name: spec.Name + "_part", Load: spec.Load}
		for _, name := range spec.Types() {
			t := spec.lookup(tb, name)
			all = append(all, t)
			if len(schema.Reach(append(chosen, t)...)) <= budget {
				chosen = append(chosen, t)
				part.Cases = append(part.Cases, &Case{Type: name})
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

// testdataPath returns the path of a file in this package's testdata, from any working directory.
func testdataPath(name string) string {
	return filepath.Join(corpus.Repository(), "internal", "conformance", "testdata", name)
}

// folderSpec returns a Spec that is compiled from a folder or a file, on first use.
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
	fromLaterReleases := ReadCases(tb, corpus.Path(tb, "asn1", "vectors", "forward-compat.jsonl"))
	for _, folder := range folders {
		name := folder.Name()
		cases := ReadCases(tb, corpus.Path(tb, "asn1", "vectors", name+".jsonl"))
		for _, c := range fromLaterReleases {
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
			// The modules from the field have their authors' mistakes, which strict mode would refuse.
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
	vectors := ReadCases(tb, testdataPath("vectors.jsonl"))
	cases := ReadCases(tb, testdataPath("cases.jsonl"))
	return []*Spec{folderSpec("features", testdataPath("features"), slices.Concat(vectors, cases))}
}

// Small returns the project's own small specifications. Each file has its cases beside it.
func Small(tb testing.TB) (specs []*Spec) {
	paths, err := filepath.Glob(testdataPath("small/*.asn"))
	if err != nil || paths == nil {
		tb.Fatal("no small specifications", err)
	}
	for _, path := range paths {
		stem := strings.TrimSuffix(path, ".asn")
		specs = append(specs, folderSpec(strings.ToLower(filepath.Base(stem)), path, ReadCases(tb, stem+".jsonl")))
	}
	return specs
}

// Corners returns a specification of unusual types. It is only for [Compare]: its cases name a type
// and nothing else.
func Corners(tb testing.TB) []*Spec {
	spec := folderSpec("corners", testdataPath("corners"), nil)
	s, err := spec.Load()
	if err != nil {
		tb.Fatal(err)
	}
	for _, t := range s.Types {
		spec.Cases = append(spec.Cases, &Case{Type: t.Name})
	}
	return []*Spec{spec}
}

// octets is a []byte that JSON has in hex.
type octets []byte

func (o *octets) UnmarshalText(text []byte) (err error) {
	*o, err = hex.AppendDecode([]byte{}, text)
	return err
}

// Scanning returns the project's own specification for scanners. It has no cases.
func Scanning() *Spec {
	return folderSpec("scanning", testdataPath("scanning"), nil)
}
