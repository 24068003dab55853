package gogen

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// This file writes the Unmarshal and Append methods of an entry point. Each sets up a reader or a
// writer, calls the codec function, and turns a failure into an error.

// A decodeCall returns the call that decodes the entry point v with the given reader.
type decodeCall func(reader string) string

// writeEntry writes the two methods of an entry point for the file's rule.
func (p *packedFile) writeEntry(d *decl) {
	decode, encode := p.entryCalls(d)

	// A SEQUENCE keeps the bits that follow it, since RRC grows by filling a final empty SEQUENCE.
	finish := fmt.Sprintf("%q, nil", d.node.Name)
	if d.node.Kind == schema.Sequence {
		finish = fmt.Sprintf("%q, &v.Unknown_", d.node.Name)
	}
	if d.hasUnknown() {
		encode = "e.Trailing(" + encode + ", v.Unknown_)"
	}
	p.writeUnmarshal(d, decode, finish)
	p.writeAppend(d, encode)
}

// writeUnmarshal writes an Unmarshal method. The string finish holds the last two arguments of the
// reader's Finish.
//
// If the only option is an arena, the method reuses the arena's reader, which saves setting one up.
func (p *packedFile) writeUnmarshal(d *decl, decode decodeCall, finish string) {
	p.beginUnmarshal(d, p.rule)
	p.p("var d *wire.PackedReader")
	p.p("if len(options) != 0 {")
	p.p("d = wire.ArenaReader(asn1.%s, b, options, &slabs_)", p.suffix)
	p.p("}")
	p.p("if d == nil {")
	p.p("d = new(wire.PackedReader)")
	p.p("d.Start(asn1.%s, b, options, &slabs_)", p.suffix)
	p.p("}")
	p.p("p := %s", decode("d"))
	p.p("if d.FinishUsual(p) {")
	p.p("return nil")
	p.p("}")
	p.p("err := d.Finish(b, p, %s)", finish)
	p.endUnmarshal(d, "PackedReader", decode)
}

// writeAppend writes an Append method.
//
// A writer does not grow its buffer. If the buffer is too small, it goes on counting bits, and the
// loop in the method then encodes the value again into a buffer of the right size. So no store in
// an encoder needs an error path.
func (p *packedFile) writeAppend(d *decl, encode string) {
	p.beginAppend(d, p.rule, "PackedWriter")
	p.p("if !e.StartInPlace(asn1.%s, b) {", p.suffix)
	p.p("e.Start(asn1.%s, b)", p.suffix)
	p.p("}")
	p.inheritLenience(d)
	p.p("for {")
	p.p("c := %s", encode)
	p.p("if e.IsInPlace(c) {")
	p.p("return b[:len(b)+(c.Pos+7)>>3], nil")
	p.p("}")
	p.p("if !e.Again(c) {")
	p.p("return e.Finish(%q)", d.node.Name)
	p.p("}")
	p.p("}")
	p.p("}")
}

// entryCalls returns the calls that decode and encode the entry point v.
//
// A struct without constraints to check uses its routines directly. Any other type gets a pair of
// functions, which entryCalls writes.
func (p *packedFile) entryCalls(d *decl) (decode decodeCall, encode string) {
	n := d.node
	if n.isStruct() && n.Checks == nil {
		decoder := p.decoders.of(n)
		first := ""
		if coalloc := p.coallocs.of(decoder.t, decoder.composite); coalloc != nil {
			first = ", " + p.g.takeFirst(coalloc)
		}
		decode = func(reader string) string {
			value := decoder.argument(n, "*v", false)
			return fmt.Sprintf("decode%s_%s(%s, %s, 0%s)", p.suffix, decoder.name, reader, value, first)
		}
		encoder := p.encoders.of(n)
		return decode, fmt.Sprintf("encode%s_%s(&e, %s, wire.Cursor{})", p.suffix, encoder.name, encoder.argument(n, "*v", true))
	}

	decoder := p.newDecoder(nil)
	decoder.value(n, "*v")
	decoder.end()
	decoder.finish(p.code, "func decode%sEntry_%s(d *wire.PackedReader, v *%[2]s, p int) int", p.suffix, d.name)

	encoder := p.newEncoder(nil)
	encoder.value(n, "*v")
	encoder.end()
	encoder.finish(p.code, "func encode%sEntry_%s(e *wire.PackedWriter, v *%[2]s, c wire.Cursor) wire.Cursor", p.suffix, d.name)
	decode = func(reader string) string {
		return fmt.Sprintf("decode%sEntry_%s(%s, v, 0)", p.suffix, d.name, reader)
	}
	return decode, fmt.Sprintf("encode%sEntry_%s(&e, v, wire.Cursor{})", p.suffix, d.name)
}

