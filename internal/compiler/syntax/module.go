package syntax

import "slices"

// Parse returns the modules of a file. It adds errors to errs, and returns
// whatever it could read around them.
func Parse(file *File, errs *Errors) []*Module {
	p := &parser{file: file, limit: len(file.Text), errs: errs}
	p.tokens = lex(file, &p.lexical)

	var modules []*Module
	for { // at least once, so that an empty file is an error
		if m := p.module(); m != nil {
			modules = append(modules, m)
		}
		if p.done() {
			break
		}
	}
	*errs = append(*errs, p.lexical...)
	return modules
}

// module parses the next module. It returns nil if that has no name or no body.
func (p *parser) module() *Module {
	m := &Module{ExportsAll: true}
	start := p.at
	errorsBeforeModule := len(*p.errs)
	p.flushLexicalErrors() // those before the module do not count against its header

	errorsBeforeHeader := len(*p.errs)
	ok := p.try(func() { p.header(m) })
	if !ok {
		p.skipPast("BEGIN")
		if p.done() {
			return nil
		}
	}
	m.HeaderErrors = p.fatalErrorsSince(errorsBeforeHeader)

	p.body(m)
	if m.Name.Text == "" {
		return nil
	}
	m.tokens = p.tokens[start:min(p.at, len(p.tokens))]
	m.Errors = slices.Clone((*p.errs)[errorsBeforeModule:])
	return m
}

// header parses a module up to and including BEGIN (X.680 13.1).
func (p *parser) header(m *Module) {
	m.Name = p.name(upperName, "a module, as in Name DEFINITIONS ::= BEGIN")
	if p.sees("{") {
		m.OID = p.braces()
	}
	if p.peek(0).kind == charString {
		p.skip(1) // the module's IRI
	}
	p.expect("DEFINITIONS")

	p.instructions = ""
	if p.peek(1).is("INSTRUCTIONS") {
		p.instructions = p.take().Text
		p.expect("INSTRUCTIONS")
	}

	m.Tagging = Explicit
	switch {
	case p.accept("EXPLICIT", "TAGS"):
	case p.accept("IMPLICIT", "TAGS"):
		m.Tagging = Implicit
	case p.accept("AUTOMATIC", "TAGS"):
		m.Tagging = Automatic
	}
	m.Extensible = p.accept("EXTENSIBILITY", "IMPLIED")
	p.expect("::=")
	p.expect("BEGIN")
}

// body parses what follows BEGIN, up to and including END.
func (p *parser) body(m *Module) {
	if p.accept("EXPORTS") {
		p.clauseOrSkip(func() { p.exports(m) })
	}
	if p.accept("IMPORTS") {
		p.clauseOrSkip(func() { p.imports(m) })
	}
	p.flushLexicalErrors()

	previous := new(Assignment)
	for !p.accept("END") {
		switch {
		case p.done(), p.seesHeader():
			// The text may have been cut short within the last definition, so that is in doubt too.
			count := len(*p.errs)
			p.errs.Addf(p.pos(), "expected END, to close module %s", m.Name.Text)
			previous.Errors = append(previous.Errors, p.fatalErrorsSince(count)...)
			return
		case p.sees("ENCODING-CONTROL"):
			p.skipEncodingControl()
			continue
		}

		a := p.assignmentOrSkip(previous)
		if a.Name.Text != "" {
			m.Assignments = append(m.Assignments, a)
		}
		if !a.Stray {
			previous = a
		}
	}
}

// maxIdentifierTokens bounds the search through a module's object identifier.
const maxIdentifierTokens = 100

// seesHeader reports whether another module begins here.
func (p *parser) seesHeader() bool {
	next := 1
	if p.peek(next).is("{") {
		for next < maxIdentifierTokens && !p.peek(next).is("}") {
			next++
		}
		next++
	}
	if p.peek(next).kind == charString {
		next++
	}
	return p.peek(0).kind == upperName && p.peek(next).is("DEFINITIONS")
}

