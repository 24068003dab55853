package check

import (
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// isTable reports whether a constraint on a class's field is ({Set}) or ({Set}{@key}).
func isTable(set *syntax.Set) bool {
	return set.Root != nil && set.Root.Form == syntax.Single && set.Root.Value.Form == syntax.Braced
}

// table puts the table constraint e on t, which is the type cl.&field (X.682 10).
//
// The table exists at once, so that the types derived from t can point to it. A task
// fills it in, because a key may name a member that has no type yet, and an object may
// name the very type that t is a member of.
func (c *checker) table(s scope, t *schema.Type, cl *class, fields []syntax.Name, e *syntax.Element) {
	t.Table = new(schema.Table)
	c.postpone(e.Pos, func() {
		// In cl.&objects.&field, the rows are not the set's objects, but those in their &objects.
		set := c.objectSet(s, cl, e.Value)
		for _, name := range fields[:len(fields)-1] {
			inner, ok := c.fieldOfSet(set, name).(*objectSet)
			if !ok {
				return
			}
			set = inner
		}
		t.Table.SetName = set.name

		for _, node := range e.Keys {
			key, ok := c.key(s, t, node)
			if !ok {
				t.Table.Keys = nil
				return
			}
			t.Table.Keys = append(t.Table.Keys, key)
		}

		index := rowIndex{}
		for _, o := range set.objects {
			c.addRow(t, index, o, e.Pos)
		}
	})
}

// A rowIndex lists the rows of a table by the digest of their keys, so that a new row
// need not be compared with all of them.
type rowIndex map[keyDigest][]int

// A keyDigest is the same for equal keys, and differs for most others.
type keyDigest struct {
	number int64
	data   string
}

func digest(keys []schema.Value) keyDigest {
	// Values with named bits are equal whatever their trailing zeros.
	return keyDigest{keys[0].Number(), strings.TrimRight(keys[0].Data(), "\x00")}
}

// addRow adds an object to the table of t, whose constraint is at pos.
func (c *checker) addRow(t *schema.Type, index rowIndex, o *object, pos syntax.Pos) {
	table := t.Table
	row, hasKeys := c.newRow(t, o)
	if !hasKeys {
		return
	}
	if table.Keys == nil {
		table.Rows = append(table.Rows, row)
		return
	}

	d := digest(row.Keys)
	for _, i := range index[d] {
		if slices.EqualFunc(row.Keys, table.Rows[i].Keys, func(a, b schema.Value) bool { return a.Equal(&b) }) {
			c.mergeRow(t, &table.Rows[i], row, o, pos)
			return
		}
	}
	index[d] = append(index[d], len(table.Rows))
	table.Rows = append(table.Rows, row)
	table.Numbers = append(table.Numbers, row.Keys[0].Number())
}

// newRow returns what the table of t needs of an object. It reports false if the object
// leaves a key unset, so that nothing can select it.
func (c *checker) newRow(t *schema.Type, o *object) (row schema.Row, hasKeys bool) {
	row.Object = c.export(o)
	for _, key := range t.Table.Keys {
		v := row.Object.Values[key.Column()]
		if v == nil {
			return row, false
		}
		row.Keys = append(row.Keys, *v)
	}

	row.Value = row.Object.Values[t.Column]
	if f := o.class.Field(t.Column); f != nil && t.Kind == schema.Open {
		column := t.Column
		if f.TypeField != nil { // a value whose type another column gives
			column = f.TypeField[0].Text
		}
		row.Type, _ = c.get(o.settings[column]).(*schema.Type)
	}
	return row, true
}

// mergeRow handles the row of an object o whose keys an earlier row has too. That matters
// only if the two give different types, for then a decoder could not choose.
func (c *checker) mergeRow(t *schema.Type, earlier *schema.Row, row schema.Row, o *object, pos syntax.Pos) {
	key := o.class.Field(t.Table.Keys[0].Column())
	switch {
	case earlier.Type == nil && row.Type != nil:
		*earlier = row
	case row.Type == nil || row.Type.Origin == earlier.Type.Origin || row.Type.Origin.Source == earlier.Type.Origin.Source:
		// Published sets do list an object twice, and no harm comes of it.
	case key != nil && key.Unique:
		c.errs.Addf(o.pos, "another object of the set has the same %s, which is UNIQUE", key.Name.Text)
	default:
		t.Unsupported = &syntax.Error{Pos: pos, Message: "two objects of this set have the same key and different types"}
	}
}

// export returns the schema's form of an object, which has only its values.
func (c *checker) export(o *object) *schema.Object {
	if o.exported == nil {
		o.exported = &schema.Object{Name: o.name, Values: map[string]*schema.Value{}, Refs: o.refs}
	}

	// This runs again for each table, so that each comes to depend on all the values. Even
	// those outside its column matter: the code generator reads &presence, for example.
	for _, f := range o.class.Fields {
		if f.IsType() {
			continue // only the table of that column depends on it
		}
		v, isValue := c.get(o.settings[f.Name.Text]).(*schema.Value)
		if isValue {
			o.exported.Values[f.Name.Text] = v
		}
	}
	return o.exported
}

// key resolves @a.b in the table constraint on t.
func (c *checker) key(s scope, t *schema.Type, node syntax.Key) (key schema.Key, ok bool) {
	level := keyLevel(s, node)
	if level < 0 {
		c.errs.Addf(node.Pos, "@ must name a member of a type that holds this one")
		return key, false
	}

	key.Owner = s.enclosing[level]
	body := key.Owner
	for _, name := range node.Path {
		hasMembers := c.ensureMembers(body.Origin)
		if !hasMembers {
			return key, false
		}
		f := c.field(body, name)
		if f == nil {
			return key, false
		}
		key.Path = append(key.Path, f)
		body = f.Type.Body

		// While the path goes down through types that also hold t, the owner moves down with it.
		// A decoder can then find the key in the nearest value that holds both.
		if level+1 < len(s.enclosing) && len(key.Path) == 1 && body == s.enclosing[level+1] {
			level++
			key.Owner = body
			key.Path = nil
		}
	}

	if key.Path == nil || key.Column() == "" {
		if body.Kind != schema.Invalid {
			c.errs.Addf(node.Pos, "@ must name a member whose type is a field of the class")
		}
		return key, false
	}
	if t.Kind == schema.Open {
		c.atEnd(func() { checkKeyComesFirst(t, key, node.Pos) })
	}
	return key, true
}

// keyLevel returns the index in s.enclosing of the type at which a key's path begins.
// It is negative if there is none.
//
// By X.682 10.10, @a starts at the outermost type. @.a starts at the innermost SEQUENCE
// or SET, and each further dot goes one level out. Published modules also count a CHOICE
// as a level, and write @a for a member of the innermost type. So those readings are
// tried too, if the standard's finds no such member.
func keyLevel(s scope, node syntax.Key) int {
	innermost := len(s.enclosing) - 1
	innermostRecord := innermost
	for innermostRecord > 0 && s.enclosing[innermostRecord].Kind == schema.Choice {
		innermostRecord--
	}

	readings := []int{innermostRecord + 1 - node.Dots, innermost + 1 - node.Dots}
	if node.Dots == 0 {
		outermost := min(0, innermost) // negative if no type encloses the key
		readings = []int{outermost, innermost, innermostRecord}
	}
	for _, level := range readings {
		if level >= 0 && s.enclosing[level].Field(node.Path[0].Text) != nil {
			return level
		}
	}
	return max(readings[0], readings[1]) // any level that exists, so that the caller reports the missing member
}

// checkKeyComesFirst marks the open type t as unsupported if a decoder would meet it before
// its key. That is legal ASN.1, but our decoders read in one pass.
func checkKeyComesFirst(t *schema.Type, key schema.Key, pos syntax.Pos) {
	perOrder := slices.Clone(key.Owner.Root)
	for _, a := range key.Owner.Additions {
		perOrder = append(perOrder, a.Fields...)
	}

	keyField := key.Path[0]
	keyIndex := slices.Index(perOrder, keyField)
	seen := map[*schema.Type]bool{}
	for i, f := range perOrder {
		precedesKey := i <= keyIndex || f.Index < keyField.Index // in PER's order, or as written
		if precedesKey && holdsInline(f.Type, t, seen) {
			t.Unsupported = &syntax.Error{Pos: pos, Message: "a key that comes after the open type that it selects is not supported"}
		}
	}
}

// holdsInline reports whether outer is the type inner, or holds it with no named type between them.
//
// It skips the types in seen. Even types without names can form a cycle, if an object
// has a type that is constrained by the object's own set.
func holdsInline(outer, inner *schema.Type, seen map[*schema.Type]bool) bool {
	if outer.Body == inner.Body {
		return true
	}
	if outer.Definition() != nil || seen[outer] {
		return false
	}
	seen[outer] = true
	for part := range outer.Parts() {
		if holdsInline(part, inner, seen) {
			return true
		}
	}
	return false
}
