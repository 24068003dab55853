package schema

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/busyhour/busyhour/asn1"
)

// Present reports whether v is a value, and not nil or an absent member.
func (v *Value) Present() bool { return v != nil && v.Type != nil }

// Int returns the value of an Integer.
func (v *Value) Int() asn1.Int {
	if v.Data() == "" {
		return asn1.NewInt(v.N())
	}
	return asn1.IntFromOctets(v.Data())
}

// SetInt sets the value of an Integer.
func (v *Value) SetInt(x asn1.Int) {
	if n, fits := x.Int64(); fits {
		*v = NumberValue(v.Type, n)
	} else {
		*v = DataValue(v.Type, string(x.AppendOctets(nil)), 0)
	}
}

// Float returns the value of a Real.
func (v *Value) Float() float64 { return math.Float64frombits(uint64(v.N())) }

// SetFloat sets the value of a Real.
func (v *Value) SetFloat(f float64) { v.SetN(int64(math.Float64bits(f))) }

// Bits returns the value of a BitString.
func (v *Value) Bits() asn1.BitString {
	return asn1.BitString{Bytes: []byte(v.Data()), Len: int(v.N())}
}

// SetBits sets the value of a BitString.
func (v *Value) SetBits(s asn1.BitString) {
	*v = DataValue(v.Type, string(s.Bytes), int64(s.Len))
}

// Member returns a record's member, or a CHOICE's alternative if it is the one chosen. Otherwise it returns nil.
func (v *Value) Member(f *Field) *Value {
	switch {
	case !v.Present():
	case v.Type.Kind != Choice && v.Items()[f.Index].Present():
		return &v.Items()[f.Index]
	case v.Type.Kind == Choice && v.N() == int64(f.Index):
		return &v.Items()[0]
	}
	return nil
}

// Number returns a cheap hash, by which to search the keys of a table. It is the number of
// an Integer or Enumerated, also as the alternative of a Choice, and otherwise zero.
func (v *Value) Number() int64 {
	kind := v.Type.Kind
	switch {
	case kind == Choice && v.Items() != nil:
		return v.Items()[0].Number()
	case kind == Integer || kind == Enumerated:
		return v.N()
	}
	return 0
}

// Size returns what SIZE counts.
func (v *Value) Size() int {
	t := v.Type
	switch {
	case t.Kind == BitString:
		return int(v.N())
	case t.Kind.IsList():
		return len(v.Items())
	case t.Kind == Text && !t.Charset.IsOctets():
		return utf8.RuneCountInString(v.Data())
	}
	return len(v.Data())
}

// Equal reports whether two values of one type are the same abstract value. An absent
// member equals its default. A value with unknown extensions equals nothing.
func (v *Value) Equal(w *Value) bool {
	if !v.Present() || !w.Present() {
		return v.Present() == w.Present()
	}
	t := v.Type
	switch {
	case v.Unknown() != nil || w.Unknown() != nil:
		return false
	case t.Kind == Open && t.Held(v) != t.Held(w):
		return false
	case t.HasNamedBits():
		return strings.TrimRight(v.Data(), "\x00") == strings.TrimRight(w.Data(), "\x00")
	case t.Kind.IsRecord():
		return !slices.ContainsFunc(t.Fields, func(f *Field) bool { return !v.OrDefault(f).Equal(w.OrDefault(f)) })
	case v.N() != w.N() || v.Data() != w.Data() || len(v.Items()) != len(w.Items()):
		return false
	}
	for i := range v.Items() {
		if !v.Items()[i].Equal(&w.Items()[i]) {
			return false
		}
	}
	return true
}

// OrDefault is like Member, but gives the default of an absent member.
func (v *Value) OrDefault(f *Field) *Value {
	if member := v.Member(f); member != nil {
		return member
	}
	return f.Default
}

// Held returns the type that a value of the open type t holds, or nil if that is not known.
//
// A specification writes such a value as "Type : value", which may make a Type of its own.
// Codecs know only the types in the table of t, so Held returns the most similar of those.
func (t *Type) Held(v *Value) *Type {
	if len(v.Items()) == 0 {
		return nil
	}
	named := v.Items()[0].Type
	if t.Table == nil {
		return named
	}
	best, bestScore := named, 0
	for _, row := range t.Table.Rows {
		if score := similarity(row.Type, named); score > bestScore {
			best, bestScore = row.Type, score
		}
	}
	return best
}

// similarity is 0 if a value of b cannot be read as one of a, and higher the more they share.
func similarity(a, b *Type) int {
	switch {
	case a == b:
		return 4
	case a == nil || a.Kind != b.Kind:
		return 0
	case a.Body != b.Body && (a.Kind.IsRecord() || a.Kind.IsList() || a.Kind == Choice):
		return 0
	case a.Charset != b.Charset:
		return 1
	case a.Range != b.Range || a.Size != b.Size:
		return 2
	}
	return 3
}
