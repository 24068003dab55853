package gogen

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// This file plans a scanner's Read methods. NGAP has hundreds of them, and every function adds to
// the time of the build. So each method is a single call. They all share one function that sets up
// a reader, and one switch over the types of the IEs.

// An ieReader is a method that decodes the IE with one id and one type.
// The exported fields and methods are for the template.
type ieReader struct {
	ID      int64
	Name    string // in ASN.1
	Field   string // the method's name, without "Read"
	Decoder int    // its case among the ieValues
	Where   string // the messages that have the IE, if other messages use its id for another one

	node     *node
	messages []scannedMessage // the messages that have the IE
	slotSum  int              // the sum of its slots in them
}

// ieReaders returns a reader for each IE that any message has. They are named in
// order of procedure code, so a procedure that a later release adds renames none.
func ieReaders(s *scannable, values *ieValues) (readers []*ieReader) {
	names := namespace{"Kind": true, "ProcedureCode": true, "IEs": true, "Criticality": true, "ScanAPER": true}
	// Go vet requires methods with these names to have the signatures in package io.
	names["ReadByte"] = true
	names["ReadRune"] = true

	byID := map[int64][]*ieReader{}
	byCode := func(a, b scannedMessage) int { return cmp.Compare(a.code, b.code) }
	for _, message := range slices.SortedStableFunc(slices.Values(s.messages), byCode) {
		if message.container == nil {
			continue
		}
		for slot, row := range message.container.rows() {
			id := row.Keys[0].N()
			ie := message.container.ies[slot]
			decoder := values.indexOf(ie.node)
			i := slices.IndexFunc(byID[id], func(r *ieReader) bool { return r.Name == ie.name && r.Decoder == decoder })
			if i < 0 {
				field := names.claimWithMethod("Read", ie.goName, ie.goName+"_"+message.node.goType)
				added := &ieReader{ID: id, Name: ie.name, Field: field, Decoder: decoder, node: ie.node}
				i = len(byID[id])
				byID[id] = append(byID[id], added)
				readers = append(readers, added)
			}
			r := byID[id][i]
			r.messages = append(r.messages, message)
			r.slotSum += slot
		}
	}

	for _, r := range readers {
		if len(byID[r.ID]) > 1 {
			r.Where = r.messageNames()
		}
	}
	return readers
}

// messageNames returns the messages that have the IE, for the method's comment.
func (r *ieReader) messageNames() string {
	var names []string
	for _, m := range r.messages {
		names = append(names, m.node.goType)
	}
	return strings.Join(slices.Compact(names), " or ")
}

// Type returns the Go type of the IE.
func (r *ieReader) Type() string { return r.node.goType }

// Kinds returns the elements of the literal for wire.ScannedIE.Kinds: for each procedure code, a
// bit for each kind of message that has the IE.
func (r *ieReader) Kinds() string {
	kinds := map[int64]uint64{}
	for _, m := range r.messages {
		kinds[m.code] |= 1 << m.kind
	}
	return keyedElements(kinds)
}

// keyedElements returns the elements of a sparse array literal, such as "4: 1, 14: 3".
func keyedElements(byIndex map[int64]uint64) string {
	var elements []string
	for _, index := range slices.Sorted(maps.Keys(byIndex)) {
		elements = append(elements, fmt.Sprintf("%d: %d", index, byIndex[index]))
	}
	return strings.Join(elements, ", ")
}

// ieValues collects the cases of decodeIE_, the switch that decodes the value of any IE.
type ieValues struct {
	file    *packedFile
	cases   []byte         // the text of all the cases
	temps   []string       // the local variables that they use
	labels  int            // how many labels they have made; labels must differ across the function
	indexes map[string]int // each case by its text, so that types with the same code share one
}

// indexOf returns the case that decodes a value of n, and adds it if it is new.
func (values *ieValues) indexOf(n *node) int {
	d := values.file.newDecoder(nil)
	d.depth++
	d.labels = values.labels
	d.value(n, "*v")
	d.flush()
	values.labels = d.labels

	// The function returns p after the switch, so a final test of p is not needed.
	body := bytes.TrimSuffix(d.text, []byte("\t\tif p < 0 {\n\t\t\treturn p\n\t\t}\n"))
	text := fmt.Sprintf("\t\tv := (*%s)(to)\n\t\t_ = v\n%s", n.goType, body)
	index, isKnown := values.indexes[text]
	if !isKnown {
		index = len(values.indexes)
		values.indexes[text] = index
		values.cases = fmt.Appendf(values.cases, "\tcase %d:\n%s", index, text)
		values.temps = append(values.temps, d.temps...)
	}
	return index
}

// writeDecoder writes decodeIE_.
func (values *ieValues) writeDecoder() {
	f := values.file.g.newFunction(nil)
	f.temps = slices.Compact(slices.Sorted(slices.Values(values.temps)))
	f.needsGofmt = true // a case may hold a constraint from the specification
	f.p("switch which {")
	f.raw(string(values.cases))
	f.p("}")
	f.p("return p")
	f.finish(values.file.code, "func decodeIE_(d *wire.PackedReader, which int, to unsafe.Pointer, p int) int")
}
