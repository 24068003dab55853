package syntax

var (
	valueWords   = words("TRUE FALSE NULL PLUS-INFINITY MINUS-INFINITY NOT-A-NUMBER")
	literalForms = map[tokenKind]ValueForm{
		number: Number, realNumber: Real, charString: CharString, binaryString: BinaryString, hexString: HexString,
	}
)

func (p *parser) value() *Value {
	defer p.nest()()
	v := &Value{Pos: p.pos()}
	sign := ""
	if next := p.peek(1).kind; (next == number || next == realNumber) && p.accept("-") {
		sign = "-"
	}
	first := p.peek(0)
	form, literal := literalForms[first.kind]
	switch {
	case literal:
		v.Form, v.Text = form, sign+p.take().Text
	case p.sees("{"):
		v.Form, v.Braces = Braced, p.braces()
	case p.accept("CONTAINING"):
		v.Form, v.Inner = Containing, p.value()
	case first.kind == lowerName && p.peek(1).is(":"):
		v.Form, v.Text = Chosen, p.take().Text
		p.at++
		v.Inner = p.value()
	case p.seesValueName():
		v.Form, v.Ref = Named, p.ref(true)
	case first.kind == upperName && valueWords[first.text] && !p.peek(1).is(":"):
		v.Form, v.Text = Keyword, p.take().Text
	case first.kind == upperName || p.sees("["):
		start := p.at
		v.Form, v.Type = Typed, p.typ()
		if !p.accept(":") {
			p.at = start
			p.expected("a value")
		}
		v.Inner = p.value()
	default:
		p.expected("a value")
	}
	return v
}

// seesValueName reports whether name or Module.name comes next.
func (p *parser) seesValueName() bool {
	first := p.peek(0).kind
	return first == lowerName || first == upperName && p.peek(1).is(".") && p.peek(2).kind == lowerName
}

// run parses values that stand side by side: the arcs of an OBJECT IDENTIFIER,
// or a member's name and its value.
func (p *parser) run() (values []*Value) {
	for !p.done() && !p.sees(",") {
		pos := p.pos()
		switch named := p.peek(0).kind == lowerName; {
		case named && p.peek(1).is("("):
			v := &Value{Pos: pos, Form: Numbered, Text: p.take().Text}
			p.at++
			v.Inner = p.value()
			p.expect(")")
			values = append(values, v)
		case named && len(values) == 0 && p.peek(1).is("{"):
			values = append(values, &Value{Pos: pos, Form: Named, Ref: p.ref(false)})
		default:
			values = append(values, p.value())
		}
	}
	if values == nil {
		p.expected("a value")
	}
	return values
}
