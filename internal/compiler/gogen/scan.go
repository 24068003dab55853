package gogen

import (
	"bytes"
	_ "embed"
	"strings"
	"text/template"

	"github.com/busyhour/busyhour/asn1/wire"
)

// This file fills in scan.tmpl, the scanner of a message's IEs. scan_model.go finds the entry
// points that can have one. scan_readers.go plans its methods, and scan_numbers.go its fields.

// writeScanners comes after the codecs, so that it does not change which of them inline their loads.
func (p *packed) writeScanners() {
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
	// A type that the codecs have only in line may now need a function of its own.
	for i := written; i < len(p.decoders.list); i++ {
		p.writeDecoder(p.decoders.list[i])
	}
}

// scannerText is what scannerTemplate is filled in with.
type scannerText struct {
	Name              string // of the entry point, in ASN.1
	Scanner, Kind, IE string // the types that it declares
	Table, NumbersOf  string // its variables
	Kinds             []string
	KindNames         string // the variable of a wire.Enumeration

	// The types of fields.
	Code, ID                   string
	Criticality, IECriticality string

	Header     wire.ScanHeader
	CountAt    int
	Exceptions []scannerException

	Readers     []*ieReader
	Numbers     []scannedNumber
	NumberMasks []string // by kind
}

// A scannerException is a message whose IEs do not begin where the others' do.
type scannerException struct {
	Kind, Message string
	Code          int64
	HasIEs        bool
	CountAt       int
}

//go:embed scan.tmpl
var scannerSource string

var scannerTemplate = template.Must(template.New("scanner").Parse(scannerSource))

func (p *packed) writeScanner(s *scannable, readers []*ieReader) {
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
				Kind: text.Kinds[m.kind], Code: m.code, Message: m.node.goType, HasIEs: m.container != nil, CountAt: m.countAt,
			})
		}
	}
	var source bytes.Buffer
	if err := scannerTemplate.Execute(&source, text); err != nil {
		g.errs = append(g.errs, err)
	}
	p.text = append(p.text, g.tidy(source.Bytes())...)
}

// declaredType returns the Go type that the package declares for n's definition, or else what n is made of.
func (g *generator) declaredType(n *node) string {
	if d := g.byType[n.Definition()]; d != nil {
		return d.name
	}
	return n.goType
}
