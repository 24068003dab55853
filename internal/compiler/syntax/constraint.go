package syntax

// constraint parses ( ... ) (X.680 49.6).
func (p *parser) constraint() *Set {
	open := p.pos()
	p.expect("(")
	s := p.set()
	p.exception()
	p.expect(")")
	s.Source = p.since(open)
	return s
}

// set parses root, ..., additions (X.680 50.1, X.681 12.3).
func (p *parser) set() *Set {
	defer p.nest()()
	s := &Set{Pos: p.pos()}
	s.Extensible = p.accept("...")
	if !s.Extensible {
		s.Root = p.union()
		s.Extensible = p.accept(",", "...")
	}
	if s.Extensible && p.accept(",") {
		s.Additions = p.union()
	}
	s.Source = "(" + p.since(s.Pos) + ")"
	return s
}

func (p *parser) union() *Element {
	if pos := p.pos(); p.accept("ALL", "EXCEPT") {
		return &Element{Pos: pos, Form: Except, Operands: []*Element{nil, p.element()}}
	}
	return p.chain(Union, "|", "UNION", func() *Element {
		return p.chain(Intersection, "^", "INTERSECTION", p.difference)
	})
}

func (p *parser) chain(form ElementForm, mark, word string, operand func() *Element) *Element {
	first := operand()
	if !p.sees(mark) && !p.sees(word) {
		return first
	}
	e := &Element{Pos: first.Pos, Form: form, Operands: []*Element{first}}
	for p.accept(mark) || p.accept(word) {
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
	switch first := p.peek(0); {
	case p.sees("("):
		e.Form, e.Inner = Parenthesized, p.constraint()
	case p.accept("SIZE"):
		e.Form, e.Inner = Size, p.constraint()
	case p.accept("FROM"):
		e.Form, e.Inner = From, p.constraint()
	case p.accept("WITH", "COMPONENT"):
		e.Form, e.Inner = WithComponent, p.constraint()
	case p.accept("WITH", "COMPONENTS"):
		p.withComponents(e)
	case p.accept("PATTERN"):
		e.Form, e.Value = Pattern, p.value()
	case p.accept("CONSTRAINED", "BY"):
		e.Form = Unchecked
		p.braces()
	case p.peek(1).kind == charString && p.accept("SETTINGS"):
		e.Form = Unchecked
		p.at++
	case p.sees("CONTAINING"), p.sees("ENCODED"):
		e.Form = Contents
		if p.accept("CONTAINING") {
			e.Type = p.typ()
		}
		if p.accept("ENCODED", "BY") {
			e.Value = p.value()
		}
	case p.accept("INCLUDES"),
		first.kind == upperName && !valueWords[first.text] && !p.sees("MIN") && !p.seesValueName():
		e.Form, e.Type = Included, p.typ()
		if p.accept(":") {
			*e = Element{Pos: e.Pos, Form: Single, Value: &Value{Pos: e.Pos, Form: Typed, Type: e.Type, Inner: p.value()}}
		}
	default:
		p.valueOrRange(e)
	}
	return e
}

func (p *parser) valueOrRange(e *Element) {
	if !p.accept("MIN") {
		e.Low = p.value()
	}
	e.LowOpen = p.accept("<")
	if e.Low != nil && !e.LowOpen && !p.sees("..") {
		e.Form, e.Value, e.Low = Single, e.Low, nil
		if p.sees("{", "@") {
			p.list(func() { e.Keys = append(e.Keys, p.key()) })
		}
		return
	}
	p.expect("..")
	e.Form, e.HighOpen = Range, p.accept("<")
	if !p.accept("MAX") {
		e.High = p.value()
	}
}

// key parses @a.b (X.682 10.7).
func (p *parser) key() Key {
	k := Key{Pos: p.pos()}
	p.expect("@")
	for p.sees(".") || p.sees("..") || p.sees("...") {
		k.Dots += len(p.take().Text)
	}
	for more := true; more; more = p.accept(".") {
		k.Path = append(k.Path, p.name(lowerName, "a member's name"))
	}
	return k
}

func (p *parser) withComponents(e *Element) {
	e.Form = WithComponents
	p.list(func() {
		if e.Components == nil && p.accept("...") {
			e.Partial = true
			return
		}
		c := Component{Name: p.name(lowerName, "a member's name")}
		if p.sees("(") {
			c.Constraint = p.constraint()
		}
		if p.sees("PRESENT") || p.sees("ABSENT") || p.sees("OPTIONAL") {
			c.Presence = p.take().Text
		}
		e.Components = append(e.Components, c)
	})
}