// skipEncodingControl skips one section of encoding instructions (X.680 54). Those
// for JER and PER get a note, because they would change what our codecs write.
func (p *parser) skipEncodingControl() {
	p.expect("ENCODING-CONTROL")
	if p.seesOneOf("JER", "PER") {
		p.errs.Notef(p.pos(), "%s encoding instructions are not supported, and these are passed over", p.peek(0).text)
	}
	for !p.done() && !p.seesOneOf("END", "ENCODING-CONTROL") {
		p.skip(1)
	}
}

// exports parses what stands between EXPORTS and the semicolon.
func (p *parser) exports(m *Module) {
	if p.accept("ALL") {
		return
	}
	if !p.sees(";") {
		m.Exports = p.symbols()
	}
	m.ExportsAll = false
}

// symbols parses a list of names to import or export.
func (p *parser) symbols() (names []Name) {
	p.separated(",", func() {
		names = append(names, p.anyName("a name"))
		p.accept("{", "}") // the optional mark of a parameterized definition
	})
	return names
}

// imports parses what stands between IMPORTS and the semicolon.
func (p *parser) imports(m *Module) {
	for !p.sees(";") {
		m.Imports = append(m.Imports, p.importFrom())
		if p.peek(1).is("::=") {
			return // the semicolon is missing, which the caller reports
		}
	}
}

// importFrom parses "a, B FROM Module", and whatever identifies that module further.
func (p *parser) importFrom() Import {
	from := Import{Names: p.symbols()}
	if !p.accept("FROM") {
		p.expected("a comma or FROM")
	}
	from.From = p.name(upperName, "a module's name")

	// X.680 13.16: a value reference here is the module's identifier, unless it begins the next list.
	after := p.peek(1)
	beginsNextList := after.is(",") || after.is("FROM") || after.is("{")
	switch {
	case p.sees("{"):
		from.OID = p.braces()
	case p.peek(0).kind == lowerName && !beginsNextList:
		p.skip(1)
	}

	if p.sees("WITH", "SUCCESSORS") || p.sees("WITH", "DESCENDANTS") {
		p.skip(2)
	}
	return from
}

// assignment parses one assignment into a. On a syntax error a keeps its name, if it had one.
func (p *parser) assignment(a *Assignment) {
	p.uses = nil
	p.tooDeep = false

	const what = "a definition, as in Name ::= INTEGER"
	if t := p.peek(0); t.kind == upperName && reserved[t.text] {
		p.expected(what)
	}
	a.Name = p.anyName(what)
	if p.sees("MACRO") {
		p.errs.Addf(p.pos(), "MACRO is not supported: it left ASN.1 in 1994, and a CLASS does its work")
		p.skipPast("END")
		return
	}
	if p.sees("{") {
		p.list(func() { a.Params = append(a.Params, p.param()) })
	}

	switch {
	case !p.sees("::="):
		p.governedAssignment(a)
	case !a.Name.Upper():
		p.failAt(a.Name.Pos, "the name of a type begins with a capital, and a value needs a type before ::=")
	case p.accept("::=", "CLASS"):
		a.Class = p.class()
	default:
		p.expect("::=")
		a.Type = p.typ()
	}
	a.Uses = p.uses
	a.Source = p.sourceSince(a.Name.Pos)
}

// governedAssignment parses "Governor ::= value", which defines a value, an object,
// or a set of either. Only package check can tell a type from a class as the governor.
func (p *parser) governedAssignment(a *Assignment) {
	mayBeType := p.peek(0).kind == upperName || p.sees("[") || p.peek(1).is(".") || p.peek(1).is("<")
	if !mayBeType {
		p.expected("::=")
	}
	a.Governor = p.typ()
	p.expect("::=")
	if a.Name.Upper() && !p.sees("{") {
		p.expected("{, to begin a set (the name of a value begins in lower case)")
	}
	a.Value = p.value()
}

// param parses a formal parameter: "Name" or "Governor : name" (X.683 8.3).
func (p *parser) param() (param Param) {
	if !p.peek(1).is(",") && !p.peek(1).is("}") {
		param.Governor = p.typ()
		p.expect(":")
	}
	param.Name = p.anyName("a parameter's name")
	return param
}
