package syntax

// Field returns the class's field of that name, or nil.
func (c *Class) Field(name string) *ClassField {
	for _, f := range c.Fields {
		if f.Name.Text == name {
			return f
		}
	}
	return nil
}

// IsType reports whether objects set the field to a type.
func (f *ClassField) IsType() bool {
	return f.Governor == nil && f.TypeField == nil
}

// class parses what follows CLASS (X.681 9.3).
func (p *parser) class() *Class {
	c := new(Class)
	p.list(func() {
		if c.Field(p.peek(0).text) != nil {
			p.failf("the class already has a field %s", p.peek(0).text)
		}
		c.Fields = append(c.Fields, p.classField())
	})
	if p.accept("WITH", "SYNTAX") {
		p.expect("{")
		c.Syntax = p.phrases(c, "}")
	}
	return c
}

func (p *parser) classField() *ClassField {
	f := &ClassField{Name: p.name(fieldName, "a field, as in &id")}
	switch {
	case p.peek(0).kind == fieldName:
		for more := true; more; more = p.accept(".") {
			f.TypeField = append(f.TypeField, p.name(fieldName, "a field"))
		}
	case !f.Name.Upper() || !p.sees(",") && !p.sees("}") && !p.sees("OPTIONAL") && !p.sees("DEFAULT"):
		f.Governor = p.typ()
	}
	f.Unique = p.accept("UNIQUE")
	switch {
	case p.accept("OPTIONAL"):
		f.Optional = true
	case p.accept("DEFAULT"):
		f.Default = p.setting(f)
	}
	return f
}

func (p *parser) setting(f *ClassField) *Setting {
	if f.IsType() {
		return &Setting{Type: p.typ()}
	}
	return &Setting{Value: p.value()}
}

// phrases parses WITH SYNTAX up to the closing mark (X.681 10.5).
func (p *parser) phrases(c *Class, closing string) (list []Phrase) {
	defer p.nest()()
	for list == nil || !p.accept(closing) {
		switch t := p.peek(0); {
		case p.accept("["):
			list = append(list, Phrase{Optional: p.phrases(c, "]")})
		case t.kind == fieldName && c.Field(t.text) == nil:
			p.failf("the class has no field %s", t.text)
		case t.kind == fieldName, t.kind == upperName, t.is(","):
			list = append(list, Phrase{Word: p.take()})
		default:
			p.expected("a word, a field or " + closing)
		}
	}
	return list
}

// object parses an object's settings, in its class's syntax (X.681 11.4).
func (p *parser) object(c *Class) map[string]*Setting {
	settings := map[string]*Setting{}
	if c.Syntax != nil {
		p.follow(c, c.Syntax, settings)
		return settings
	}
	for more := !p.done(); more; more = p.accept(",") {
		f := c.Field(p.peek(0).text)
		if f == nil || settings[f.Name.Text] != nil {
			p.expected("a field of the class that is not yet set")
		}
		p.at++
		settings[f.Name.Text] = p.setting(f)
	}
	return settings
}

func (p *parser) follow(c *Class, phrases []Phrase, settings map[string]*Setting) {
	for i, phrase := range phrases {
		switch word := phrase.Word.Text; {
		case phrase.Optional != nil:
			if p.begins(phrase.Optional, phrases[i+1:]) {
				p.follow(c, phrase.Optional, settings)
			}
		case word[0] == '&':
			settings[word] = p.setting(c.Field(word))
		default:
			p.expect(word)
		}
	}
}

// begins reports whether an optional group comes next. It looks at all of the
// group's leading words, since classes in use have groups that share the first.
func (p *parser) begins(group, after []Phrase) bool {
	for i, phrase := range group {
		switch {
		case phrase.Optional != nil && i == 0:
			return p.begins(phrase.Optional, nil) || len(group) > 1 && p.begins(group[1:], after)
		case phrase.Optional != nil:
			return true
		case phrase.Word.Text[0] == '&':
			return i > 0 || !p.done() && (len(after) == 0 || !p.sees(after[0].Word.Text))
		case !p.peek(i).is(phrase.Word.Text):
			return false
		}
	}
	return true
}
