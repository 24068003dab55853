package check

import (
	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/spelling"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// encodedNull is NULL in an ANY, which is held as its encoding. Such defaults
// are common in PKI, where the rule is always BER.
const encodedNull = "\x05\x00"

// value resolves notation as a value of t. It returns nil after an error. The result is
// a new Value, but it may share its items with a named value.
//
// It does not test the constraints of t, which may not be resolved yet; see checkValueAtEnd.
func (c *checker) value(s scope, t *schema.Type, node *syntax.Value) *schema.Value {
	if t.Kind == schema.Invalid {
		c.suppressedErrors++
		return nil
	}
	entered := c.enter(node.Pos)
	if !entered {
		return nil
	}
	defer c.leave()

	if node.Form == syntax.Named {
		return c.namedValue(s, t, node.Ref)
	}
	v := &schema.Value{Type: t}
	failures := c.failures()
	ok := c.fillValue(s, v, node)
	if ok {
		return v
	}
	if c.failures() == failures {
		c.errs.Addf(node.Pos, "this is not a value of %v", t.Kind)
	}
	return nil
}

// fillValue fills in v, which has only its type, from a value that is written out.
//
// It and the functions that it calls report whether they succeeded. They add an error only
// if they have a precise one. Otherwise [checker.value] adds "this is not a value of".
func (c *checker) fillValue(s scope, v *schema.Value, node *syntax.Value) bool {
	switch v.Type.Kind {
	case schema.Boolean:
		return booleanValue(v, node)
	case schema.Null:
		return node.Form == syntax.Keyword && node.Text == "NULL"
	case schema.Integer:
		return c.integerValue(v, node)
	case schema.Real:
		return c.realValue(s, v, node)
	case schema.BitString, schema.OctetString:
		return c.stringValue(v, node)
	case schema.Text:
		return c.textValue(s, v, node)
	case schema.OID, schema.RelativeOID:
		return c.oidValue(s, v, node)
	case schema.Sequence, schema.Set:
		return c.recordValue(s, v, node)
	case schema.SequenceOf, schema.SetOf:
		return c.listValue(s, v, node)
	case schema.Choice:
		return c.choiceValue(s, v, node)
	case schema.Open:
		return c.openValue(s, v, node)
	}
	return false // a value of an ENUMERATED is always a name
}

// choiceValue resolves "alternative : value".
func (c *checker) choiceValue(s scope, v *schema.Value, node *syntax.Value) bool {
	if node.Form != syntax.Chosen {
		return false
	}
	hasMembers := c.ensureMembers(v.Type)
	if !hasMembers {
		return false
	}
	f := c.field(v.Type.Body, syntax.Name{Pos: node.Pos, Text: node.Text})
	if f == nil {
		return false
	}
	v.SetN(int64(f.Index))
	return c.addItem(s, v, f.Type, node.Inner)
}

// openValue resolves "Type : value".
func (c *checker) openValue(s scope, v *schema.Value, node *syntax.Value) (ok bool) {
	switch node.Form {
	case syntax.Typed:
		ok = c.addItem(s, v, c.typ(s, node.Type), node.Inner)
	case syntax.Keyword: // a bare NULL, as the modules of 1988 write it
		ok = c.addItem(s, v, c.newType(schema.Null), node)
	}
	if ok && v.Type.Table == nil && v.Items()[0].Type.Kind == schema.Null {
		*v = schema.DataValue(v.Type, encodedNull, 0)
	}
	return ok
}

// addItem resolves a value of t, and appends it to the items of v.
func (c *checker) addItem(s scope, v *schema.Value, t *schema.Type, node *syntax.Value) bool {
	item := c.value(s, t, node)
	if item != nil {
		v.AppendItem(*item)
	}
	return item != nil
}

// namedValue resolves a name as a value of t. The type's own items come before definitions.
func (c *checker) namedValue(s scope, t *schema.Type, ref *syntax.Ref) *schema.Value {
	name := ref.Name
	if ref.Module == "" && ref.Args == nil && ref.Fields == nil {
		v, items := itemValue(t, name.Text)
		if v != nil {
			return v
		}
		if items != nil && !c.defines(s, name.Text) {
			hint := spelling.Suggest(name.Text, items)
			if hint == "" {
				hint = c.hint(name.Text, s.module, nil)
			}
			c.errs.Addf(name.Pos, "%s is neither an item of the type nor a defined value%s", name.Text, hint)
			return nil
		}
	}

	v := resolveAs[*schema.Value](c, s, ref)
	if v == nil {
		return nil
	}
	converted, ok := c.convert(v, t)
	if !ok {
		c.errs.Addf(name.Pos, "%s is a value of another type (%v), where one of this %v is needed", name.Text, v.Type.Kind, t.Kind)
		return nil
	}
	return &converted
}

// itemValue returns the enumeration item or named number of that name, or else the names that there are.
func itemValue(t *schema.Type, name string) (v *schema.Value, names []string) {
	switch t.Kind {
	case schema.Enumerated:
		if number, ok := t.Enum.Lookup(name); ok {
			return new(schema.NumberValue(t, number)), nil
		}
		return nil, t.Enum.Names()
	case schema.Integer:
		for _, n := range t.Named {
			if n.Name == name {
				return new(schema.DataValue(t, n.Value.Data(), n.Value.N())), nil
			}
			names = append(names, n.Name)
		}
	}
	return nil, names
}

// convert maps a value to another type of the same shape (X.680 Annex C), and reports whether
// it could. A named value needs that wherever it is used, since a tag or a constraint
// already makes another type.
func (c *checker) convert(v *schema.Value, to *schema.Type) (schema.Value, bool) {
	from := v.Type
	retyped := *v
	retyped.Type = to

	switch {
	case from == to, from.Kind == schema.Open && to.Kind == schema.Open:
		return retyped, true
	case from.Kind == schema.Null && to.Kind == schema.Open && to.Table == nil:
		return schema.DataValue(to, encodedNull, 0), true
	case to.Kind == schema.Open:
		return schema.ItemsValue(to, []schema.Value{*v}, 0), true
	case from.Kind == schema.Integer && to.Kind == schema.Real:
		f, _ := v.Int().Big().Float64()
		converted := schema.Value{Type: to}
		converted.SetFloat(f)
		return converted, true
	case from.Kind != to.Kind:
		return retyped, false
	case to.Kind == schema.Enumerated: // by name, since the numbers may differ
		number, found := to.Enum.Lookup(from.Enum.Name(v.N()))
		return schema.NumberValue(to, number), found
	}

	ok := c.ensureMembers(to)
	if !ok || len(from.Fields) != len(to.Fields) {
		return retyped, false
	}
	ok = c.convertItems(&retyped)
	return retyped, ok
}

// convertItems replaces the items of v, which has just been given a new type, with
// converted copies. Members are matched by position.
func (c *checker) convertItems(v *schema.Value) (ok bool) {
	t := v.Type
	originals := v.Items()
	v.SetItems(make([]schema.Value, len(originals)))
	for i := range originals {
		if !originals[i].Present() {
			continue
		}
		itemType := t.Elem
		switch {
		case t.Kind == schema.Choice:
			itemType = t.Fields[v.N()].Type
		case t.Kind.IsRecord():
			itemType = t.Fields[i].Type
		}
		v.Items()[i], ok = c.convert(&originals[i], itemType)
		if !ok {
			return false
		}
	}
	return true
}

// entries parses a value in braces. It reports false, without an error, for any other notation.
func (c *checker) entries(node *syntax.Value) ([]syntax.Entry, bool) {
	if node.Form != syntax.Braced {
		return nil, false
	}
	return node.Braces.Entries(c.errs)
}

// recordValue resolves { name value, name value }. The members may come in any order.
func (c *checker) recordValue(s scope, v *schema.Value, node *syntax.Value) bool {
	hasMembers := c.ensureMembers(v.Type)
	if !hasMembers {
		return false
	}
	entries, ok := c.entries(node)
	if !ok {
		return false
	}
	v.SetItems(make([]schema.Value, len(v.Type.Fields)))
	if c.isAssociatedValue(v.Type, entries) {
		return c.externalValue(s, v, node)
	}

	for _, entry := range entries {
		if len(entry) != 2 || entry[0].Form != syntax.Named {
			c.errs.Addf(entry[0].Pos, "expected a member's name and its value")
			return false
		}
		isSet := c.setMember(s, v, entry[0].Ref.Name, entry[1])
		ok = ok && isSet // go on, to report the errors of the other members too
	}
	if !ok {
		return false
	}

	for _, f := range v.Type.Fields {
		if !f.Optional && !f.Addition && v.Member(f) == nil {
			c.errs.Addf(node.Pos, "this value lacks the member %s", f.Name)
			return false
		}
	}
	return true
}

// setMember resolves node as the named member of the record v.
func (c *checker) setMember(s scope, v *schema.Value, name syntax.Name, node *syntax.Value) bool {
	f := c.field(v.Type.Body, name)
	if f == nil {
		return false
	}
	member := c.value(s, f.Type, node)
	if member == nil {
		return false
	}
	v.Items()[f.Index] = *member
	return true
}

// listValue resolves { value, value }. Each element may have its name before it.
func (c *checker) listValue(s scope, v *schema.Value, node *syntax.Value) bool {
	hasMembers := c.ensureMembers(v.Type)
	if !hasMembers {
		return false
	}
	entries, ok := c.entries(node)
	for _, entry := range entries {
		if len(entry) > 2 {
			ok = false
			continue
		}
		added := c.addItem(s, v, v.Type.Elem, entry[len(entry)-1])
		ok = ok && added
	}
	return ok
}

// smallInteger resolves a number that the compiler itself has to hold, such as that of a tag.
// The error for one that is not from least to most begins with what.
func (c *checker) smallInteger(s scope, node *syntax.Value, what string, least, most int64) (int64, bool) {
	v := c.value(s, c.integer, node)
	if v == nil {
		return 0, false
	}
	n, ok := v.Int().Int64()
	if !ok || n < least || n > most {
		c.errs.Addf(node.Pos, "%s must be from %d to %d, not %v", what, least, most, v.Int())
		return 0, false
	}
	return n, true
}

// checkValueAtEnd tests v against the constraints of its type, once those are all resolved.
// It passes a violation to report, by which the caller chooses the severity.
func (c *checker) checkValueAtEnd(pos syntax.Pos, v *schema.Value, report func(syntax.Pos, string, ...any)) {
	c.atEnd(func() {
		violated := constraintViolation(v)
		if violated != "" {
			report(pos, "this value is outside its type's constraint, %s", violated)
		}
	})
}

// constraintViolation returns the text of a constraint that v or a part of it does not
// meet, or nothing.
//
// It also gives named bits their final length. A value such as {a, b} has no length of
// its own, and takes the shortest that the size constraint allows.
func constraintViolation(v *schema.Value) string {
	t := v.Type
	if t.HasNamedBits() && t.NonExtensibleSize.Min <= maxNamedBit {
		v.SetBits(fitNamedBits(v.Bits(), t.NonExtensibleSize.Min))
	}

	switch {
	case t.Kind == schema.Integer && !t.NonExtensibleRange.Holds(v.Int()):
		return t.NonExtensibleRange.String()
	case t.Kind.HasSize() && !t.NonExtensibleSize.Holds(v.Size()):
		return t.NonExtensibleSize.String()
	case t.Alphabet != nil && !(&schema.Constraint{Op: schema.From, Alphabet: t.Alphabet}).Allows(v):
		return "the permitted alphabet"
	}
	for _, check := range t.Checks {
		if !check.Allows(v) {
			return check.Source
		}
	}

	for i := range v.Items() {
		if item := &v.Items()[i]; item.Present() {
			violated := constraintViolation(item)
			if violated != "" {
				return violated
			}
		}
	}
	return ""
}

// fitNamedBits drops the trailing zeros of s, and then adds zeros until it has minLen bits.
func fitNamedBits(s asn1.BitString, minLen int) (fitted asn1.BitString) {
	for i := range max(s.Len, minLen) {
		if s.At(i) || i < minLen {
			fitted.Set(i, s.At(i))
		}
	}
	return fitted
}
