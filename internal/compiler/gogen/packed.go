package gogen

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A packedFile is the file of one of UPER, APER and OER.
//
// The three rules share a backend because they have the same structure: no tags, a preamble
// of presence bits, and fields whose width the schema gives. They differ in widths and alignment.
type packedFile struct {
	*code
	g        *generator
	rule     asn1.Rule
	suffix   string // the rule in capitals
	decoders routines
	encoders routines
	coallocs *coallocPlan
	tagFuncs map[*composite]bool // the CHOICEs whose tag function has been written, in OER

	peek, put string // the methods that load and store a run; see inliningBudget
}

// inliningBudget is how many bytes of decoders, and how many of encoders, have their loads and stores inlined.
//
// Peek and Put are small enough for the compiler to inline, which saves about a nanosecond each time.
// But inlining them in all of NR RRC takes the compiler 400 MB. So the functions past the budget call
// PeekByCall and PutByCall, which do the same and are not inlined. Routines are written in order of
// their distance from the entry points, so the budget goes to those that most messages use.
const inliningBudget = 500 << 10

// peek returns the name of the method that loads a run. Inside a loop it is always the inlined one.
func (d *packedDecoder) peek() string {
	if d.inLoop {
		return "Peek"
	}
	return d.file.peek
}

// put returns the name of the method that stores a run. Inside a loop it is always the inlined one.
func (e *packedEncoder) put() string {
	if e.inLoop {
		return "Put"
	}
	return e.file.put
}

// packedFiles writes one file for each of the rules.
func (g *generator) packedFiles(pkg string, rules []asn1.Rule) []File {
	var files []File
	for _, rule := range rules {
		files = append(files, g.packedRuleFile(pkg, rule))
	}
	return files
}

// packedRuleFile writes the file of one rule: the entry points' methods, the decoders, the encoders and the scanners.
func (g *generator) packedRuleFile(pkg string, rule asn1.Rule) File {
	p := &packedFile{
		code:     newFile(pkg, ""),
		g:        g,
		rule:     rule,
		suffix:   ruleSuffix(rule),
		tagFuncs: map[*composite]bool{},
		peek:     "Peek",
		put:      "Put",
	}
	p.coallocs = g.newCoallocPlan(rule, p.isCounted)
	for _, d := range g.entries {
		p.writeEntry(d)
	}

	// The lists grow while they are written, so these loops cannot use range.
	start := len(p.text)
	for i := 0; i < len(p.decoders.list); i++ {
		if len(p.text)-start > inliningBudget {
			p.peek = "PeekByCall"
		}
		p.writeDecoder(p.decoders.list[i])
	}
	start = len(p.text)
	for i := 0; i < len(p.encoders.list); i++ {
		if len(p.text)-start > inliningBudget {
			p.put = "PutByCall"
		}
		p.writeEncoder(p.encoders.list[i])
	}

	p.writeScanners()
	return p.toFile(rule.String())
}

// isUnbounded reports whether size has no bounds. An OCTET STRING of that size is sent like an open
// type.
func isUnbounded(size wire.Size) bool {
	return size == anySize
}

// listing returns an expression for the wire.Listing that steps through a list in batches.
func (p *packedFile) listing(t *schema.Type) string {
	return fmt.Sprintf("(wire.Listing{Size: %s, MinBits: %d})", sizeLiteral(t.SizeIn(p.rule)), t.ElemBits[p.rule])
}

// alternativeTag returns an expression for the tag that OER sends before the alternative a (X.696
// 20.1).
//
// An untagged CHOICE has the tag of its own alternative, which is known only at run time. For such
// a CHOICE, alternativeTag writes a function that finds the tag.
func (p *packedFile) alternativeTag(m *member) string {
	if tags := m.field.Type.Tags; len(tags) > 0 {
		return tagLiteral(tags[0])
	}
	s := m.node.composite
	if m.node.goKind != goChoice || s.ies != nil {
		p.g.unsupported(m.node.goType, "in OER, an alternative with no tag that is an open type or holds IEs")
		return "0"
	}
	if !p.tagFuncs[s] {
		p.tagFuncs[s] = true
		f := p.g.newFunction(s)
		for _, inner := range s.members {
			f.p("if a, _ := v.Alt.(*%s); a != nil {", inner.node.goType)
			f.p("return %s", p.alternativeTag(inner))
			f.p("}")
		}
		f.p("return 0")
		f.finish(p.code, "func tag%s(v *%[1]s) wire.Tag", s.name)
	}
	return fmt.Sprintf("tag%s(%s)", s.name, pointerTo(s.name, m.node.goType, "*a"))
}
