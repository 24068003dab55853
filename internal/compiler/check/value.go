package check

import (
	"math/big"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/spelling"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// maxDigits bounds a number, since converting one takes more than linear time.
const maxDigits = 10_000

// encodedNull is NULL in an ANY, which is held as its encoding. Such defaults
// are common in PKI, where the rule is always BER.
const encodedNull = "\x05\x00"

// value resolves notation as a value of t. It returns nil after a fault.
func (c *checker) value(s scope, t *schema.Type, node *syntax.Value) *schema.Value {
	if t.Kind == schema.Invalid || !c.enter(node.Pos) {
		c.suppressedErrors++
		return nil
	}
	defer func() { c.depth-- }()
	if node.Form == syntax.Named {
		return c.namedValue(s, t, node.Ref)
	}
	v := &schema.Value{Type: t}
	faults := c.faults()
	if !c.spelledValue(s, v, node) {
		if c.faults() == faults {
			c.errs.Addf(node.Pos, "this is not a value of %v", t.Kind)
		}
		return nil
	}
	return v
}

func (c *checker) spelledValue(s scope, v *schema.Value, node *syntax.Value) bool {
	switch v.Type.Kind {
	case schema.Boolean:
		if node.Text == "TRUE" {
			v.SetN(1)
		}
		return node.Form == syntax.Keyword && (node.Text == "TRUE" || node.Text == "FALSE")
	case schema.Null:
		return node.Form == syntax.Keyword && node.Text == "NULL"
	case schema.Integer:
		if node.Form != syntax.Number {
			return false
		}
		if len(node.Text) > maxDigits {
			c.errs.Addf(node.Pos, "this number passes the limit of %d digits", maxDigits)
			return false
		}
		n, _ := new(big.Int).SetString(node.Text, 10)
		v.SetInt(asn1.IntFromBig(n))
		return true
	case schema.Real:
		return c.realValue(s, v, node)
	case schema.BitString, schema.OctetString:
		return c.stringValue(v, node)
	case schema.Text:
		return c.textValue(s, v, node)
	case schema.OID, schema.RelativeOID:
		return c.oidValue(s, v, node)
	case schema.Sequence, schema.Set:
		return c.complete(v.Type) && c.recordValue(s, v, node)
	case schema.SequenceOf, schema.SetOf:
		return c.complete(v.Type) && c.listValue(s, v, node)
	case schema.Choice:
		if node.Form != syntax.Chosen || !c.complete(v.Type) {
			return false
		}
		f := c.field(v.Type.Body, syntax.Name{Pos: node.Pos, Text: node.Text})
		if f != nil {
			v.SetN(int64(f.Index))
		}
		return f != nil && c.addItem(s, v, f.Type, node.Inner)
	case schema.Open:
		return c.openValue(s, v, node)
	}
	return false
}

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

func (c *checker) addItem(s scope, v *schema.Value, t *schema.Type, node *syntax.Value) bool {
	item := c.value(s, t, node)
	if item != nil {
		v.AppendItem(*item)
	}
	return item != nil
}

func (c *checker) namedValue(s scope, t *schema.Type, ref *syntax.Ref) *schema.Value {
	name := ref.Name
	if ref.Module == "" && ref.Args == nil && ref.Fields == nil {
		v, items := itemValue(t, name.Text)
		if v != nil {
			return v
		}
		if hint := ""; !c.defines(s, name.Text) && items != nil {
			hint = spelling.Suggest(name.Text, items)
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

// convert maps a value to another type of the same shape (X.680 Annex C).
func (c *checker) convert(v *schema.Value, t *schema.Type) (w schema.Value, ok bool) {
	from := v.Type
	w, ok = *v, true
	w.Type = t
	switch {
	case from == t || t.Kind == schema.Open && from.Kind == schema.Open:
		return w, true
	case t.Kind == schema.Open && from.Kind == schema.Null && t.Table == nil:
		w.SetData(encodedNull)
		return w, true
	case t.Kind == schema.Open:
		return schema.ItemsValue(t, []schema.Value{*v}, 0), true
	case t.Kind == schema.Real && from.Kind == schema.Integer:
		f, _ := v.Int().Big().Float64()
		w.SetData("")
		w.SetFloat(f)
		return w, true
	case t.Kind == schema.Enumerated && from.Kind == schema.Enumerated:
		number, found := t.Enum.Lookup(from.Enum.Name(v.N()))
		return schema.NumberValue(t, number), found
	case from.Kind != t.Kind || !c.complete(t) || len(from.Fields) != len(t.Fields):
		return w, false
	}
	w.SetItems(make([]schema.Value, len(v.Items())))
	for i := 0; i < len(v.Items()) && ok; i++ {
		part := t.Elem
		switch {
		case t.Kind == schema.Choice:
			part = t.Fields[v.N()].Type
		case t.Kind.IsRecord():
			part = t.Fields[i].Type
		}
		if v.Items()[i].Present() {
			w.Items()[i], ok = c.convert(&v.Items()[i], part)
		}
	}
	return w, ok
}

// runs parses a value in braces.
func (c *checker) runs(node *syntax.Value) ([][]*syntax.Value, bool) {
	if node.Form != syntax.Braced {
		return nil, false
	}
	return node.Braces.Runs(c.errs)
}

func (c *checker) recordValue(s scope, v *schema.Value, node *syntax.Value) bool {
	runs, ok := c.runs(node)
	v.SetItems(make([]schema.Value, len(v.Type.Fields)))
	if ok && c.isAssociatedValue(v.Type, runs) {
		return c.externalValue(s, v, node)
	}
	for _, run := range runs {
		if len(run) != 2 || run[0].Form != syntax.Named {
			c.errs.Addf(run[0].Pos, "expected a member's name and its value")
			return false
		}
		var member *schema.Value
		f := c.field(v.Type.Body, run[0].Ref.Name)
		if f != nil {
			member = c.value(s, f.Type, run[1])
		}
		ok = ok && member != nil
		if member != nil {
			v.Items()[f.Index] = *member
		}
	}
	for _, f := range v.Type.Fields {
		if ok && !f.Optional && !f.Addition && v.Member(f) == nil {
			c.errs.Addf(node.Pos, "this value lacks the member %s", f.Name)
			return false
		}
	}
	return ok
}

func (c *checker) listValue(s scope, v *schema.Value, node *syntax.Value) bool {
	runs, ok := c.runs(node)
	for _, run := range runs {
		// An element may have its name before it.
		ok = len(run) <= 2 && c.addItem(s, v, v.Type.Elem, run[len(run)-1]) && ok
	}
	return ok
}

// smallInteger resolves a number that the compiler itself has to hold.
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

// checkValueLast holds a value to its type's constraints, once those are known.
func (c *checker) checkValueLast(pos syntax.Pos, v *schema.Value, report func(syntax.Pos, string, ...any)) {
	c.finally(func() {
		violated := constraintViolation(v)
		if violated != "" {
			report(pos, "this value is outside its type's constraint, %s", violated)
		}
	})
}

// constraintViolation returns a constraint that v does not meet, or nothing.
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

// fitNamedBits drops or adds trailing zeros, for the shortest length of at least least.
func fitNamedBits(s asn1.BitString, least int) (fitted asn1.BitString) {
	for i := range max(s.Len, least) {
		if s.At(i) || i < least {
			fitted.Set(i, s.At(i))
		}
	}
	return fitted
}
