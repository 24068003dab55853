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

// Decode returns the value of t that b encodes. With an error, it also returns the
// part of the value that was decoded before the error. Other packages pass nil for extra.
func Decode(t *schema.Type, rule asn1.Rule, b []byte, extra *Extra, options ...asn1.Option) (*schema.Value, error) {
	if extra == nil {
		extra = &Extra{}
	}
	switch rule {
	case asn1.UPER, asn1.APER, asn1.OER:
		d := packedDecoders.Get().(*packedDecoder)
		v, err := d.decode(t, rule, b, extra, options)
		*d = packedDecoder{decoder: decoder{owners: d.cleared()}}
		packedDecoders.Put(d)
		return v, err
	case asn1.BER, asn1.DER:
		d := berDecoders.Get().(*berDecoder)
		v, err := d.decode(t, rule, b, extra, options)
		*d = berDecoder{decoder: decoder{owners: d.cleared()}}
		berDecoders.Put(d)
		return v, err
	}
	return new(schema.Value), fmt.Errorf("%v is no encoding rule", rule)
}

// Extra asks Decode for the additional work that explaining and streaming need.
type Extra struct {
	trace  *trace  // if not nil, records the position of every field
	stream *stream // if not nil, leaves long lists in the input

	// These two let several decodings share one memory limit.
	limit     int // the option MaxMemory, or 0 if the limit is not shared
	remaining int // what is left of the limit; Decode subtracts what it takes
}

// maxBudget is the largest memory limit that package wire accepts.
const maxBudget = math.MaxInt / 2

// begin prepares a decoder, and returns the node of the message.
func (x *Extra) begin(d *decoder, memory *wire.Memory, t *schema.Type, rule asn1.Rule) *node {
	d.memory = memory
	d.trace = x.trace
	d.stream = x.stream
	if x.limit != 0 {
		// The reader began with the whole limit. Lower that to what earlier decodings have left.
		taken := x.limit - memory.Remaining()
		memory.Refund(x.remaining - taken)
	}
	return nodeOf(t, variant{rule: rule, isTraced: x.trace != nil})
}

// end records how much of the memory limit the decoding has left.
func (x *Extra) end(memory *wire.Memory) {
	x.remaining = memory.Remaining()
}

// These pools save an allocation for each message. An entry is cleared before it
// goes back, so that a pool keeps no message alive.
var (
	packedDecoders = sync.Pool{New: func() any { return new(packedDecoder) }}
	berDecoders    = sync.Pool{New: func() any { return new(berDecoder) }}
	ownerStacks    = sync.Pool{New: func() any { return new(owners) }}
)

// Append appends the encoding of v as a value of t. After an error it returns b unchanged.
// A message that was decoded leniently is encoded leniently, so it may break its constraints.
func Append(t *schema.Type, rule asn1.Rule, b []byte, v *schema.Value) ([]byte, error) {
	if v == nil {
		v = &absent
	}
	return encoding{rule, v.Unknown().IsLenient()}.append(t, b, v)
}

// An encoding says how values are encoded.
type encoding struct {
	rule      asn1.Rule
	isLenient bool
}

// append is Append with the rule and the leniency given by how.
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
	*stack = stack.cleared()
	ownerStacks.Put(stack)
	return encoded, err
}

// absent stands in for a nil value. It is never changed.
var absent schema.Value

// nameOf returns the name of the type that t is or refers to, or "" if there is none.
func nameOf(t *schema.Type) string {
	if d := t.Definition(); d != nil {
		return d.Name
	}
	return ""
}

// violations yields the source text of each constraint in t.Checks that v breaks.
func violations(t *schema.Type, v *schema.Value) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, check := range t.Checks {
			if !check.Allows(v) && !yield(cmp.Or(check.Source, "its constraint")) {
				return
			}
		}
	}
}

// isSent reports whether a member is encoded, in a rule that omits default values.
func isSent(f *schema.Field, member *schema.Value) bool {
	return member.Type != nil && (f.Default == nil || !member.Equal(f.Default))
}

// isRequired reports whether the record v must have the member f. An addition may be
// absent, since the sender may be on an earlier release. But once any member of an
// addition group ("[[ ]]") is present, the group's mandatory members must be too.
func isRequired(f *schema.Field, v *schema.Value) bool {
	if f.Optional {
		return false
	}
	if f.Group == 0 {
		return !f.Addition
	}
	return slices.ContainsFunc(v.Type.Fields, func(other *schema.Field) bool {
		return other.Group == f.Group && v.Member(other) != nil
	})
}

// asString views data as a string without copying it. The caller must own data, and never change it again.
func asString(data []byte) string {
	return unsafe.String(unsafe.SliceData(data), len(data))
}

// asBytes views s as a slice without copying it. Nothing may write to the slice.
func asBytes(s string) []byte {
	return unsafe.Slice(unsafe.StringData(s), len(s))
}

// realBits returns the N of a Value that holds the REAL f.
func realBits(f float64) int64 {
	return int64(math.Float64bits(f))
}

// bitsOf returns the BIT STRING v. Unlike v.Bits, it does not copy the octets.
func bitsOf(v *schema.Value) asn1.BitString {
	return asn1.BitString{Bytes: asBytes(v.Data()), Len: int(v.N())}
}

// rawOf returns the encoding in an open type whose type is not known. It undoes rawValue.
func rawOf(v *schema.Value) asn1.Raw {
	return asn1.Raw{Rule: asn1.Rule(v.N()), Bytes: asBytes(v.Data())}
}

// rawValue returns a value of the open type t that holds an encoding.
func rawValue(t *schema.Type, raw asn1.Raw) schema.Value {
	return schema.DataValue(t, asString(raw.Bytes), int64(raw.Rule))
}

// These are the "expected" and "found" texts of the error for an open type whose value does not match its key.
const (
	expectedSelectedType = "a value of the type that the key selects"
	foundAnotherType     = "one of another type"
)

// sameType reports whether v can be encoded as a value of t. It ignores tags and
// constraints. Simple types need only the same kind. A type with fields, elements or
// named items needs the same definition, because a value refers to those by number.
func sameType(t *schema.Type, v *schema.Value) bool {
	if t == nil || !v.Present() {
		return false
	}
	structured := t.Kind >= schema.Sequence || t.Kind == schema.Enumerated
	return v.Type.Body == t.Body || v.Type.Kind == t.Kind && !structured
}
