package syntax

// Constraints, value sets and object sets share one grammar. From the loosest binding
// to the tightest, its operators are union (|), intersection (^) and EXCEPT.

// constraint parses a set in parentheses (X.680 49.6).
func (p *parser) constraint() *Set {
	open := p.pos()
	p.expect("(")
	s := p.set()
	p.skipException()
	p.expect(")")
	s.Source = p.sourceSince(open)
	return s
}

// set parses "root, ..., additions", which needs only the root or the marker (X.680 50.1, X.681 12.3).
func (p *parser) set() *Set {
	p.enter()
	defer p.leave()

	s := &Set{Pos: p.pos()}
	s.Extensible = p.accept("...")
	if !s.Extensible {
		s.Root = p.union()
		s.Extensible = p.accept(",", "...")
	}
	if s.Extensible && p.sees(",") {
		p.skip(1)
		s.Additions = p.union()
	}
	s.Source = "(" + p.sourceSince(s.Pos) + ")"
	return s
}

func (p *parser) union() *Element {
	pos := p.pos()
	if p.accept("ALL", "EXCEPT") {
		return &Element{Pos: pos, Form: Except, Operands: []*Element{nil, p.element()}}
	}
	return p.operation(Union, "|", "UNION", p.intersection)
}

func (p *parser) intersection() *Element {
	return p.operation(Intersection, "^", "INTERSECTION", p.difference)
}

// operation parses operands with an operator between them, which may be written as a
// symbol or as a word. A single operand is returned as it is.
func (p *parser) operation(form ElementForm, symbol, word string, operand func() *Element) *Element {
	first := operand()
	if !p.seesOneOf(symbol, word) {
		return first
	}
	e := &Element{Pos: first.Pos, Form: form, Operands: []*Element{first}}
	for p.seesOneOf(symbol, word) {
		p.skip(1)
		e.Operands = append(e.Operands, operand())
	}
	return e
}

func (p *parser) difference() *Element {
	e := p.element()
	if p.accept("EXCEPT") {
		return &Element{Pos: e.Pos, Form: Except, Operands: []*Element{e, p.element()}}
	}
	return e
}

// element parses one term (X.680 51.1, X.682 8.1).
func (p *parser) element() *Element {
	e := &Element{Pos: p.pos()}
	switch {
	case p.sees("("):
		e.Form = Parenthesized
		e.Inner = p.constraint()
	case p.accept("SIZE"):
		e.Form = Size
		e.Inner = p.constraint()
	case p.accept("FROM"):
		e.Form = From
		e.Inner = p.constraint()
	case p.accept("WITH", "COMPONENT"):
		e.Form = WithComponent
		e.Inner = p.constraint()
	case p.accept("WITH", "COMPONENTS"):
		p.withComponents(e)
	case p.accept("PATTERN"):
		e.Form = Pattern
		e.Value = p.value()
	case p.accept("CONSTRAINED", "BY"):
		e.Form = Unchecked
		p.braces()
	case p.sees("SETTINGS") && p.peek(1).kind == charString:
		e.Form = Unchecked
		p.skip(2)
	case p.seesOneOf("CONTAINING", "ENCODED"):
		p.contents(e)
	case p.sees("INCLUDES"), p.seesTypeElement():
		p.typeElement(e)
	default:
		p.valueOrRange(e)
	}
	return e
}

// contents parses CONTAINING Type, ENCODED BY value, or both (X.682 11).
func (p *parser) contents(e *Element) {
	e.Form = Contents
	if p.accept("CONTAINING") {
		e.Type = p.typ()
	}
	if p.accept("ENCODED", "BY") {
		e.Value = p.value()
	}
}

// seesTypeElement reports whether the next element begins with a type, and not with a value.
func (p *parser) seesTypeElement() bool {
	first := p.peek(0)
	return first.kind == upperName && !valueWords[first.text] && !p.sees("MIN") && !p.seesValueName()
}

// typeElement parses a contained subtype or the name of an object set, which look alike.
// If a colon follows the type, the element is a single value of an open type instead.
func (p *parser) typeElement(e *Element) {
	p.accept("INCLUDES")
	t := p.typ()
	if p.accept(":") {
		e.Form = Single
		e.Value = &Value{Pos: e.Pos, Form: Typed, Type: t, Inner: p.value()}
		return
	}
	e.Form = Included
	e.Type = t
}

// valueOrRange parses a single value or a range. The table constraint {Set}{@key}
// counts as a single value, since only the constrained type tells the two apart.
func (p *parser) valueOrRange(e *Element) {
	var first *Value // nil for MIN
	if !p.accept("MIN") {
		first = p.value()
	}

	if first != nil && !p.seesOneOf("<", "..") {
		e.Form = Single
		e.Value = first
		if p.sees("{", "@") {
			p.list(func() { e.Keys = append(e.Keys, p.key()) })
		}
		return
	}

	e.Form = Range
	e.Low = first
	e.LowOpen = p.accept("<")
	p.expect("..")
	e.HighOpen = p.accept("<")
	if !p.accept("MAX") {
		e.High = p.value()
	}
}

// key parses @a.b (X.682 10.7).
func (p *parser) key() Key {
	k := Key{Pos: p.pos()}
	p.expect("@")
	for p.seesOneOf(".", "..", "...") { // the lexer joins up to three dots
		k.Dots += len(p.take().Text)
	}
	p.separated(".", func() { k.Path = append(k.Path, p.name(lowerName, "a member's name")) })
	return k
}

// withComponents parses the braces after WITH COMPONENTS (X.680 51.8).
func (p *parser) withComponents(e *Element) {
	e.Form = WithComponents
	p.list(func() {
		if e.Components == nil && p.sees("...") {
			p.skip(1)
			e.Partial = true
			return
		}

		c := Component{Name: p.name(lowerName, "a member's name")}
		if p.sees("(") {
			c.Constraint = p.constraint()
		}
		if p.seesOneOf("PRESENT", "ABSENT", "OPTIONAL") {
			c.Presence = p.take().Text
		}
		e.Components = append(e.Components, c)
	})
}
