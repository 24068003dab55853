package wire

import (
	"bytes"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// Marshal returns the JER of *pointer, whose type has the given line and ASN.1 name.
func (table *JSONTable) Marshal(line int, name string, pointer any) ([]byte, error) {
	d := description{table, table.typeAt(line), name}
	return d.marshal(pointer)
}

func (d *description) marshal(pointer any) ([]byte, error) {
	w := tableWriters.Get().(*tableWriter)
	// The length is not known in advance, and one copy costs less than growing a new slice in steps.
	text, err := w.message(w.scratch[:0], d.table, d.line, d.name, pointer)
	switch {
	case err != nil:
		text = nil
	case cap(text) <= maxJSONScratch:
		w.scratch = text
		text = bytes.Clone(text)
	}
	tableWriters.Put(w)
	return text, err
}

// Append is like Marshal, but appends the JER to b. It may use all of b's
// spare capacity. After a fault it returns b as it was.
func (table *JSONTable) Append(b []byte, line int, name string, pointer any) ([]byte, error) {
	w := tableWriters.Get().(*tableWriter)
	b, err := w.message(b, table, table.typeAt(line), name, pointer)
	tableWriters.Put(w)
	return b, err
}

// maxJSONScratch is the size of the largest buffer that is kept for the next call of Marshal.
const maxJSONScratch = 64 << 10

var tableWriters = sync.Pool{New: func() any { return new(tableWriter) }}

// A tableWriter writes a generated value by its nodes.
//
// Its methods append to b and return it, which keeps the slice in registers.
// After a fault they return at once, and each adds its step to the trail.
type tableWriter struct {
	JERWriter // holds the fault, and writes the rare kinds of value

	table   *JSONTable
	depth   int        // how many objects and arrays are open
	owners  []keyOwner // outermost first
	trail   []string   // the path to the fault, innermost step first
	scratch []byte

	isLenient bool // whether the message was decoded in spite of problems
}

// A keyOwner is an enclosing value that has the key of an open type.
type keyOwner struct {
	node  *jsonNode
	value unsafe.Pointer
}

func (w *tableWriter) message(b []byte, table *JSONTable, line *jsonType, name string, pointer any) ([]byte, error) {
	w.table = table
	w.isLenient = false
	text := b
	if v := reflect.ValueOf(pointer); v.IsNil() {
		w.Refuse("a value", "a nil pointer")
	} else {
		text = w.value(b, table.root(line, v.Type()), v.UnsafePointer())
	}
	if w.err == nil {
		return text, nil
	}
	for _, step := range w.trail[max(0, len(w.trail)-asn1.DefaultMaxDepth):] {
		w.prefix(step)
	}
	w.prefix(name)
	err := w.err
	*w = tableWriter{scratch: w.scratch}
	return b, err
}

// failedIn reports whether there is a fault, and if so adds a member to its path.
func (w *tableWriter) failedIn(name string) bool {
	if w.err == nil {
		return false
	}
	w.trail = append(w.trail, name)
	return true
}

// delegate has one of JERWriter's methods append to b.
func (w *tableWriter) delegate(b []byte, write func()) []byte {
	w.buf = b
	write()
	b, w.buf = w.buf, nil
	return b
}

func (w *tableWriter) value(b []byte, n *jsonNode, p unsafe.Pointer) []byte {
	if n.kind < jsonListNode {
		return w.primitive(b, n, p)
	}
	if !n.prepared.Load() {
		w.table.prepare(n)
	}
	switch {
	case n.kind == jsonIEsNode:
		return w.ies(b, n, p)
	case n.kind == jsonOpenNode:
		return w.open(b, n, p)
	case w.depth > maxRecursion:
		w.invalid(holdsItself)
		return b
	case n.kind == jsonListNode:
		return w.list(b, n, p)
	}
	return w.object(b, n, p)
}

func (w *tableWriter) primitive(b []byte, n *jsonNode, p unsafe.Pointer) []byte {
	switch n.kind {
	case jsonBoolNode:
		return strconv.AppendBool(b, *(*bool)(p))
	case jsonNullNode:
		return append(b, "null"...)
	case jsonIntNode:
		if n.goKind == reflect.Uint64 {
			return strconv.AppendUint(b, *(*uint64)(p), 10)
		}
		return appendDecimal(b, loadInteger(p, n.goKind))
	case jsonBigNode:
		if small, fits := (*asn1.Int)(p).Int64(); fits {
			return appendDecimal(b, small)
		}
		return w.delegate(b, func() { w.Integer(*(*asn1.Int)(p)) })
	case jsonEnumNode:
		return w.enum(b, loadInteger(p, n.goKind), n.enum)
	case jsonRealNode:
		return w.delegate(b, func() { w.Real(*(*float64)(p)) })
	case jsonWordNode:
		return w.delegate(b, func() { w.word(uint64(loadInteger(p, n.goKind)), n.length) })
	case jsonBitsNode:
		return w.bits(b, *(*asn1.BitString)(p), n.length)
	case jsonArrayNode:
		return appendQuotedHex(b, unsafe.Slice((*byte)(p), n.length))
	case jsonHexNode:
		if n.goKind == reflect.String {
			return appendQuotedHex(b, asBytes(*(*string)(p)))
		}
		return appendQuotedHex(b, *(*[]byte)(p))
	}
	return w.delegate(b, func() { w.Text(*(*string)(p)) })
}

// loadInteger returns the Go integer at p. A uint64 keeps its bits.
func loadInteger(p unsafe.Pointer, kind reflect.Kind) int64 {
	switch kind {
	case reflect.Uint8:
		return int64(*(*uint8)(p))
	case reflect.Uint16:
		return int64(*(*uint16)(p))
	case reflect.Uint32:
		return int64(*(*uint32)(p))
	case reflect.Int8:
		return int64(*(*int8)(p))
	case reflect.Int16:
		return int64(*(*int16)(p))
	case reflect.Int32:
		return int64(*(*int32)(p))
	}
	return *(*int64)(p)
}

func (w *tableWriter) enum(b []byte, number int64, e *Enumeration) []byte {
	if e.Numbers == nil && number >= 0 && number < int64(e.Count) {
		return appendQuotedName(b, e.Names()[number])
	}
	if !e.Knows(number) && !e.Extensible && !w.isLenient { // it could not be read back
		w.invalid(e.mismatch(itoa(number)))
		return b
	}
	return w.delegate(b, func() { w.Enum(number, e) })
}

// bits writes a BIT STRING whose type has the one size n, or with -1 a size that varies.
func (w *tableWriter) bits(b []byte, s asn1.BitString, n int) []byte {
	if n >= 0 {
		return w.delegate(b, func() { w.fixedBits(s, n) })
	}
	b = append(b, `{"value":`...)
	b = w.delegate(b, func() { w.fixedBits(s, s.Len) })
	if w.failedIn("value") {
		return b
	}
	b = append(b, `,"length":`...)
	b = appendDecimal(b, int64(s.Len))
	return append(b, '}')
}

// enclose ends an object or an array that begins at b[start]. Each member or
// element was written after a comma, so the first comma becomes the opening bracket.
func enclose(b []byte, start int, opening, closing byte) []byte {
	if len(b) == start {
		return append(b, opening, closing)
	}
	b[start] = opening
	return append(b, closing)
}

func (w *tableWriter) list(b []byte, n *jsonNode, p unsafe.Pointer) []byte {
	list := (*sliceWords)(p)
	start := len(b)
	w.depth++
	for i := range list.length {
		b = append(b, ',')
		b = w.value(b, n.element, unsafe.Add(list.elements, uintptr(i)*n.elementSize))
		if w.err != nil {
			w.failedIn(indexStep(i))
			return b
		}
	}
	w.depth--
	return enclose(b, start, '[', ']')
}

// object writes a record or a CHOICE.
func (w *tableWriter) object(b []byte, n *jsonNode, p unsafe.Pointer) []byte {
	if n.complete != nil {
		p = n.completed(p)
	}
	if n.holdsKey {
		w.owners = append(w.owners, keyOwner{n, p})
	}
	start := len(b)
	if w.depth == 0 {
		w.isLenient = n.unknownIn(p).IsLenient()
	}
	w.depth++
	if n.kind == jsonRecordNode {
		b = w.members(b, n, p)
	} else {
		b = w.alternative(b, n, p)
	}
	w.depth--
	if n.holdsKey {
		last := len(w.owners) - 1
		w.owners[last] = keyOwner{} // a writer in the pool must not keep the value alive
		w.owners = w.owners[:last]
	}
	return enclose(b, start, '{', '}')
}

// completed returns the record at p, or if that lacks a required member, a
// copy with the members set that its open type tells.
func (n *jsonNode) completed(p unsafe.Pointer) unsafe.Pointer {
	for i := range n.fields {
		if f := &n.fields[i]; f.required && f.find(p) == nil {
			copied := reflect.New(n.goType)
			copied.Elem().Set(reflect.NewAt(n.goType, p).Elem())
			n.complete(copied.UnsafePointer())
			return copied.UnsafePointer()
		}
	}
	return p
}

func (w *tableWriter) members(b []byte, n *jsonNode, p unsafe.Pointer) []byte {
	for i := skipAbsent(n.fields, 0, p); i < len(n.fields); i = skipAbsent(n.fields, i+1, p) {
		f := &n.fields[i]
		if !f.isUsual || cap(b)-len(b) < len(f.paddedPrefix) || w.isLenient {
			b = w.member(b, f, p)
		} else {
			// What member does, for one that is known to be present. Copying a fixed size takes no call.
			*(*paddedPrefix)(b[len(b) : len(b)+len(f.paddedPrefix)]) = f.paddedPrefix
			b = b[:len(b)+len(f.prefix)]
			value := unsafe.Add(p, f.offset)
			if f.storage == storedByPointer {
				value = *(*unsafe.Pointer)(value)
			}
			if f.node.kind < jsonListNode {
				b = w.primitive(b, f.node, value)
			} else {
				b = w.value(b, f.node, value)
			}
		}
		if w.failedIn(f.name) {
			return b
		}
	}
	if u := n.unknownIn(p); u != nil {
		return w.unknown(b, u)
	}
	return b
}

// member writes a member of the struct at p, if it has that.
func (w *tableWriter) member(b []byte, f *jsonField, p unsafe.Pointer) []byte {
	value := f.find(p)
	if f.storage == storedAsIEs && !f.required && !w.table.hasIEs(f.node, p) {
		value = nil
	}
	if value == nil {
		if f.required && !w.isLenient {
			w.Refuse("it to be set, or a value beside it whose type tells", "neither")
		}
		return b
	}
	start := len(b)
	b = append(b, f.prefix...)
	b = w.value(b, f.node, value)
	if w.err != nil && w.forgivesMissing(f.node, value) {
		return b[:start]
	}
	return b
}

// forgivesMissing drops the fault in the member at p if that is zero, in a message
// that was decoded leniently. Its sender left it out, and zero has no JSON form.
func (w *tableWriter) forgivesMissing(n *jsonNode, p unsafe.Pointer) bool {
	if !w.isLenient || !reflect.NewAt(n.goType, p).Elem().IsZero() {
		return false
	}
	w.err = nil
	w.trail = nil
	return true
}

// unknown writes the member for an object's unknown content, if it has any.
func (w *tableWriter) unknown(b []byte, u *Unknown) []byte {
	if u.rule == 0 {
		return b
	}
	b = append(b, `,"`+unknownMember+`":`...)
	return w.delegate(b, func() { w.unknownContent(u) })
}

func (w *tableWriter) alternative(b []byte, n *jsonNode, p unsafe.Pointer) []byte {
	f, value := w.table.chosen(n, p)
	if f != nil {
		b = append(b, f.prefix...)
		b = w.value(b, f.node, value)
		u := n.unknownIn(p)
		if !w.failedIn(f.name) && u.HasTrailing() {
			return w.unknown(b, &Unknown{rule: u.rule, trailing: u.trailing})
		}
		return b
	}
	if u := n.unknownIn(p); u.HasAdditions() {
		return w.unknown(b, u)
	}
	w.invalid(noAlternative)
	return b
}

// chosen returns the alternative that the CHOICE at p holds, and its value. It returns nil if there is none.
func (table *JSONTable) chosen(n *jsonNode, p unsafe.Pointer) (*jsonField, unsafe.Pointer) {
	held := (*interfaceWords)(p)
	var container *jsonField
	for i := range n.fields {
		f := &n.fields[i]
		if f.storage == storedAsIEs {
			container = f
		} else if f.typeWord == held.typeWord && held.pointer != nil {
			return f, held.pointer
		}
	}
	if container == nil {
		return nil, nil
	}
	// An IE that the set lacks is the alternative only while Alt holds nothing.
	if table.slots(container.node, p) != (IEMask{}) || held.typeWord == 0 && n.unknownIn(p).HasIEs() {
		return container, p
	}
	return nil, nil
}

func (w *tableWriter) open(b []byte, n *jsonNode, p unsafe.Pointer) []byte {
	if raw := n.open.raw.find(p); raw != nil {
		return w.delegate(b, func() { w.Raw(*(*asn1.Raw)(raw)) })
	}
	if !w.hasKeys(n.open) { // the walk began within their owner, so there is nothing to hold the type against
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

// hasKeys reports whether the values that have the keys of an open type enclose it.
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
	return int(call(o.findRow, values...).Int())
}

// owner returns the innermost enclosing value of a type.
func (w *tableWriter) owner(line *jsonType) keyOwner {
	i := len(w.owners) - 1
	for w.owners[i].node.line != line {
		i--
	}
	return w.owners[i]
}

// slots returns the IEs that the struct at p has, of the container n.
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

func (table *JSONTable) hasIEs(n *jsonNode, p unsafe.Pointer) bool {
	return table.slots(n, p) != IEMask{} || n.unknownIn(p).HasIEs()
}

func (w *tableWriter) ies(b []byte, n *jsonNode, p unsafe.Pointer) []byte {
	set := n.ies.set
	ies := IEWriter{Has: w.table.slots(n, p)}
	// JSON that is read back counts as having come that way, so a missing IE would slip past the other encoders.
	if name := ies.Start(set, n.unknownIn(p)); name != "" && !w.isLenient {
		w.invalid(missingIE(name))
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
		b = appendDecimal(appendKey(b, c.id), ies.ID)
		b = append(b, ',')
		b = w.enum(appendKey(b, c.criticality), ies.Criticality, c.set.Criticality)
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
		w.Refuse("the value of a repeated IE", "none, as after a fault in decoding it")
	} else {
		b = w.value(b, f.node, value)
	}
	w.depth--
	w.failedIn(c.value)
	return append(b, '}')
}
