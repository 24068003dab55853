package wire

import (
	"bytes"
	"reflect"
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

// marshal returns the JER of *pointer in a new slice.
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

// Append is like Marshal, but appends the JER to b. It may use all of b's spare capacity. After an
// error it returns b unchanged.
func (table *JSONTable) Append(b []byte, line int, name string, pointer any) ([]byte, error) {
	w := tableWriters.Get().(*tableWriter)
	b, err := w.message(b, table, table.typeAt(line), name, pointer)
	tableWriters.Put(w)
	return b, err
}

// maxJSONScratch is the size of the largest buffer that is kept for the next call of Marshal.
const maxJSONScratch = 64 << 10

var tableWriters = sync.Pool{New: func() any { return new(tableWriter) }}

// A tableWriter writes a generated value as JER. Each method appends to b the value at p, whose node is n.
//
// The slice is passed and returned, which keeps it in registers. After an error the methods return
// at once, and each adds its step to the trail.
type tableWriter struct {
	JERWriter // holds the error, and writes the rare kinds of value

	table   *JSONTable
	depth   int        // how many objects and arrays are open
	owners  []keyOwner // outermost first
	trail   []string   // the path to the error, innermost step first
	scratch []byte

	isLenient bool // whether the message was decoded in spite of problems
}

// A keyOwner is an enclosing value that has the key of an open type.
type keyOwner struct {
	node  *jsonNode
	value unsafe.Pointer
}

// message appends a whole value. After an error it builds the path, and resets the writer for the pool.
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

// failedIn reports whether there is an error, and if so adds a member to its path.
func (w *tableWriter) failedIn(name string) bool {
	if w.err == nil {
		return false
	}
	w.trail = append(w.trail, name)
	return true
}

// delegate calls write, which uses the methods of the embedded JERWriter, so that it appends to b.
func (w *tableWriter) delegate(b []byte, write func()) []byte {
	w.buf = b
	write()
	b = w.buf
	w.buf = nil
	return b
}

// value writes a value of any type. It prepares the node on its first use.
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
		w.invalid(cyclicValue)
		return b
	case n.kind == jsonListNode:
		return w.list(b, n, p)
	}
	return w.object(b, n, p)
}

// primitive writes a value that has no parts.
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

// loadInteger returns the Go integer of the given kind at p. For a uint64 it returns the same bits.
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

// enum writes an ENUMERATED. It refuses an unknown item that could not be read back.
func (w *tableWriter) enum(b []byte, number int64, e *Enumeration) []byte {
	if e.Numbers == nil && number >= 0 && number < int64(e.Count) {
		return appendQuotedName(b, e.Names()[number])
	}
	if !e.Knows(number) && !e.Extensible && !w.isLenient {
		w.invalid(e.mismatch(itoa(number)))
		return b
	}
	return w.delegate(b, func() { w.Enum(number, e) })
}

// bits writes a BIT STRING of the fixed size n, or of any size if n is -1.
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

// completed returns the record at p, if it has all its required members. Otherwise it returns a
// copy, in which the members that its open type determines are filled in. The caller's value never
// changes.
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

// members writes the members of a record, each after a comma.
func (w *tableWriter) members(b []byte, n *jsonNode, p unsafe.Pointer) []byte {
	for i := skipAbsent(n.fields, 0, p); i < len(n.fields); i = skipAbsent(n.fields, i+1, p) {
		f := &n.fields[i]
		if !f.hasFastPath || cap(b)-len(b) < len(f.paddedPrefix) || w.isLenient {
			b = w.member(b, f, p)
		} else {
			// This is the fast path of member. It copies the whole padded prefix, and keeps only its text.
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
	if w.err != nil && w.wasNotSent(f.node, value) {
		w.err = nil
		w.trail = nil
		return b[:start]
	}
	return b
}

// wasNotSent reports whether the member at p is zero, in a message that was decoded leniently.
// If such a member has no JSON form, its sender must have left it out, so it is left out here too.
func (w *tableWriter) wasNotSent(n *jsonNode, p unsafe.Pointer) bool {
	return w.isLenient && reflect.NewAt(n.goType, p).Elem().IsZero()
}

// unknown writes the member for an object's unknown content, if it has any.
func (w *tableWriter) unknown(b []byte, u *Unknown) []byte {
	if u.rule == 0 {
		return b
	}
	b = append(b, `,"`+unknownMember+`":`...)
	return w.delegate(b, func() { w.unknownContent(u) })
}

// alternative writes the one member of a CHOICE, after a comma.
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

	// The alternative may be a single IE. An unknown IE counts only if the user has not set Alt since.
	if table.slots(container.node, p) != (IEMask{}) || held.typeWord == 0 && n.unknownIn(p).HasIEs() {
		return container, p
	}
	return nil, nil
}