// writeEntry writes one pair of functions for an entry point, and the methods that call them for
// each of the rules.
func (b *berFile) writeEntry(d *decl, rules []asn1.Rule) {
	decoder := b.newDecoder(nil)
	if coalloc := b.coallocs.of(d.node.Type, d.node.composite); coalloc != nil && d.node.isStruct() {
		decoder.coalloc = coallocPointer{b.g.takeFirstInBER(coalloc), coalloc}
	}
	decoder.value(d.node, "*v")
	decoder.p("return p")
	decoder.finish(b.code, "func decodeBEREntry_%s(d *wire.BERReader, v *%[1]s, p int) int", d.name)

	encoder := b.newEncoder(nil)
	encoder.value(d.node, "*v")
	encoder.p("return true")
	encoder.finish(b.code, "func encodeBEREntry_%s(e *wire.BERWriter, v *%[1]s) bool", d.name)

	decode := func(reader string) string {
		return fmt.Sprintf("decodeBEREntry_%s(%s, v, 0)", d.name, reader)
	}
	for _, rule := range rules {
		b.writeUnmarshal(d, rule, decode)
		b.writeAppend(d, rule)
	}
}

// writeUnmarshal writes UnmarshalBER or UnmarshalDER.
func (b *berFile) writeUnmarshal(d *decl, rule asn1.Rule, decode decodeCall) {
	b.beginUnmarshal(d, rule)
	b.p("var d wire.BERReader")
	b.p("d.Start(asn1.%s, b, options, &slabs_)", ruleSuffix(rule))
	b.p("err := d.Finish(b, %s, %q)", decode("&d"), d.node.Name)
	b.endUnmarshal(d, "BERReader", decode)
}

// writeAppend writes AppendBER or AppendDER.
func (b *berFile) writeAppend(d *decl, rule asn1.Rule) {
	b.beginAppend(d, rule, "BERWriter")
	b.p("e.Start(asn1.%s, b)", ruleSuffix(rule))
	b.inheritLenience(d)
	b.p("encodeBEREntry_%s(&e, v)", d.name)
	b.p("return e.Finish(%q)", d.node.Name)
	b.p("}")
}

// hasUnknown reports whether the type is a struct with the member Unknown_.
func (d *decl) hasUnknown() bool {
	return d.node.isStruct() && d.node.composite.hasUnknown
}

// beginUnmarshal writes the start of an Unmarshal method, which zeroes v.
func (c *code) beginUnmarshal(d *decl, rule asn1.Rule) {
	name := ruleSuffix(rule)
	c.p("")
	c.p("// Unmarshal%s replaces v with the message in b. The result does not refer to b.", name)
	c.p("func (v *%s) Unmarshal%s(b []byte, options ...asn1.Option) error {", d.name, name)
	c.p("*v = *new(%s)", d.name)
}

// endUnmarshal writes the end of an Unmarshal method.
//
// A lenient decoding may have tolerated problems. Their paths are not known, since a path is built
// only when functions return a failure. So the reader's Locate finds them by decoding the message
// again.
func (c *code) endUnmarshal(d *decl, reader string, decode decodeCall) {
	c.p("if d.HasProblems() {")
	if d.hasUnknown() {
		c.p("d.Mark(&v.Unknown_)")
	}
	c.p("d.Locate(b, &slabs_, func(d *wire.%s) {", reader)
	c.p("v := new(%s)", d.name)
	c.p("%s", decode("d"))
	c.p("})")
	c.p("}")
	c.p("return err")
	c.p("}")
}

// beginAppend writes the start of an Append method, which declares the writer.
func (c *code) beginAppend(d *decl, rule asn1.Rule, writer string) {
	name := ruleSuffix(rule)
	c.p("")
	c.p("// Append%s appends the encoding of v to b. It may use all of b's spare capacity.", name)
	c.p("func (v *%s) Append%s(b []byte) ([]byte, error) {", d.name, name)
	c.p("var e wire.%s", writer)
}

// inheritLenience writes the statement that makes the writer lenient if v was decoded leniently.
func (c *code) inheritLenience(d *decl) {
	if d.hasUnknown() {
		c.p("e.Lenient = v.Unknown_.IsLenient()")
	}
}
