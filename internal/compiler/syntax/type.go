package syntax

func (p *parser) typ() *Type {
	defer p.nest()()
	t := &Type{Pos: p.pos()}
	p.bareType(t)
	for p.sees("(") {
		t.Constraints = append(t.Constraints, p.constraint())
	}
	t.Source = p.since(t.Pos)
	return t
}

// secondWords completes the names of the built-in types that have two.
var secondWords = map[string]string{
	"BIT": "STRING", "OCTET": "STRING", "CHARACTER": "STRING", "OBJECT": "IDENTIFIER", "EMBEDDED": "PDV",
}

func (p *parser) bareType(t *Type) {
	first := p.peek(0)
	switch {
	case p.sees("["):
		p.taggedType(t)
	case first.kind == lowerName && p.peek(1).is("<"):
		t.Form, t.Selected = Selection, p.take()
		p.at++
		t.Elem = p.typ()
	case first.kind == lowerName && (p.peek(1).is(".") || p.peek(1).is("{")):
		t.Form, t.Ref = Reference, p.ref(true)
	case first.kind == lowerName:
		p.expected("a type, whose name begins with a capital")
	case first.kind != upperName:
		p.expected("a type")
	case p.accept("INSTANCE", "OF"):
		t.Form, t.Ref = InstanceOf, p.ref(true)
	case p.sees("ANY", "DEFINED", "BY"):
		t.Form, t.Ref = Reference, &Ref{Name: p.take()}
		p.at += 2
		p.name(lowerName, "a member's name")
	case reserved[first.text]:
		p.builtinType(t)
	default:
		t.Form, t.Ref = Reference, p.ref(true)
		if t.Ref.Module == "" {
			p.uses = append(p.uses, t.Ref.Name)
		}
	}
}

func (p *parser) builtinType(t *Type) {
	t.Keyword = p.take().Text
	switch t.Keyword {
	case "BOOLEAN", "NULL", "REAL":
	case "INTEGER", "BIT", "OCTET", "CHARACTER", "OBJECT", "EMBEDDED":
		if second := secondWords[t.Keyword]; second != "" {
			p.expect(second)
			t.Keyword += " " + second
		}
		if (t.Keyword == "INTEGER" || t.Keyword == "BIT STRING") && p.sees("{") {
			p.list(func() { t.Items = append(t.Items, p.item(true)) })
		}
	case "ENUMERATED":
		p.enumeration(t)
	case "CHOICE":
		p.members(t)
	case "SEQUENCE", "SET":
		if p.sees("{") {
			p.members(t)
		} else {
			p.listType(t)
		}
	default:
		p.at--
		p.expected("a type")
	}
}

// taggedType parses a tag, or an encoding prefix, and the type after it (X.680 31).
func (p *parser) taggedType(t *Type) {
	p.expect("[")
	switch rules := p.encodingReference(); rules {
	case "TAG":
	case "JER", "PER":
		p.failf("%s encoding instructions are not supported", rules)
	default: // an instruction for rules that we do not write
		if !p.skipTo("]") {
			p.expected("]")
		}
		p.at++
		*t = *p.typ()
		return
	}
	tag := new(Tag)
	if p.seesTagClass() {
		tag.Class = p.take().Text
	}
	tag.Number = p.value()
	p.expect("]")
	switch {
	case p.accept("EXPLICIT"):
		tag.Mode = Explicit
	case p.accept("IMPLICIT"):
		tag.Mode = Implicit
	}
	t.Form, t.Tag, t.Elem = Tagged, tag, p.typ()
}

// encodingReference returns the rules that a prefix is for, or TAG (X.680 31.1).
// What looks like a tag is one whatever the module's default, since no instruction does.
func (p *parser) encodingReference() string {
	switch {
	case p.peek(0).kind == upperName && p.peek(1).is(":"):
		rules := p.take().Text
		p.at++
		return rules
	case p.instructions == "", p.peek(0).kind != upperName, p.seesTagClass(), p.seesValueName():
		return "TAG"
	}
	return p.instructions
}

