package syntax

// typ parses a type, and the constraints that follow it.
func (p *parser) typ() *Type {
	p.enter()
	defer p.leave()

	t := &Type{Pos: p.pos()}
	p.unconstrainedType(t)
	for p.sees("(") {
		t.Constraints = append(t.Constraints, p.constraint())
	}
	t.Source = p.sourceSince(t.Pos)
	return t
}

func (p *parser) unconstrainedType(t *Type) {
	first := p.peek(0)
	switch {
	case p.sees("["):
		p.prefixedType(t)

	case first.kind == lowerName && p.peek(1).is("<"): // alternative < Choice
		t.Form = Selection
		t.Selected = p.take()
		p.expect("<")
		t.Elem = p.typ()

	case first.kind == lowerName && (p.peek(1).is(".") || p.peek(1).is("{")): // object.&Type
		t.Form = Reference
		t.Ref = p.ref()

	case first.kind == lowerName:
		p.expected("a type, whose name begins with a capital")

	case first.kind != upperName:
		p.expected("a type")

	case p.accept("INSTANCE", "OF"):
		t.Form = InstanceOf
		t.Ref = p.ref()

	case p.sees("ANY", "DEFINED", "BY"): // from 1988; no table says what the member selects
		t.Form = Reference
		t.Ref = &Ref{Name: p.take()}
		p.expect("DEFINED", "BY")
		p.name(lowerName, "a member's name")

	case reserved[first.text]:
		p.builtinType(t)

	default: // also the string and time types, whose names a module may define for itself
		t.Form = Reference
		t.Ref = p.ref()
		if t.Ref.Module == "" {
			p.uses = append(p.uses, t.Ref.Name)
		}
	}
}

// secondWords completes the names of the built-in types that have two words.
var secondWords = map[string]string{
	"BIT": "STRING", "OCTET": "STRING", "CHARACTER": "STRING", "OBJECT": "IDENTIFIER", "EMBEDDED": "PDV",
}

