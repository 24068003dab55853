// Package interpret decodes and encodes by a schema, with no generated code. It
// calls the same primitives of package wire as generated code does.
//
// Each type is compiled, when a value first needs it, into nodes for one rule or
// for JSON (node.go). The decoders, the encoders and the JSON writer run on those.
//
// Package dynamic is its public face. The command line also uses what that
// leaves out: explanations, JSON written as a stream, strings opened in
// place (nested.go, payload.go), and random values.
package interpret

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// Decode returns the value of t that b encodes. With an error it returns what
// came before the fault. If extra is not nil, it does that too.
func Decode(t *schema.Type, rule asn1.Rule, b []byte, extra *Extra, options ...asn1.Option) (*schema.Value, error) {
	if extra == nil {
		extra = &Extra{}
	}
	switch rule {
	case asn1.UPER, asn1.APER, asn1.OER:
		d := packedDecoders.Get().(*packedDecoder)
		v, err := d.decode(t, rule, b, extra, options)
		*d = packedDecoder{decoder: decoder{owners: d.emptied()}}
		packedDecoders.Put(d)
		return v, err
	case asn1.BER, asn1.DER:
		d := berDecoders.Get().(*berDecoder)
		v, err := d.decode(t, rule, b, extra, options)
		*d = berDecoder{decoder: decoder{owners: d.emptied()}}
		berDecoders.Put(d)
		return v, err
	}
	return new(schema.Value), fmt.Errorf("%v is no encoding rule", rule)
}

// Extra is what Decode does beside decoding.
type Extra struct {
	trace  *trace  // records every field
	stream *stream // leaves long lists in the input

	// These let several decodings share one limit on memory. Limit is the option MaxMemory,
	// or 0 if it is not shared. Decode subtracts what it takes from remaining.
	limit, remaining int
}

// maxBudget is the most that package wire counts to.
const maxBudget = math.MaxInt / 2

// begin prepares a decoder, and returns the node of the message.
func (x *Extra) begin(d *decoder, memory *wire.Memory, t *schema.Type, rule asn1.Rule) *node {
	d.memory = memory
	d.trace = x.trace
	d.stream = x.stream
	if x.limit != 0 {
		taken := x.limit - memory.Remaining()
		memory.Refund(x.remaining - taken)
	}
	return nodeOf(t, variant{rule: rule, isTraced: x.trace != nil})
}

// end follows the decoding.
func (x *Extra) end(memory *wire.Memory) {
	x.remaining = memory.Remaining()
}

var (
	packedDecoders = sync.Pool{New: func() any { return new(packedDecoder) }}
	berDecoders    = sync.Pool{New: func() any { return new(berDecoder) }}
	ownerStacks    = sync.Pool{New: func() any { return new(owners) }}
)

// Append appends the encoding of v as a value of t. After a fault it returns b as it was.
// It is lenient with a message that was read leniently.
func Append(t *schema.Type, rule asn1.Rule, b []byte, v *schema.Value) ([]byte, error) {
	if v == nil {
		v = &absent
	}
	return encoding{rule, v.Unknown().IsLenient()}.append(t, b, v)
}

// An encoding is how values are written.
type encoding struct {
	rule      asn1.Rule
	isLenient bool
}

func (how encoding) append(t *schema.Type, b []byte, v *schema.Value) (encoded []byte, err error) {
	rule := how.rule
	stack := ownerStacks.Get().(*owners)
	switch rule {
	case asn1.UPER, asn1.APER, asn1.OER:
		e := packedEncoder{rule: rule, owners: stack}
		e.Start(rule, b)
		e.Lenient = how.isLenient
		encoded, err = e.encode(t, v)
	case asn1.BER, asn1.DER:
		e := berEncoder{rule: rule, owners: stack}
		e.Start(rule, b)
		e.Lenient = how.isLenient
		e.value(t, v)
		encoded, err = e.Finish(nameOf(t))
	default:
		encoded, err = b, fmt.Errorf("%v is no encoding rule", rule)
	}
	*stack = stack.emptied()
	ownerStacks.Put(stack)
	return encoded, err
}

// absent is no value. It is never changed.
var absent schema.Value

func nameOf(t *schema.Type) string {
	if d := t.Definition(); d != nil {
		return d.Name
	}
	return ""
}

// violations yields the text of each of t's checks that v fails.
func violations(t *schema.Type, v *schema.Value) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, check := range t.Checks {
			if !check.Allows(v) && !yield(cmp.Or(check.Source, "its constraint")) {
				return
			}
		}
	}
}

// isSent reports whether a member is encoded by a rule that leaves defaults out.
func isSent(f *schema.Field, member *schema.Value) bool {
	return member.Type != nil && (f.Default == nil || !member.Equal(f.Default))
}

// isRequired reports whether a record that has the value v must have the member.
func isRequired(f *schema.Field, v *schema.Value) bool {
	if f.Optional || f.Group == 0 {
		return !f.Optional && !f.Addition
	}
	return slices.ContainsFunc(v.Type.Fields, func(other *schema.Field) bool { return other.Group == f.Group && v.Member(other) != nil })
}

// text gives up octets that a reader has copied, as a string.
func text(data []byte) string {
	return unsafe.String(unsafe.SliceData(data), len(data))
}

// octets returns a string as a slice for a writer, which does not change it.
func octets(s string) []byte {
	return unsafe.Slice(unsafe.StringData(s), len(s))
}

// realBits returns the N of a REAL.
func realBits(f float64) int64 {
	return int64(math.Float64bits(f))
}

func bitsOf(v *schema.Value) asn1.BitString {
	return asn1.BitString{Bytes: octets(v.Data()), Len: int(v.N())}
}

func rawOf(v *schema.Value) asn1.Raw {
	return asn1.Raw{Rule: asn1.Rule(v.N()), Bytes: octets(v.Data())}
}

func rawValue(t *schema.Type, raw asn1.Raw) schema.Value {
	return schema.DataValue(t, text(raw.Bytes), int64(raw.Rule))
}

// What an encoder says of an open type whose value does not suit its key.
const (
	selectedType = "a value of the type that the key selects"
	anotherType  = "one of another type"
)

// sameType reports whether v is a value of t, whatever their tags and constraints.
func sameType(t *schema.Type, v *schema.Value) bool {
	if t == nil || !v.Present() {
		return false
	}
	structured := t.Kind >= schema.Sequence || t.Kind == schema.Enumerated
	return v.Type.Body == t.Body || v.Type.Kind == t.Kind && !structured
}
