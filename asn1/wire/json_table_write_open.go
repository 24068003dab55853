package wire

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// open writes the value of an open type. It refuses one whose Go type is not the one that the keys select.
func (w *tableWriter) open(b []byte, n *jsonNode, p unsafe.Pointer) []byte {
	if raw := n.open.raw.find(p); raw != nil {
		return w.delegate(b, func() { w.Raw(*(*asn1.Raw)(raw)) })
	}
	if !w.hasKeys(n.open) {
		// The walk started inside the value that has the keys, so there is nothing to check against.
		if f, value := n.held(p); f != nil {
			return w.value(b, f.node, value)
		}
	} else if row := w.row(n.open); row >= 0 && n.fields[row].node != nil {
		f := &n.fields[row]
		if value := f.find(p); value != nil {
			return w.value(b, f.node, value)
		}
	}
	w.Refuse("a value of the type that the key selects", "another type, or nil")
	return b
}

// hasKeys reports whether the walk is inside all the values that have the keys of an open type.
func (w *tableWriter) hasKeys(o *jsonOpen) bool {
	for _, line := range o.owners {
		if !slices.ContainsFunc(w.owners, func(owner keyOwner) bool { return owner.node.line == line }) {
			return false
		}
	}
	return true
}

// row returns the row that the keys of an open type select, or -1.
func (w *tableWriter) row(o *jsonOpen) int {
	if o.findRowInOne != nil {
		return o.findRowInOne(w.owner(o.owners[0]).value)
	}
	var values []reflect.Value
	for _, line := range o.owners {
		owner := w.owner(line)
		values = append(values, reflect.NewAt(owner.node.goType, owner.value).Elem())
	}
	return int(callGenerated(o.findRow, values...).Int())
}

// owner returns the innermost enclosing value of a type.
func (w *tableWriter) owner(line *jsonType) keyOwner {
	i := len(w.owners) - 1
	for w.owners[i].node.line != line {
		i--
	}
	return w.owners[i]
}

// slots returns the slots of the container n that are set in the struct at p.
func (table *JSONTable) slots(n *jsonNode, p unsafe.Pointer) (has IEMask) {
	if !n.prepared.Load() {
		table.prepare(n)
	}
	for slot := range n.fields {
		if n.fields[slot].find(p) != nil {
			has.set(slot)
		}
	}
	return has
}

// hasIEs reports whether the container n is present in the struct at p.
func (table *JSONTable) hasIEs(n *jsonNode, p unsafe.Pointer) bool {
	return table.slots(n, p) != IEMask{} || n.unknownIn(p).HasIEs()
}

// ies writes a container of IEs: an array, or one object for a single IE.
func (w *tableWriter) ies(b []byte, n *jsonNode, p unsafe.Pointer) []byte {
	set := n.ies.set
	ies := IEWriter{Has: w.table.slots(n, p)}
	missing := ies.Start(set, n.unknownIn(p))
	if missing != "" && !w.isLenient {
		// JSON that is read back counts as received. If it could lack the IE, so could every encoding of it.
		w.invalid(missingIE(missing))
		return b
	}
	if n.ies.single {
		if ies.Count != 1 {
			w.Refuse("exactly one IE", "none, or several")
			return b
		}
		ies.Next(set)
		return w.ie(b, n, p, &ies)
	}

	start := len(b)
	w.depth++
	for i := range ies.Count {
		ies.Next(set)
		b = append(b, ',')
		b = w.ie(b, n, p, &ies)
		if w.err != nil {
			w.failedIn(indexStep(i))
			return b
		}
	}
	w.depth--
	return enclose(b, start, '[', ']')
}

// ie writes the current element of the container n, whose struct is at p.
func (w *tableWriter) ie(b []byte, n *jsonNode, p unsafe.Pointer, ies *IEWriter) []byte {
	c := n.ies
	if ies.Slot >= 0 && ies.Criticality == c.set.IEs[ies.Slot].Criticality {
		b = append(b, n.fields[ies.Slot].prefix...)
	} else {
		b = append(b, '{')
		b = appendKey(b, c.id)
		b = appendDecimal(b, ies.ID)
		b = append(b, ',')
		b = appendKey(b, c.criticality)
		b = w.enum(b, ies.Criticality, c.set.Criticality)
		if w.failedIn(c.criticality) {
			return b
		}
		b = append(b, ',')
		b = appendKey(b, c.value)
	}

	if ies.Slot < 0 {
		b = w.delegate(b, func() { w.Raw(ies.Raw) })
		return append(b, '}')
	}
	if ies.Repeat != nil {
		p = reflect.ValueOf(ies.Repeat).UnsafePointer()
	}
	f := &n.fields[ies.Slot]
	value := f.find(p)
	w.depth++
	if value == nil {
		w.Refuse("the value of a repeated IE", "none, as after a failure in decoding it")
	} else {
		b = w.value(b, f.node, value)
	}
	w.depth--
	w.failedIn(c.value)
	return append(b, '}')
}
