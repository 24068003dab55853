package gogen

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// This file plans a scanner's Read methods. NGAP has hundreds, and the compiler
// pays for each function. So a method is a single call, and all of them share
// one function that sets up a reader and one switch over the types.

// An ieReader is a method that decodes the IEs which have one id and one type.
// What is exported is for the template.
type ieReader struct {
	ID      int64
	Name    string // in ASN.1
	Field   string // the method's name, less "Read"
	Decoder int    // its case among the ieValues
	Where   string // the messages that have it, if others give its id to another reader

	node     *node
	messages []scannedMessage // those that have the IE
	slotSum  int              // of its places in their sets
}

// ieReaders returns a reader for each IE that any message has. They are in order
// of procedure code, so that a procedure which a release adds renames none.
func ieReaders(s *scannable, values *ieValues) (readers []*ieReader) {
	byID := map[int64][]*ieReader{}
	names := namespace{"Kind": true, "ProcedureCode": true, "IEs": true, "Criticality": true, "ScanAPER": true}
	// Go vet holds methods of these names to the signatures of package io.
	names["ReadByte"] = true
	names["ReadRune"] = true
	byCode := func(a, b scannedMessage) int { return cmp.Compare(a.code, b.code) }
	for _, message := range slices.SortedStableFunc(slices.Values(s.messages), byCode) {
		for slot, id := range message.ids() {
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

// ids returns the id of the IE in each slot of the message's container, if it has one.
func (m scannedMessage) ids() (ids []int64) {
	if m.container == nil {
		return nil
	}
	for _, row := range m.container.value().Type.Table.Rows {
		if row.Type != nil {
			ids = append(ids, row.Keys[0].N())
		}
	}
	return ids
}

func (r *ieReader) messageNames() string {
	var names []string
	for _, m := range r.messages {
		names = append(names, m.node.goType)
	}
	return strings.Join(slices.Compact(names), " or ")
}

// Type returns the Go type of the IE.
func (r *ieReader) Type() string { return r.node.goType }

// Kinds returns the elements of a literal for the field of that name in a wire.ScannedIE.
func (r *ieReader) Kinds() string {
	kinds := map[int64]uint64{}
	for _, m := range r.messages {
		kinds[m.code] |= 1 << m.kind
	}
	return keyedElements(kinds)
}

// keyedElements returns what goes between the braces of a sparse array.
func keyedElements(byIndex map[int64]uint64) string {
	var elements []string
	for _, index := range slices.Sorted(maps.Keys(byIndex)) {
		elements = append(elements, fmt.Sprintf("%d: %d", index, byIndex[index]))
	}
	return strings.Join(elements, ", ")
}

// ieValues are the cases of the switch that decodes the value of any IE.
type ieValues struct {
	file    *packed
	cases   []byte
	temps   []string
	labels  int
	indexes map[string]int // by the text of a case, so that types with the same code share one
}

// indexOf returns the case that decodes a value of n, and adds it if it is new.
func (values *ieValues) indexOf(n *node) int {
	d := values.file.newDecoder(nil)
	d.depth++
	d.labels = values.labels
	d.value(n, "*v")
	d.flush()
	values.labels = d.labels
	// What follows the switch returns p too.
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

func (values *ieValues) writeDecoder() {
	f := values.file.g.newFunction(nil)
	f.temps = slices.Compact(slices.Sorted(slices.Values(values.temps)))
	f.untidy = true // a case may hold a constraint from the specification
	f.p("switch which {")
	f.raw(string(values.cases))
	f.p("}")
	f.p("return p")
	f.finish(values.file.code, "func decodeIE_(d *wire.PackedReader, which int, to unsafe.Pointer, p int) int")
}
