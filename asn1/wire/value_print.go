package wire

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
)

// A printer writes a generated value as one line, using the nodes of its table:
//
//	SetupRequest{Node: {macro: '00001'H}, NodeName: "gnb-1", Paging: v128}
//
// Unlike JER, this form names IEs, and exists for every Go value, valid or not.
//
// Different values never print the same. In canonical mode, equal values also always print the
// same, so asn1.Equal only has to compare two texts. For a SET OF that takes n log n time, where
// matching the elements in pairs would take n².
type printer struct {
	table       *JSONTable
	text        []byte
	isCanonical bool

	depth      int
	foundCycle bool // whether the value is too deep to print, and so is taken to be cyclic
}

const absentText = "absent"

// print prints the value that pointer points to, and returns the printer that has the text.
func (d *description) print(pointer reflect.Value, isCanonical bool) *printer {
	w := &printer{table: d.table, text: make([]byte, 0, 256), isCanonical: isCanonical}
	n := d.table.root(d.line, pointer.Type())
	if n.isInBraces() {
		w.write(d.name)
	}
	w.value(n, pointer.UnsafePointer())
	return w
}

// format returns the text for [asn1.Format].
func (d *description) format(pointer reflect.Value) string {
	w := d.print(pointer, false)
	if w.foundCycle {
		return d.name + "{a value that seems to hold itself}"
	}
	return string(w.text)
}

// equal reports whether two pointers point to the same ASN.1 value.
func (d *description) equal(a, b reflect.Value) bool {
	first, second := d.print(a, true), d.print(b, true)
	if first.foundCycle || second.foundCycle {
		return reflect.DeepEqual(a.Interface(), b.Interface())
	}
	return bytes.Equal(first.text, second.text)
}

// isInBraces reports whether a value of the type is printed in braces.
func (n *jsonNode) isInBraces() bool {
	return n.kind == jsonRecordNode || n.kind == jsonChoiceNode || n.kind == jsonIEsNode
}

func (w *printer) write(s string) {
	w.text = append(w.text, s...)
}

// next writes the comma before a member or an element, unless it is the first.
func (w *printer) next() {
	if last := w.text[len(w.text)-1]; last != '{' && last != '[' {
		w.write(", ")
	}
}

func (w *printer) key(name string) {
	w.next()
	w.write(name)
	w.write(": ")
}

// value prints a value of any type. It prepares the node on its first use.
func (w *printer) value(n *jsonNode, p unsafe.Pointer) {
	if n.kind < jsonListNode {
		w.primitive(n, p)
		return
	}
	// A decoder allows maxRecursion levels of recursion, and each may take several calls here.
	if w.foundCycle || w.depth > 4*maxRecursion {
		w.foundCycle = true
		return
	}
	if !n.prepared.Load() {
		w.table.prepare(n)
	}
	w.depth++
	switch n.kind {
	case jsonListNode:
		w.list(n, p)
	case jsonOpenNode:
		w.open(n, p)
	default:
		w.object(n, p)
	}
	w.depth--
}

func (w *printer) primitive(n *jsonNode, p unsafe.Pointer) {
	switch n.kind {
	case jsonBoolNode:
		w.text = strconv.AppendBool(w.text, *(*bool)(p))
	case jsonNullNode:
		w.write("NULL")
	case jsonIntNode:
		if n.goKind == reflect.Uint64 {
			w.text = strconv.AppendUint(w.text, *(*uint64)(p), 10)
		} else {
			w.text = appendDecimal(w.text, loadInteger(p, n.goKind))
		}
	case jsonBigNode:
		w.integer(*(*asn1.Int)(p))
	case jsonEnumNode:
		w.write(n.enum.Name(loadInteger(p, n.goKind)))
	case jsonRealNode:
		w.text = strconv.AppendFloat(w.text, *(*float64)(p), 'g', -1, 64)
	case jsonWordNode:
		w.word(uint64(loadInteger(p, n.goKind)), n.length)
	case jsonBitsNode:
		w.bits(*(*asn1.BitString)(p), n.line.hasWord(namedBitsWord))
	case jsonArrayNode:
		w.octets(unsafe.Slice((*byte)(p), n.length))
	default:
		if n.goKind == reflect.String {
			w.text = strconv.AppendQuote(w.text, *(*string)(p))
		} else {
			w.octets(*(*[]byte)(p))
		}
	}
}

// integer writes x in decimal. A very long number is written in hex, since decimal would take more
// than linear time.
func (w *printer) integer(x asn1.Int) {
	const mostInDecimal = 1024 // in octets
	if octets := x.AppendOctets(make([]byte, 0, 8)); len(octets) > mostInDecimal {
		w.octets(octets)
	} else {
		w.write(x.String())
	}
}

func (w *printer) octets(data []byte) {
	w.write("'")
	w.text = hex.AppendEncode(w.text, data)
	w.write("'H")
}

// word prints a BIT STRING of n bits that Go holds as a number. It shows any excess bits too.
func (w *printer) word(x uint64, n int) {
	w.bits(asn1.Bits(x, max(n, bits.Len64(x))), false)
}

// bits writes hex digits if the bits fill them, and otherwise binary ones.
func (w *printer) bits(s asn1.BitString, areNamed bool) {
	if checkBits(s) != nil {
		w.text = fmt.Appendf(w.text, "%d bits in ", s.Len)
		w.octets(s.Bytes)
		return
	}
	if areNamed && w.isCanonical {
		s = trimBits(s)
	}
	w.write("'")
	if s.Len%4 != 0 {
		w.write(s.String())
		w.write("'B")
		return
	}
	end := len(w.text) + s.Len/4
	w.text = hex.AppendEncode(w.text, s.Bytes[:(s.Len+7)/8])[:end]
	w.write("'H")
}

