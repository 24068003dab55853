package syntax

// literalForms gives the form of each value that is a single token.
var literalForms = map[tokenKind]ValueForm{
	number: Number, realNumber: Real, charString: CharString, binaryString: BinaryString, hexString: HexString,
}

// value parses a value, an object or a set. It does not look inside braces.
func (p *parser) value() *Value {
	p.enter()
	defer p.leave()

	v := &Value{Pos: p.pos()}
	sign := ""
	if next := p.peek(1).kind; p.sees("-") && (next == number || next == realNumber) {
		sign = p.take().Text
	}

	first := p.peek(0)
	form, isLiteral := literalForms[first.kind]
	switch {
	case isLiteral:
		v.Form = form
		v.Text = sign + p.take().Text
	case p.sees("{"):
		v.Form = Braced
		v.Braces = p.braces()
	case p.accept("CONTAINING"):
		v.Form = Containing
		v.Inner = p.value()
	case first.kind == lowerName && p.peek(1).is(":"):
		v.Form = Chosen
		v.Text = p.take().Text
		p.expect(":")
		v.Inner = p.value()
	case p.seesValueName():
		v.Form = Named
		v.Ref = p.ref()
	case first.kind == upperName && valueWords[first.text] && !p.peek(1).is(":"): // NULL : NULL begins with a type
		v.Form = Keyword
		v.Text = p.take().Text
	case first.kind == upperName || p.sees("["):
		p.typedValue(v)
	default:
		p.expected("a value")
	}
	return v
}

// typedValue parses "Type : value", which is a value of an open type.
func (p *parser) typedValue(v *Value) {
	start := p.at
	v.Form = Typed
	v.Type = p.typ()
	if !p.accept(":") {
		p.at = start // a type alone, so point at that
		p.expected("a value")
	}
	v.Inner = p.value()
}

func (p *parser) parenthesizedValue() *Value {
	p.expect("(")
	v := p.value()
	p.expect(")")
	return v
}

// seesValueName reports whether name or Module.name comes next.
func (p *parser) seesValueName() bool {
	first := p.peek(0).kind
	return first == lowerName || first == upperName && p.peek(1).is(".") && p.peek(2).kind == lowerName
}

// entry parses the values that stand side by side up to the next comma.
func (p *parser) entry() (entry Entry) {
	for !p.done() && !p.sees(",") {
		pos := p.pos()
		isName := p.peek(0).kind == lowerName
		switch {
		case isName && p.peek(1).is("("): // an arc, such as iso(1)
			v := &Value{Pos: pos, Form: Numbered, Text: p.take().Text}
			v.Inner = p.parenthesizedValue()
			entry = append(entry, v)
		case isName && len(entry) == 0 && p.peek(1).is("{"):
			// This is a member's name before its value, and not a reference with parameters.
			entry = append(entry, &Value{Pos: pos, Form: Named, Ref: &Ref{Name: p.take()}})
		default:
			entry = append(entry, p.value())
		}
	}
	if entry == nil {
		p.expected("a value")
	}
	return entry
}
