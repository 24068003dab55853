package gogen

import (
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// packed is the file of UPER, APER or OER.
type packed struct {
	*code
	g         *generator
	rule      asn1.Rule
	suffix    string // the rule in capitals
	decoders  routines
	encoders  routines
	coallocs  *coallocPlan
	tagFuncs  map[*composite]bool
	peek, put string // the methods that load and store a run
}

// inlinedText is how many bytes of decoders, and of encoders, have their loads and stores inlined.
// A call costs a nanosecond, and inlining in all of NR RRC costs the compiler 400 MB.
// Routines are in order of distance from the entry points, so the first are the busiest.
const inlinedText = 500 << 10

// peek returns the method that loads a run. Within a loop it is always worth inlining.
func (d *packedDecoder) peek() string {
	if d.inLoop {
		return "Peek"
	}
	return d.file.peek
}

// put is peek for a store.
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
		files = append(files, g.packedFile(pkg, rule))
	}
	return files
}

func (g *generator) packedFile(pkg string, rule asn1.Rule) File {
	p := &packed{code: newFile(pkg, ""), g: g, rule: rule, suffix: strings.ToUpper(rule.String()), tagFuncs: map[*composite]bool{}}
	p.coallocs = g.newCoallocPlan(rule, func(t *schema.Type) bool {
		_, isCounted := p.count(t)
		return isCounted
	})
	p.peek, p.put = "Peek", "Put"
	for _, d := range g.entries {
		p.writeEntry(d)
	}
	for i, start := 0, len(p.text); i < len(p.decoders.list); i++ {
		if len(p.text)-start > inlinedText {
			p.peek = "PeekByCall"
		}
		p.writeDecoder(p.decoders.list[i])
	}
	for i, start := 0, len(p.text); i < len(p.encoders.list); i++ {
		if len(p.text)-start > inlinedText {
			p.put = "PutByCall"
		}
		p.writeEncoder(p.encoders.list[i])
	}
	p.writeScanners()
	return p.file(rule.String())
}

// runBits is how many bits one word can be trusted with, at any position in an octet.
const runBits = 56

// maskBits is how many presence bits go in one variable.
const maskBits = 32

// unaligned stands for a position whose place in its octet is not known until run time.
const unaligned = -1

// A fixed is a field that always takes the same bits, so that it can share a word with its neighbours.
type fixed struct {
	width   int
	aligned bool
	least   int64 // of the values
	span    uint64
	direct  bool // whether the value is sent as it is, as in OER, and not less least
	chooses bool // whether it is the index of an alternative, and so means nothing outside its bounds
}

// sendable returns the sizes that the field of a list's length has bits for.
func (x fixed) sendable() wire.Size {
	return wire.Size{Min: int(x.least), Max: int(x.least) + 1<<x.width - 1}
}

// isFull reports whether every pattern of the bits is a value.
func (x fixed) isFull() bool {
	return x.span == 1<<x.width-1
}

// whole returns the field of a PER number, if it is a fixed one.
func (p *packed) whole(least int64, span uint64) (fixed, bool) {
	width, aligned, ok := wire.WholeField(p.rule, span)
	return fixed{width: width, aligned: aligned, least: least, span: span}, ok && width <= runBits
}

// flags returns the field of n bits that mean nothing as a number.
func flags(n int, aligned bool) fixed {
	return fixed{width: n, aligned: aligned, span: 1<<n - 1}
}

