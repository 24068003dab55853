package interpret

import (
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A decoder learns the path of an error only while it returns from it. A lenient
// decoder goes on instead, so it finds the path of each problem afterwards. It decodes
// the message again, in a "replay" that fails at that problem. See wire/lenient.go.

// asksLenient reports whether one of the options is [asn1.Lenient].
func asksLenient(options []asn1.Option) bool {
	return slices.ContainsFunc(options, func(o asn1.Option) bool { return o.Problems != nil })
}

// locateProblems marks the message v as leniently decoded, and finds the path of each problem.
func (d *packedDecoder) locateProblems(v *schema.Value, input []byte) {
	unknown := v.Unknown()
	d.Mark(&unknown)
	d.setUnknown(v, unknown)

	d.Locate(input, &slabs, func(reader *wire.PackedReader) {
		again := &packedDecoder{PackedReader: *reader, rule: d.rule}
		again.beginReplay(&again.Memory, d.stream)
		again.value(nodeOf(v.Type, variant{rule: d.rule}), again.message(), 0)
		again.Memory = again.endReplay(&reader.Memory)
		*reader = again.PackedReader
	})
}

// locateProblems marks the message v as leniently decoded, and finds the path of each problem.
func (d *berDecoder) locateProblems(v *schema.Value, rule asn1.Rule) {
	unknown := v.Unknown()
	d.Mark(&unknown)
	d.setUnknown(v, unknown)

	d.Locate(d.input, &slabs, func(reader *wire.BERReader) {
		again := &berDecoder{BERReader: *reader, input: d.input}
		again.beginReplay(&again.Memory, d.stream)
		again.value(nodeOf(v.Type, variant{rule: rule}), again.message(), 0)
		again.Memory = again.endReplay(&reader.Memory)
		*reader = again.BERReader
	})
}

// beginReplay prepares d to read a message again. If the first decoding was streamed,
// the replay is too. It then uses the heap, because an arena would keep every element.
func (d *decoder) beginReplay(memory *wire.Memory, first *stream) {
	d.memory = memory
	if first != nil {
		*memory = unlimitedMemory(first.input)
		d.stream = &stream{input: first.input, longList: first.longList, ends: map[tailPlace]int{}}
	}
}

// endReplay returns the memory to give back to the reader that lent its own for the replay.
func (d *decoder) endReplay(lent *wire.Memory) wire.Memory {
	if d.stream != nil {
		return *lent
	}
	return *d.memory
}