func (p *parser) seesTagClass() bool {
	return p.sees("UNIVERSAL") || p.sees("APPLICATION") || p.sees("PRIVATE")
}

func (p *parser) listType(t *Type) {
	t.Form = List
	switch pos := p.pos(); {
	case p.sees("("):
		t.Constraints = []*Set{p.constraint()}
	case p.sees("SIZE"):
		t.Constraints = []*Set{{Pos: pos, Root: p.element(), Source: p.since(pos)}}
	case !p.sees("OF"):
		p.expected("{ or OF")
	}
	p.expect("OF")
	if p.peek(0).kind == lowerName && !p.peek(1).is("<") && !p.peek(1).is(".") {
		p.at++ // the element's name, which only XER uses
	}
	t.Elem = p.typ()
}

func (p *parser) item(needsNumber bool) Item {
	item := Item{Name: p.name(lowerName, "a name that begins in lower case")}
	if needsNumber || p.sees("(") {
		p.expect("(")
		item.Number = p.value()
		p.expect(")")
	}
	return item
}

func (p *parser) enumeration(t *Type) {
	t.Form = Enumerated
	p.list(func() {
		if !t.Extensible && p.accept("...") {
			t.Extensible = true
			p.exception()
			return
		}
		item := p.item(false)
		item.Addition = t.Extensible
		t.Items = append(t.Items, item)
	})
}

// members parses the braces of a SEQUENCE, SET or CHOICE (X.680 25.1, 29.1).
func (p *parser) members(t *Type) {
	t.Form = Constructed
	markers, groups := 0, 0
	add := func(group int) {
		m := p.member(t.Keyword == "CHOICE")
		m.Addition, m.Trailing, m.Group = markers == 1, markers == 2, group
		t.Members = append(t.Members, m)
	}
	p.list(func() {
		switch {
		case markers < 2 && p.accept("..."):
			markers++
			t.Extensible = true
			p.exception()
		case p.sees("[", "["):
			if markers != 1 {
				p.failf("[[ ]] belongs after an extension marker, ...")
			}
			p.at += 2
			if p.peek(0).kind == number && p.peek(1).is(":") {
				p.at += 2
			}
			groups++
			for more := true; more; more = p.accept(",") {
				add(groups)
			}
			if !p.accept("]", "]") {
				p.expected("a comma or ]]")
			}
		default:
			add(0)
		}
	})
}

func (p *parser) member(alternative bool) *Member {
	m := &Member{Name: Name{Pos: p.pos()}}
	if !alternative && p.accept("COMPONENTS", "OF") {
		m.ComponentsOf, m.Type = true, p.typ()
		return m
	}
	m.Name = p.name(lowerName, "a member's name, which begins in lower case")
	m.Type = p.typ()
	switch {
	case alternative:
	case p.accept("OPTIONAL"):
		m.Optional = true
	case p.accept("DEFAULT"):
		m.Default = p.value()
	}
	return m
}

// exception skips "! what to do", which means nothing to an encoding (X.680 53).
func (p *parser) exception() {
	if p.accept("!") {
		p.value()
	}
}

// ref parses a reference. Braces after the name are its arguments only if withArgs.
func (p *parser) ref(withArgs bool) *Ref {
	r := &Ref{Name: p.anyName("a name")}
	if next := p.peek(1).kind; r.Name.Upper() && p.sees(".") && (next == upperName || next == lowerName) {
		p.at++
		r.Module, r.Name = r.Name.Text, p.take()
	}
	if open := p.pos(); withArgs && p.accept("{") {
		for more := true; more; more = p.take().Text == "," {
			r.Args = append(r.Args, p.fragment(open, ",", "}"))
		}
	}
	for p.sees(".") && p.peek(1).kind == fieldName {
		p.at++
		r.Fields = append(r.Fields, p.take())
	}
	return r
}