// builtinType parses a type that begins with a reserved word.
func (p *parser) builtinType(t *Type) {
	t.Keyword = p.take().Text
	if second := secondWords[t.Keyword]; second != "" {
		p.expect(second)
		t.Keyword += " " + second
	}

	switch t.Keyword {
	case "BOOLEAN", "NULL", "REAL", "OCTET STRING", "CHARACTER STRING", "OBJECT IDENTIFIER", "EMBEDDED PDV":
	case "INTEGER", "BIT STRING":
		if p.sees("{") {
			p.list(func() { t.Items = append(t.Items, p.namedNumber()) })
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
		p.at-- // so that the error points at the word
		p.expected("a type")
	}
}

// prefixedType parses a tag or an encoding instruction in square brackets, and the
// type after it (X.680 31).
func (p *parser) prefixedType(t *Type) {
	p.expect("[")
	rules := p.encodingReference()
	switch rules {
	case "TAG":
		t.Form = Tagged
		t.Tag = p.tag()
		t.Elem = p.typ()
	case "JER", "PER":
		p.failf("%s encoding instructions are not supported", rules)
	default: // an instruction for rules that we have no codec for, so it changes nothing
		found := p.skipTo("]")
		if !found {
			p.expected("]")
		}
		p.expect("]")
		*t = *p.typ()
	}
}

// encodingReference returns the rules that a prefix is for, or TAG (X.680 31.1).
// What looks like a tag is one whatever the module's default, since no instruction
// looks like that.
func (p *parser) encodingReference() string {
	switch {
	case p.peek(0).kind == upperName && p.peek(1).is(":"):
		rules := p.take().Text
		p.expect(":")
		return rules
	case p.instructions == "", p.peek(0).kind != upperName, p.seesTagClass(), p.seesValueName():
		return "TAG"
	}
	return p.instructions
}

// tag parses the rest of a tag after its "[".
func (p *parser) tag() *Tag {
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
	return tag
}

func (p *parser) seesTagClass() bool {
	return p.seesOneOf("UNIVERSAL", "APPLICATION", "PRIVATE")
}

// listType parses the rest of a SEQUENCE OF or SET OF. A constraint before OF is on
// the list, and one after the element's type is on the element.
func (p *parser) listType(t *Type) {
	t.Form = List
	switch {
	case p.sees("("):
		t.Constraints = []*Set{p.constraint()}
	case p.sees("SIZE"): // needs no parentheses around it here
		size := &Set{Pos: p.pos()}
		size.Root = p.element()
		size.Source = p.sourceSince(size.Pos)
		t.Constraints = []*Set{size}
	case !p.sees("OF"):
		p.expected("{ or OF")
	}

	p.expect("OF")
	if p.peek(0).kind == lowerName && !p.peek(1).is("<") && !p.peek(1).is(".") {
		p.skip(1) // the element's name, which only XER uses
	}
	t.Elem = p.typ()
}

// namedNumber parses "name(number)".
func (p *parser) namedNumber() Item {
	item := Item{Name: p.itemName()}
	item.Number = p.parenthesizedValue()
	return item
}

func (p *parser) itemName() Name {
	return p.name(lowerName, "a name that begins in lower case")
}

// enumeration parses the braces of an ENUMERATED.
func (p *parser) enumeration(t *Type) {
	t.Form = Enumerated
	p.list(func() {
		if !t.Extensible && p.sees("...") {
			p.extensionMarker(t)
			return
		}
		item := Item{Name: p.itemName(), Addition: t.Extensible}
		if p.sees("(") {
			item.Number = p.parenthesizedValue()
		}
		t.Items = append(t.Items, item)
	})
}

// members parses the braces of a SEQUENCE, SET or CHOICE (X.680 25.1, 29.1).
//
// Up to two extension markers divide the members. Those between the markers are
// additions, and those after the second belong to the root again.
func (p *parser) members(t *Type) {
	t.Form = Constructed
	markers, groups := 0, 0
	addMember := func(group int) {
		m := p.member(t.Keyword == "CHOICE")
		m.Addition = markers == 1
		m.Trailing = markers == 2
		m.Group = group
		t.Members = append(t.Members, m)
	}

	p.list(func() {
		switch {
		case markers < 2 && p.sees("..."):
			markers++
			p.extensionMarker(t)
		case p.sees("[", "["):
			if markers != 1 {
				p.failf("[[ ]] belongs after an extension marker, ...")
			}
			groups++
			p.additionGroup(func() { addMember(groups) })
		default:
			addMember(0)
		}
	})
}

// additionGroup parses [[ member, member ]]. The lexer gives each bracket as a token
// of its own, because "]]" also ends nested optional groups in WITH SYNTAX.
func (p *parser) additionGroup(member func()) {
	p.expect("[", "[")
	if p.peek(0).kind == number && p.peek(1).is(":") {
		p.skip(2) // a version number, which no encoding uses
	}
	p.separated(",", member)
	if !p.accept("]", "]") {
		p.expected("a comma or ]]")
	}
}

// member parses a member of a SEQUENCE or SET, or else an alternative of a CHOICE.
func (p *parser) member(isAlternative bool) *Member {
	m := &Member{Name: Name{Pos: p.pos()}}
	if !isAlternative && p.sees("COMPONENTS", "OF") {
		p.skip(2)
		m.ComponentsOf = true
		m.Type = p.typ()
		return m
	}

	m.Name = p.name(lowerName, "a member's name, which begins in lower case")
	m.Type = p.typ()
	switch {
	case isAlternative:
	case p.accept("OPTIONAL"):
		m.Optional = true
	case p.accept("DEFAULT"):
		m.Default = p.value()
	}
	return m
}

// extensionMarker parses "...", which makes t extensible.
func (p *parser) extensionMarker(t *Type) {
	p.expect("...")
	t.Extensible = true
	p.skipException()
}

// skipException skips "! what to do", which means nothing to an encoding (X.680 53).
func (p *parser) skipException() {
	if p.accept("!") {
		p.value()
	}
}

// ref parses a reference: Module.name{args}.&field.&field, of which only the name is required.
func (p *parser) ref() *Ref {
	r := &Ref{Name: p.anyName("a name")}
	afterDot := p.peek(1).kind
	if r.Name.Upper() && p.sees(".") && (afterDot == upperName || afterDot == lowerName) {
		p.expect(".")
		r.Module = r.Name.Text
		r.Name = p.take()
	}

	if p.sees("{") {
		open := p.take().Pos
		p.separated(",", func() { r.Args = append(r.Args, p.fragment(open, ",", "}")) })
		p.expect("}")
	}

	for p.sees(".") && p.peek(1).kind == fieldName {
		p.expect(".")
		r.Fields = append(r.Fields, p.take())
	}
	return r
}
