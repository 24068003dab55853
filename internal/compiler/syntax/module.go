package syntax

import "strings"

// Parse returns the modules of a file. It adds faults to errs, and returns
// whatever it could read around them.
func Parse(file *File, errs *Errors) []*Module {
	p := &parser{file: file, tokens: lex(file, errs), limit: len(file.Text), errs: errs}
	var modules []*Module
	for more := true; more; more = !p.done() {
		m := &Module{ExportsAll: true}
		if !p.try(func() { p.header(m) }) {
			for !p.done() && !p.accept("BEGIN") {
				p.at++
			}
			if p.done() {
				break
			}
		}
		p.body(m)
		if m.Name.Text != "" {
			modules = append(modules, m)
		}
	}
	return modules
}

// header parses up to BEGIN (X.680 13.1).
func (p *parser) header(m *Module) {
	m.Name = p.name(upperName, "a module, as in Name DEFINITIONS ::= BEGIN")
	if p.sees("{") {
		m.OID = p.braces()
	}
	if p.peek(0).kind == charString {
		p.at++
	}
	p.expect("DEFINITIONS")
	if p.peek(1).is("INSTRUCTIONS") {
		p.at += 2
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

func (p *parser) body(m *Module) {
	if p.accept("EXPORTS") {
		p.clause(func() { p.exports(m) })
	}
	if p.accept("IMPORTS") {
		p.clause(func() { p.imports(m) })
	}
	for !p.accept("END") {
		switch {
		case p.done():
			p.errs.Addf(p.pos(), "expected END, to close module %s", m.Name.Text)
			return
		case p.accept("ENCODING-CONTROL"): // for XER, which we do not write
			for !p.done() && !p.sees("END") {
				p.at++
			}
			continue
		}
		start := p.at
		a := new(Assignment)
		if !p.try(func() { p.assignment(a) }) {
			*a = Assignment{Name: a.Name}
			p.skipAssignment(start)
		}
		if a.Name.Text != "" {
			m.Assignments = append(m.Assignments, a)
		}
	}
}

// clause parses something that ends with a semicolon, and skips it if it is faulty.
func (p *parser) clause(parse func()) {
	start := p.at
	if p.try(func() { parse(); p.expect(";") }) {
		return
	}
	for !p.done() && !p.sees("::=") && !p.sees("END") {
		if p.take().Text == ";" {
			return
		}
	}
	p.at = p.lineStart(start)
}

// skipAssignment moves from a faulty assignment, which began at token start, to the next.
func (p *parser) skipAssignment(start int) {
	for p.at = start + 1; !p.done() && !p.sees("END"); p.at++ {
		if !p.sees("::=") {
			continue
		}
		if next := p.lineStart(start); next > start {
			p.at = next
			return
		}
		if start < p.at-1 && !p.tokens[p.at-1].is("::=") {
			start = p.at // so that a long line is walked once
		}
	}
}

// lineStart returns the first token, not before floor, on the line of the one just taken.
func (p *parser) lineStart(floor int) int {
	if !p.sees("::=") {
		return p.at
	}
	i := max(p.at-1, floor)
	for i > floor && !strings.Contains(p.file.Text[p.tokens[i-1].end:p.tokens[i].start], "\n") {
		i--
	}
	return i
}

func (p *parser) exports(m *Module) {
	if p.accept("ALL") {
		return
	}
	if !p.sees(";") {
		m.Exports = p.symbols()
	}
	m.ExportsAll = false
}

func (p *parser) symbols() (names []Name) {
	for more := true; more; more = p.accept(",") {
		names = append(names, p.anyName("a name"))
		p.accept("{", "}")
	}
	return names
}

func (p *parser) imports(m *Module) {
	for !p.sees(";") {
		from := Import{Names: p.symbols()}
		if !p.accept("FROM") {
			p.expected("a comma or FROM")
		}
		from.From = p.name(upperName, "a module's name")
		// X.680 13.16: a value reference here is the module's identifier, unless it begins the next list.
		switch after := p.peek(1); {
		case p.sees("{"):
			from.OID = p.braces()
		case p.peek(0).kind == lowerName && !after.is(",") && !after.is("FROM") && !after.is("{"):
			p.at++
		}
		_ = p.accept("WITH", "SUCCESSORS") || p.accept("WITH", "DESCENDANTS")
		m.Imports = append(m.Imports, from)
		if p.peek(1).is("::=") {
			return
		}
	}
}

func (p *parser) assignment(a *Assignment) {
	p.uses, p.tooDeep = nil, false
	if t := p.peek(0); t.kind == upperName && reserved[t.text] {
		p.expected("a definition, as in Name ::= INTEGER")
	}
	a.Name = p.anyName("a definition, as in Name ::= INTEGER")
	if p.sees("MACRO") {
		pos := p.pos()
		for !p.done() && !p.accept("END") {
			p.at++
		}
		p.errs.Addf(pos, "MACRO is not supported: it left ASN.1 in 1994, and a CLASS does its work")
		return
	}
	if p.sees("{") {
		p.list(func() { a.Params = append(a.Params, p.param()) })
	}
	switch {
	case !p.sees("::="):
		if p.peek(0).kind != upperName && !p.sees("[") && !p.peek(1).is(".") && !p.peek(1).is("<") {
			p.expected("::=")
		}
		a.Governor = p.typ()
		p.expect("::=")
		if a.Name.Upper() && !p.sees("{") {
			p.expected("{, to begin a set (the name of a value begins in lower case)")
		}
		a.Value = p.value()
	case !a.Name.Upper():
		p.errs.Addf(a.Name.Pos, "the name of a type begins with a capital, and a value needs a type before ::=")
		panic(bailout{})
	case p.accept("::=", "CLASS"):
		a.Class = p.class()
	default:
		p.at++
		a.Type = p.typ()
	}
	a.Uses, a.Source = p.uses, p.since(a.Name.Pos)
}

// param parses a formal parameter (X.683 8.3).
func (p *parser) param() (param Param) {
	if !p.peek(1).is(",") && !p.peek(1).is("}") {
		param.Governor = p.typ()
		p.expect(":")
	}
	param.Name = p.anyName("a parameter's name")
	return param
}

func words(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

// reserved holds the words of X.680 12.38 that cannot be a reference. Those
// that later editions added, such as DATE, are left out: older modules define them.
var reserved = words(`ABSENT ALL APPLICATION AUTOMATIC BEGIN BIT BOOLEAN BY CHARACTER CHOICE CLASS COMPONENT
	COMPONENTS CONSTRAINED CONTAINING DEFAULT DEFINITIONS EMBEDDED ENCODED END ENUMERATED EXCEPT EXPLICIT EXPORTS
	EXTENSIBILITY FALSE FROM IDENTIFIER IMPLICIT IMPLIED IMPORTS INCLUDES INSTANCE INTEGER INTERSECTION MAX MIN
	MINUS-INFINITY NOT-A-NUMBER NULL OBJECT OCTET OF OPTIONAL PATTERN PDV PLUS-INFINITY PRESENT PRIVATE REAL
	SEQUENCE SET SIZE STRING SYNTAX TAGS TRUE UNION UNIQUE UNIVERSAL WITH`)
