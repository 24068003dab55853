package gogen

import (
	"bytes"
	_ "embed"
	"strings"
	"text/template"

	"github.com/busyhour/busyhour/asn1/wire"
)

// This file writes scanners. A scanner reads the header and a few IEs of a message in APER, without
// decoding the rest. Its code is mostly fixed text, so it is the template scan.tmpl.
//
// scan_model.go finds the entry points that can have a scanner. scan_readers.go plans its Read
// methods, and scan_numbers.go plans its fields.

// writeScanners writes a scanner for each entry point that can have one. It comes after the codecs,
// so that it uses none of their inliningBudget.
func (p *packedFile) writeScanners() {
	var scannables []*scannable
	for _, d := range p.g.entries {
		if s := p.findScannable(d); s != nil {
			scannables = append(scannables, s)
		}
	}
	if scannables == nil {
		return
	}
	p.addImport("iter")
	p.peek = "PeekByCall"
	written := len(p.decoders.list)
	values := &ieValues{file: p, indexes: map[string]int{}}
	for _, s := range scannables {
		p.writeScanner(s, ieReaders(s, values))
	}
	values.writeDecoder()

	// The scanners may have called routines that the codecs did not need.
	for i := written; i < len(p.decoders.list); i++ {
		p.writeDecoder(p.decoders.list[i])
	}
}

// scannerText is the data for scannerTemplate.
type scannerText struct {
	Name string // the entry point's name in ASN.1

	// The names that the scanner declares.
	Scanner, Kind, IE string   // types
	Table, NumbersOf  string   // variables
	Kinds             []string // a constant for each kind of message
	KindNames         string   // the variable of a wire.Enumeration with their ASN.1 names

	// The Go types of the fields of a message's header, and of an IE's.
	Code, Criticality string
	ID, IECriticality string

	Header     wire.ScanHeader
	CountAt    int // the offset of the count of IEs in a message's value
	Exceptions []scannerException

	Readers     []*ieReader
	Numbers     []scannedNumber
	NumberMasks []string // for each kind, the numbers that each procedure has
}

// A scannerException is a message that has no IEs, or has their count at another offset than
// CountAt.
type scannerException struct {
	Kind, Message string
	Code          int64
	HasIEs        bool
	CountAt       int
}

//go:embed scan.tmpl
var scannerSource string

var scannerTemplate = template.Must(template.New("scanner").Parse(scannerSource))

// writeScanner fills in the template for one entry point.
func (p *packedFile) writeScanner(s *scannable, readers []*ieReader) {
	g := p.g
	entry := s.entry.name
	numbers := p.scannedNumbers(readers)
	text := &scannerText{
		Name:          s.entry.node.Name,
		Scanner:       g.names.claim(entry + "_Scanner_"),
		Kind:          g.names.claim(entry + "_Kind_"),
		IE:            g.names.claim(entry + "_IE_"),
		Table:         g.names.claim("readers" + entry + "_"),
		NumbersOf:     g.names.claim("numbers" + entry + "_"),
		Code:          s.code.goType,
		Criticality:   s.criticality.goType,
		ID:            g.declaredType(s.container.id),
		IECriticality: g.declaredType(s.container.criticality),
		Header:        s.header,
		CountAt:       s.countAt,
		Readers:       readers,
		Numbers:       numbers,
		NumberMasks:   numberMasks(numbers, len(s.kinds)),
	}

	var names []string
	for _, m := range s.kinds {
		text.Kinds = append(text.Kinds, g.names.claim(entry+"_Kind"+m.goName+"_"))
		names = append(names, m.name)
	}
	text.KindNames = g.enumeration(&wire.Enumeration{Items: strings.Join(names, " "), Count: len(names), Root: len(names)})

	for _, m := range s.messages {
		if m.container == nil || m.countAt != s.countAt {
			text.Exceptions = append(text.Exceptions, scannerException{
				Kind:    text.Kinds[m.kind],
				Message: m.node.goType,
				Code:    m.code,
				HasIEs:  m.container != nil,
				CountAt: m.countAt,
			})
		}
	}

	var source bytes.Buffer
	if err := scannerTemplate.Execute(&source, text); err != nil {
		g.errs = append(g.errs, err)
	}
	p.text = append(p.text, g.gofmt(source.Bytes())...)
}

// declaredType returns the Go type that the package declares for the definition of n. If it
// declares none, it returns n's underlying type.
func (g *generator) declaredType(n *node) string {
	if d := g.byType[n.Definition()]; d != nil {
		return d.name
	}
	return n.goType
}
