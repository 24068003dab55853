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
	Package string            // the name of the Go package
	Rules   []asn1.Rule       // the rules that get codecs; JER is always generated
	Types   []string          // the entry points; if empty, the types that nothing refers to
	Names   map[string]string // Go names that the user chose for types, by ASN.1 name

	// Handwritten has the names that the user's own files declare. Constants and the
	// methods for values avoid them. See [Handwritten].
	Handwritten map[string]bool
}

// A File is one source file of the generated package.
type File struct {
	Name string
	Text []byte
}

// A generator holds the Go model of one package, and what its files share.
type generator struct {
	names       *names
	handwritten map[string]bool

	// The model. Each list is in the order in which mapping met its items, so the output is repeatable.
	decls      []*decl
	entries    []*decl
	composites []*composite
	opens      []*openType
	byType     map[*schema.Type]*decl // the declaration of each named type

	// emptyContainers has one container for each shape of container whose object set is empty.
	emptyContainers map[string]*container

	// enclosing is used while mapping. It has the composites around the current type,
	// outermost first, among which an open type looks for its key.
	enclosing []*composite

	support support
	errs    []error
}

// Generate returns the files of a package for the schema. If the schema has constructs
// for which no code can be made, the error names each, and the files must not be used.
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

// newGenerator builds the model: it maps every type that the entry points reach.
func newGenerator(s *schema.Schema, o Options) (*generator, error) {
	entries, err := entryPoints(s, o.Types)
	if err != nil {
		return nil, err
	}
	names, err := newNames(s, o.Names)
	if err != nil {
		return nil, err
	}
	g := &generator{
		names:           names,
		handwritten:     o.Handwritten,
		byType:          map[*schema.Type]*decl{},
		emptyContainers: map[string]*container{},
		support:         newSupport(),
	}

	for _, t := range entries {
		d := g.define(t, "")
		d.hasMethods = true
		if d.node.composite != nil {
			d.node.composite.uses++
		}
		if t.Kind.IsRecord() || t.Kind == schema.Choice {
			// Unknown_ keeps the bits after the message, and records that the decoding was lenient.
			d.node.composite.hasUnknown = true
		}
		g.entries = append(g.entries, d)
	}
	for _, d := range g.entries {
		d.isEntry = true
		d.routes = routesOf(d)
	}
	return g, nil
}

// files writes the package. The order matters: a file that is written earlier has the first choice of names.
func (g *generator) files(s *schema.Schema, o Options) []File {
	rules := slices.Compact(slices.Sorted(slices.Values(o.Rules)))
	files := []File{g.typesFile(o.Package, s), g.gettersFile(o.Package), g.jsonFile(o.Package)}
	files = append(files, g.codecFiles(o.Package, rules)...)

	// The values come late, so that a constant never takes a name that another file wants.
	files = append(files, g.valuesFile(o.Package, s, rules))

	// The support file is last, because all the others add to it.
	return append(files, g.supportFile(o.Package))
}

// entryPoints returns the types with the given names, or the top-level types if there are no names.
// It adds the type inside each CONTAINING that those reach, because the user decodes that
// separately.
func entryPoints(s *schema.Schema, names []string) ([]*schema.Type, error) {
	var entries []*schema.Type
	added := map[*schema.Type]bool{nil: true}
	add := func(t *schema.Type) {
		if !added[t] {
			added[t] = true
			entries = append(entries, t)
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

	// A contained type may reach more CONTAINING strings, so repeat until nothing is added.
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

// unsupported records an error for a construct that the generator cannot handle. Generation goes
// on, so that one run reports all of them. Each is reported once, even if several rules meet it.
func (g *generator) unsupported(where, what string) {
	err := fmt.Errorf("%s: %s is not supported", where, what)
	if !slices.ContainsFunc(g.errs, func(e error) bool { return e.Error() == err.Error() }) {
		g.errs = append(g.errs, err)
	}
}
