// Package gogen writes a Go package from a schema.
//
// It first maps every type that the entry points reach to its Go type
// (model.go, composite.go), and then writes the types and, for each rule, a
// decoder and an encoder for each composite; JSON is a table. All that can be decided from the
// schema is decided here, so that the output only moves bits.
//
// Output is written already formatted, since gofmt would take several times
// longer than everything else. Only the rare function that holds a value or a
// constraint from the specification goes through it.
package gogen

import (
	"errors"
	"fmt"
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// Options say what to generate.
type Options struct {
	Package string
	Rules   []asn1.Rule
	Types   []string          // the entry points; none means those that nothing refers to
	Names   map[string]string // Go names for types, by their ASN.1 names

	Handwritten map[string]bool // names that constants and the methods for values must leave alone; see [Handwritten]
}

// A File is one source file of the generated package.
type File struct {
	Name string
	Text []byte
}

type generator struct {
	names      *names
	decls      []*decl
	byType     map[*schema.Type]*decl
	entries    []*decl
	composites []*composite
	opens      []*open
	enclosing  []*composite // while mapping, the composites around the type at hand
	shared     map[string]*container
	support    support
	errs       []error

	handwritten map[string]bool
}

// Generate returns the files of a package for the schema.
func Generate(s *schema.Schema, o Options) ([]File, error) {
	if err := checkRules(o.Rules); err != nil {
		return nil, err
	}
	g, err := newGenerator(s, o)
	if err != nil {
		return nil, err
	}
	files := g.files(s, o)
	return files, errors.Join(g.errs...)
}

// newGenerator maps every type that the entry points reach.
func newGenerator(s *schema.Schema, o Options) (*generator, error) {
	entries, err := entryPoints(s, o.Types)
	if err != nil {
		return nil, err
	}
	g := &generator{byType: map[*schema.Type]*decl{}, shared: map[string]*container{}, handwritten: o.Handwritten}
	g.names, err = newNames(s, o.Names)
	if err != nil {
		return nil, err
	}
	for _, t := range entries {
		d := g.define(t, "")
		d.methods = true
		if d.node.composite != nil {
			d.node.composite.uses++
		}
		if t.Kind.IsRecord() || t.Kind == schema.Choice {
			d.node.composite.unknown = true // for what follows the message, and the mark of a lenient decoding
		}
		g.entries = append(g.entries, d)
	}
	for _, d := range g.entries {
		d.isEntry = true
		d.routes = routesOf(d)
	}
	return g, nil
}

func (g *generator) files(s *schema.Schema, o Options) []File {
	rules := slices.Compact(slices.Sorted(slices.Values(o.Rules)))
	files := []File{g.typesFile(o.Package, s), g.gettersFile(o.Package), g.jsonFile(o.Package)}
	files = append(files, g.codecFiles(o.Package, rules)...)
	// This comes after the rest, so that none of its names displaces one of theirs.
	files = append(files, g.valuesFile(o.Package, s, rules))
	return append(files, g.supportFile(o.Package))
}

// entryPoints returns the named types, and those inside any CONTAINING that they reach.
func entryPoints(s *schema.Schema, names []string) ([]*schema.Type, error) {
	var entries []*schema.Type
	added := map[*schema.Type]bool{nil: true}
	add := func(t *schema.Type) {
		if !added[t] {
			added[t], entries = true, append(entries, t)
		}
	}
	for _, name := range names {
		t, err := s.Lookup(name)
		if err != nil {
			return nil, err
		}
		add(t)
	}
	if len(names) == 0 {
		for _, t := range s.TopLevel() {
			add(t)
		}
	}
	if entries == nil {
		return nil, errors.New("the specification defines no types")
	}
	for done := 0; done < len(entries); {
		reached := schema.Reach(entries[done:]...)
		if err := s.Supports(entries[done:]...); err != nil {
			return nil, fmt.Errorf("%w\nName with --type only types that do without it", err)
		}
		done = len(entries)
		for _, t := range reached {
			add(t.Contains.Definition())
		}
	}
	return entries, nil
}

// unsupported records a construct for which no code can be made.
func (g *generator) unsupported(where, what string) {
	err := fmt.Errorf("%s: %s is not supported", where, what)
	if !slices.ContainsFunc(g.errs, func(e error) bool { return e.Error() == err.Error() }) {
		g.errs = append(g.errs, err)
	}
}