// fixed returns the field of n, if it is a fixed one.
func (p *packed) fixed(n *node) (fixed, bool) {
	oer := p.rule == asn1.OER
	switch n.goKind {
	case goNull:
		return fixed{}, true
	case goBool:
		return flags(1+7*boolToInt(oer), false), true
	case goEnum:
		if !oer && !n.Extensible && n.Enum.Numbers == nil {
			return p.whole(0, uint64(n.Enum.Root-1))
		}
	case goWord: // X.691 16.9, 16.10
		if size := n.Size.Min; size <= runBits && (!oer || size%8 == 0) {
			return flags(size, size > 16 && p.rule == asn1.APER), true
		}
	case goArray: // X.691 17.6, 17.7
		if size := n.Size.Min; 8*size <= runBits {
			return flags(8*size, size > 2 && p.rule == asn1.APER), true
		}
	case goInt:
		least, span, ok := n.rootIn(p.rule)
		if _, mostFits := n.RangeIn(p.rule).Max.Int64(); !ok || !mostFits || n.RangeIn(p.rule).Extensible {
			break
		}
		if !oer {
			return p.whole(least, span)
		}
		width := 8 * n.NonExtensibleRange.FixedOctets()
		return fixed{width: width, least: least, span: span, direct: true}, width > 0 && width <= runBits
	}
	return fixed{}, false
}

// rootIn returns the bounds that a rule sees in an INTEGER that Go holds natively.
func (n *node) rootIn(rule asn1.Rule) (least int64, span uint64, ok bool) {
	r := n.RangeIn(rule)
	least, fits := r.Min.Int64()
	span, ok = r.Span()
	return least, span, ok && fits && n.goKind == goInt
}

// maskName returns the variable for some bits of the preamble of s, which may be within another's function.
func (f *function) maskName(s *composite, chunk int) string {
	if s != f.self {
		return f.temp(fmt.Sprintf("m%d_%d", len(f.temps), chunk))
	}
	return f.temp(fmt.Sprint("m", chunk))
}

// isRunnable reports whether an optional member can be part of a run, present or not.
func (p *packed) isRunnable(m *member) (fixed, bool) {
	if m.storage != inOpt || m.node.Checks != nil {
		return fixed{}, false
	}
	x, ok := p.fixed(m.node)
	return x, ok && !x.aligned
}

// A presenceBit is a bit of a preamble.
type presenceBit struct {
	mask string
	bit  int
}

func (b presenceBit) test() string {
	return fmt.Sprintf("%s&%#x != 0", b.mask, uint64(1)<<b.bit)
}

// preamble returns the bits before the members of a SEQUENCE (X.691 19.1 to 19.3, X.696 16.2), in order.
// A nil member stands for the extension bit.
func (s *composite) preamble() (members []*member) {
	if s.t.Extensible && !s.isGroup {
		members = append(members, nil)
	}
	for _, m := range s.root {
		if m.isOptional() {
			members = append(members, m)
		}
	}
	return members
}

// tracker follows where in an octet a position is, as far as the schema tells.
type tracker struct {
	rule      asn1.Rule
	alignment int
}

func (t *tracker) advance(bits int) {
	if t.alignment != unaligned {
		t.alignment = (t.alignment + bits) % 8
	}
}

// forget is for after something of unknown length. OER never leaves an octet's edge.
func (t *tracker) forget() {
	t.alignment = unaligned
	if t.rule == asn1.OER {
		t.alignment = 0
	}
}

// isUnbounded reports whether an OCTET STRING of that size is sent just as an open type is.
func isUnbounded(size wire.Size) bool {
	return size == wire.Size{Max: wire.Unbounded}
}

// listing returns a wire.Listing for a list type.
func (p *packed) listing(t *schema.Type) string {
	return fmt.Sprintf("(wire.Listing{Size: %s, MinBits: %d})", sizeLiteral(t.SizeIn(p.rule)), t.ElemBits[p.rule])
}

// count returns the field of a list's length, if it is a fixed one.
func (p *packed) count(t *schema.Type) (fixed, bool) {
	if size := t.Size; p.rule != asn1.OER && size.IsCounted() && !size.Extensible {
		return p.whole(int64(size.Min), uint64(size.Max-size.Min))
	}
	return fixed{}, false
}

// alternativeTag returns an expression for the tag that OER sends before an alternative a (X.696 20.1).
func (p *packed) alternativeTag(m *member) string {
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
