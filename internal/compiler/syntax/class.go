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

// classField parses one field of a class. Its name and what follows tell its sort:
//
//	&Type                  a type
//	&value Governor        a value or an object
//	&Set Governor          a set of either
//	&value &Type           a value whose type is given by another field
func (p *parser) classField() *ClassField {
	f := &ClassField{Name: p.name(fieldName, "a field, as in &id")}
	switch {
	case p.peek(0).kind == fieldName:
		p.separated(".", func() { f.TypeField = append(f.TypeField, p.name(fieldName, "a field")) })
	case !f.Name.Upper() || !p.seesOneOf(",", "}", "OPTIONAL", "DEFAULT"):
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

// setting parses what an object, or a DEFAULT, gives for the field f.
func (p *parser) setting(f *ClassField) *Setting {
	if f.IsType() {
		return &Setting{Type: p.typ()}
	}
	return &Setting{Value: p.value()}
}

// phrases parses WITH SYNTAX, or an optional group in it, up to and including the
// closing bracket (X.681 10.5). There must be at least one phrase.
func (p *parser) phrases(c *Class, closing string) (list []Phrase) {
	p.enter()
	defer p.leave()

	for list == nil || !p.sees(closing) {
		t := p.peek(0)
		switch {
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
	p.expect(closing)
	return list
}

// object parses an object's settings, in its class's syntax (X.681 11.4).
func (p *parser) object(c *Class) map[string]*Setting {
	settings := map[string]*Setting{}
	switch {
	case c.Syntax != nil:
		p.definedSyntax(c, c.Syntax, settings)
	case !p.done():
		p.defaultSyntax(c, settings)
	}
	return settings
}

// defaultSyntax parses "&field setting, &field setting", for a class without WITH SYNTAX.
func (p *parser) defaultSyntax(c *Class, settings map[string]*Setting) {
	p.separated(",", func() {
		f := c.Field(p.peek(0).text)
		if f == nil || settings[f.Name.Text] != nil {
			p.expected("a field of the class that is not yet set")
		}
		p.skip(1)
		settings[f.Name.Text] = p.setting(f)
	})
}

// definedSyntax parses settings by following the phrases of a class's WITH SYNTAX.
func (p *parser) definedSyntax(c *Class, phrases []Phrase, settings map[string]*Setting) {
	for i, phrase := range phrases {
		word := phrase.Word.Text
		switch {
		case phrase.Optional != nil:
			if p.seesGroup(phrase.Optional, phrases[i+1:]) {
				p.definedSyntax(c, phrase.Optional, settings)
			}
		case word[0] == '&':
			settings[word] = p.setting(c.Field(word))
		default:
			p.expect(word)
		}
	}
}

// seesGroup reports whether an optional group comes next, given the phrases after it
// in the class's syntax. It compares all of the group's leading words, since published
// classes have groups that share the first.
func (p *parser) seesGroup(group, after []Phrase) bool {
	for i, phrase := range group {
		switch {
		case phrase.Optional != nil && i == 0:
			return p.seesGroup(phrase.Optional, nil) || len(group) > 1 && p.seesGroup(group[1:], after)
		case phrase.Optional != nil:
			return true
		case phrase.Word.Text[0] == '&':
			// A group that begins with a setting is there, unless the word after the group is next.
			return i > 0 || !p.done() && (len(after) == 0 || !p.sees(after[0].Word.Text))
		case !p.peek(i).is(phrase.Word.Text):
			return false
		}
	}
	return true
}