func (w *printer) raw(raw asn1.Raw) {
	w.write("raw ") // The rule is left out, because an unset rule matches any other.
	w.octets(raw.Bytes)
}

// list writes a list. In canonical mode it sorts the texts of a SET OF's elements.
func (w *printer) list(n *jsonNode, p unsafe.Pointer) {
	list := (*sliceWords)(p)
	element := func(i int) unsafe.Pointer { return unsafe.Add(list.elements, uintptr(i)*n.elementSize) }
	w.write("[")
	if w.isCanonical && n.line.hasWord(setOfWord) && list.length > 1 {
		texts := make([]string, list.length)
		for i := range texts {
			texts[i] = w.textOf(n.element, element(i))
		}
		slices.Sort(texts)
		for _, text := range texts {
			w.next()
			w.write(text)
		}
	} else {
		for i := range list.length {
			w.next()
			w.value(n.element, element(i))
		}
	}
	w.write("]")
}

// textOf returns the text of a value, without adding it to w's text.
func (w *printer) textOf(n *jsonNode, p unsafe.Pointer) string {
	start := len(w.text)
	w.value(n, p)
	text := string(w.text[start:])
	w.text = w.text[:start]
	return text
}

// open writes the value of an open type after the name of its type.
func (w *printer) open(n *jsonNode, p unsafe.Pointer) {
	if raw := n.open.raw.find(p); raw != nil {
		w.raw(*(*asn1.Raw)(raw))
		return
	}
	f, value := n.held(p)
	if f == nil {
		w.write(absentText)
		return
	}
	w.write(w.table.describe(f.node.goType).name)
	if f.node.isInBraces() {
		w.value(f.node, value)
		return
	}
	w.write("(")
	w.value(f.node, value)
	w.write(")")
}

// object writes a record, a CHOICE or a container of IEs.
func (w *printer) object(n *jsonNode, p unsafe.Pointer) {
	w.write("{")
	switch n.kind {
	case jsonRecordNode:
		w.members(n, p)
	case jsonChoiceNode:
		if f, value := w.table.chosen(n, p); f != nil {
			w.member(f, value)
		}
	default:
		w.ies(n, p)
	}
	w.unknown(n.unknownIn(p))
	w.write("}")
}

// members prints the members of a record that are present.
func (w *printer) members(n *jsonNode, p unsafe.Pointer) {
	if n.complete != nil {
		p = n.completed(p)
	}
	for i := skipAbsent(n.fields, 0, p); i < len(n.fields); i = skipAbsent(n.fields, i+1, p) {
		f := &n.fields[i]
		value := f.find(p)
		isAbsent := value == nil || f.storage == storedAsIEs && !w.table.hasIEs(f.node, p)
		if !isAbsent {
			w.member(f, value)
		}
	}
}

// member writes a member and its value. In canonical mode it leaves out a member that equals its DEFAULT.
func (w *printer) member(f *jsonField, value unsafe.Pointer) {
	start := len(w.text)
	if f.storage == storedAsIEs {
		w.ies(f.node, value)
		if len(w.text) == start && !f.required {
			w.key(f.name)
			w.write("[]")
		}
		return
	}
	w.key(f.name)
	valueStart := len(w.text)
	w.value(f.node, value)
	if w.isCanonical && f.defaultValue != nil {
		defaultText := w.textOf(f.node, f.defaultValue)
		if string(w.text[valueStart:]) == defaultText {
			w.text = w.text[:start]
		}
	}
}

// ies writes the elements of the container n as members, in the order in which they would be sent.
func (w *printer) ies(n *jsonNode, p unsafe.Pointer) {
	ies := IEWriter{Has: w.table.slots(n, p)}
	set := n.ies.set
	ies.Start(set, n.unknownIn(p))
	for range ies.Count {
		ies.Next(set)
		w.ieKey(set, &ies)
		if ies.Slot < 0 {
			w.raw(ies.Raw)
			continue
		}
		holder := p
		if ies.Repeat != nil {
			holder = reflect.ValueOf(ies.Repeat).UnsafePointer()
		}
		f := &n.fields[ies.Slot]
		if value := f.find(holder); value != nil {
			w.value(f.node, value)
		} else {
			w.write(absentText) // a repeat whose decoding failed
		}
	}
}

// ieKey names the current element. It gives the criticality only if that is not the set's.
func (w *printer) ieKey(set *IESet, ies *IEWriter) {
	slot := ies.Slot
	if slot < 0 {
		slot = set.slotOf(ies.ID)
	}
	w.next()
	if slot < 0 || w.isCanonical { // Two IEs may have the same name.
		w.write("IE ")
		w.text = appendDecimal(w.text, ies.ID)
	} else {
		w.write(set.IEs[slot].Name)
	}
	if slot < 0 || ies.Criticality != set.IEs[slot].Criticality {
		w.write(" (" + set.Criticality.Name(ies.Criticality) + ")")
	}
	w.write(": ")
}

// unknown writes the additions and the trailing bits in u, if there are any.
func (w *printer) unknown(u *Unknown) {
	if u == nil {
		return
	}
	for _, a := range u.additions {
		w.key("unknown " + strconv.Itoa(a.index))
		w.octets(a.data)
	}
	if u.HasTrailing() {
		w.key("trailing bits")
		w.bits(u.trailing, false)
	}
}
