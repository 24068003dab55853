package interpret

import (
	"slices"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A table holds the nodes of the types that an open type may have.
type table struct {
	rows []node // one for each row of the schema's table; the zero node for a row without a type

	// Nearly every table has a single key, which is a small INTEGER such as an IE's id.
	// Such a table is "dense", and is indexed by the key instead of searched.
	rowByKey []*node      // the node for each key, or nil
	keyOwner *schema.Body // the record that has the key as a member
	keyIndex int          // the index of that member
}

// maxDenseKey bounds the memory of rowByKey. Larger keys are searched for.
const maxDenseKey = 1 << 12

// compileTable returns the table of the open type t. It is empty if no key selects t's type.
func compileTable(t *schema.Type, v variant) table {
	if !t.IsSelected() {
		return table{}
	}
	compiled := table{rows: make([]node, len(t.Table.Rows))}
	for i, row := range t.Table.Rows {
		if row.Type != nil {
			compiled.rows[i] = compileNode(row.Type, nil, v)
		}
	}
	if !hasDenseKeys(t.Table) {
		return compiled
	}
	key := t.Table.Keys[0]
	compiled.keyOwner = key.Owner
	compiled.keyIndex = key.Path[0].Index
	compiled.rowByKey = make([]*node, slices.Max(t.Table.Numbers)+1)
	// Go backwards, so that the first row wins if two have the same key.
	for i, number := range slices.Backward(t.Table.Numbers) {
		compiled.rowByKey[number] = nil
		if compiled.rows[i].t != nil {
			compiled.rowByKey[number] = &compiled.rows[i]
		}
	}
	return compiled
}

// hasDenseKeyIn reports whether the open type t has a dense table whose key is a member of record.
func hasDenseKeyIn(t, record *schema.Type) bool {
	return t.IsSelected() && hasDenseKeys(t.Table) && t.Table.Keys[0].Owner == record.Body
}

// hasDenseKeys reports whether t has one key, and each row's value for it can index a short slice.
func hasDenseKeys(t *schema.Table) bool {
	key := t.Keys[0]
	if len(t.Keys) > 1 || len(key.Path) != 1 || !key.Owner.Kind.IsRecord() || key.Path[0].Type.Kind != schema.Integer {
		return false
	}
	for _, row := range t.Rows {
		if number := &row.Keys[0]; number.Data() != "" || number.N() < 0 || number.N() >= maxDenseKey {
			return false
		}
	}
	return len(t.Rows) > 0
}

// rowIn returns the node that the key selects, or nil. The table must be dense, and
// items must be the members of the record that has the key.
func (t *table) rowIn(items []schema.Value) *node {
	number, ok := items[t.keyIndex].SmallInt()
	if ok && uint64(number) < uint64(len(t.rowByKey)) {
		return t.rowByKey[number]
	}
	return nil
}

// owners is the stack of the records and CHOICEs around the current value, outermost
// first. An open type looks there for the key that selects its type.
type owners []*schema.Value

func (o *owners) push(v *schema.Value) { *o = append(*o, v) }
func (o *owners) pop()                 { *o = (*o)[:len(*o)-1] }

// cleared returns the stack empty, for use with another message. It clears the
// whole array, so that no stale pointer keeps this message alive.
func (o owners) cleared() owners {
	clear(o[:cap(o)])
	return o[:0]
}

// selectedNode returns the node of the type that the keys select for the open type n, or nil if they select none.
func (o owners) selectedNode(n *node) *node {
	table := &n.body.compiled().table
	if last := len(o) - 1; last >= 0 && o[last].Type.Body == table.keyOwner {
		return table.rowIn(o[last].Items())
	}

	// The table is not dense, or its key is further out.
	if !n.t.IsSelected() {
		return nil
	}
	i := o.rowIndex(n.t.Table)
	if i < 0 || table.rows[i].t == nil {
		return nil
	}
	return &table.rows[i]
}

// key returns the value of a key, or nil if it is absent. The key's path starts
// at the innermost owner that has the right type.
func (o owners) key(key schema.Key) *schema.Value {
	var v *schema.Value
	for _, owner := range slices.Backward(o) {
		if owner.Type.Body == key.Owner {
			v = owner
			break
		}
	}
	for _, f := range key.Path {
		v = v.Member(f)
	}
	return v
}

// rowIndex returns the index of the row that the table's keys select, or -1.
func (o owners) rowIndex(table *schema.Table) int {
	keys := make([]*schema.Value, 0, 2)
	for _, key := range table.Keys {
		v := o.key(key)
		if v == nil {
			return -1
		}
		keys = append(keys, v)
	}

	// Numbers works like a hash of each row's first key. It spares most rows the full comparison.
	number := keys[0].Number()
rows:
	for i, n := range table.Numbers {
		if n != number {
			continue
		}
		for k, key := range keys {
			if !key.Equal(&table.Rows[i].Keys[k]) {
				continue rows
			}
		}
		return i
	}
	return -1
}

// row returns the row of t's table that its keys select, or nil.
func (o owners) row(t *schema.Type) *schema.Row {
	if i := o.rowIndex(t.Table); i >= 0 {
		return &t.Table.Rows[i]
	}
	return nil
}

// selectedType returns the type that the keys select for the open type t, or nil.
func (o owners) selectedType(t *schema.Type) *schema.Type {
	if t.IsSelected() {
		if row := o.row(t); row != nil {
			return row.Type
		}
	}
	return nil
}
