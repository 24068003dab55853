package syntax

// A Fragment is text whose meaning depends on definitions: what stands between
// braces, or an actual parameter. Each method parses all of it as one thing,
// and on an error adds to errs and reports false.
type Fragment struct {
	Pos    Pos
	tokens []token

	// These are as in the parser that set the fragment aside.
	limit        int
	instructions string
}

// NewFragment returns all of a file as a fragment.
func NewFragment(file *File, errs *Errors) *Fragment {
	return &Fragment{Pos: Pos{File: file}, tokens: lex(file, errs), limit: len(file.Text)}
}

// parseFragment runs parse on the tokens of f, all of which it must consume. It leaves f
// as it is, since a fragment in a parameterized definition is parsed once for each instance.
func parseFragment[T any](f *Fragment, errs *Errors, parse func(*parser) T) (result T, ok bool) {
	p := &parser{file: f.Pos.File, tokens: f.tokens, limit: f.limit, errs: errs, instructions: f.instructions}
	ok = p.try(func() {
		result = parse(p)
		if !p.done() {
			p.failf("unexpected %s", p.describeNext())
		}
	})
	return result, ok
}

// Type parses a type, or the name of a class.
func (f *Fragment) Type(errs *Errors) (*Type, bool) {
	return parseFragment(f, errs, (*parser).typ)
}

// Value parses a value, an object, or a set in its braces.
func (f *Fragment) Value(errs *Errors) (*Value, bool) {
	return parseFragment(f, errs, (*parser).value)
}

// Set parses the inside of a value set or an object set.
func (f *Fragment) Set(errs *Errors) (*Set, bool) {
	return parseFragment(f, errs, func(p *parser) *Set {
		if p.done() {
			return &Set{Pos: f.Pos}
		}
		return p.set()
	})
}

// IsBraced reports whether the fragment begins with a brace of its own.
func (f *Fragment) IsBraced() bool {
	return len(f.tokens) > 0 && f.tokens[0].is("{")
}

// Entries parses the inside of a value in braces.
func (f *Fragment) Entries(errs *Errors) ([]Entry, bool) {
	return parseFragment(f, errs, func(p *parser) (entries []Entry) {
		if !p.done() {
			p.separated(",", func() { entries = append(entries, p.entry()) })
		}
		return entries
	})
}

// Object parses the inside of an object, and returns its settings by field name.
func (f *Fragment) Object(class *Class, errs *Errors) (map[string]*Setting, bool) {
	return parseFragment(f, errs, func(p *parser) map[string]*Setting { return p.object(class) })
}

// Arcs returns the numbers in a module's identifier, each after a space. It serves to
// tell modules apart, and resolves no names. A nil fragment has none.
func (f *Fragment) Arcs() string {
	if f == nil {
		return ""
	}
	arcs := ""
	for _, t := range f.tokens[:min(len(f.tokens), maxIdentifierTokens)] {
		if t.kind == number {
			arcs += " " + t.text
		}
	}
	return arcs
}
