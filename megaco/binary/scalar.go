package binary

import (
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// This file converts small values between the model and the generated types.

// unsigned is any of the number types that the model and the generated code use.
type unsigned interface{ ~uint8 | ~uint16 | ~uint32 }

// toASN1 converts an optional number of the model to a generated type. It aborts if the conversion
// would cut off bits. The generated encoder checks the exact range.
func toASN1[To, From unsigned](o megaco.Opt[From]) asn1.Opt[To] {
	if o.OK && From(To(o.V)) != o.V {
		kit.Abortf("the number %d is too large for its field in binary", o.V)
	}
	return asn1.Opt[To]{V: To(o.V), OK: o.OK}
}

// toModel converts an optional number of a generated type to the model. The generated decoder has
// checked its range.
func toModel[To, From unsigned](o asn1.Opt[From]) megaco.Opt[To] {
	return megaco.Opt[To]{V: To(o.V), OK: o.OK}
}

// nullIf returns an optional NULL, which is how the ASN.1 spells a flag.
func nullIf(present bool) asn1.Opt[asn1.Null] { return asn1.Opt[asn1.Null]{OK: present} }

// trueOrAbsent returns an optional BOOLEAN that is TRUE, or absent in place of FALSE.
func trueOrAbsent(b bool) asn1.Opt[bool] { return asn1.Opt[bool]{V: b, OK: b} }

// enumNumber returns the number of v in the enumeration all. The result is absent if v is empty.
func enumNumber[N ~int32, T ~string](all []T, v T) asn1.Opt[N] {
	if v == "" {
		return asn1.Opt[N]{}
	}
	return asn1.Some(N(kit.Index(all, v)))
}

// enumValue returns the value that has the number n in the enumeration all. It aborts if there is none.
func enumValue[N ~int32 | ~uint8, T ~string](all []T, n N) T {
	if uint(n) >= uint(len(all)) {
		kit.Abortf("%T number %d is of no version of H.248 up to 3", all[0], n)
	}
	return all[n]
}

// optionalEnumValue is like enumValue, but returns "" if n is absent.
func optionalEnumValue[N ~int32, T ~string](all []T, n asn1.Opt[N]) T {
	if !n.OK {
		return ""
	}
	return enumValue(all, n.V)
}

// enumBits returns a BIT STRING with one bit set for each value in set. all gives the order of the bits.
// The result is absent if set is empty.
func enumBits[T ~string](all, set []T) (bits asn1.Opt[asn1.BitString]) {
	for _, item := range set {
		bits.V.Set(kit.Index(all, item), true)
	}
	bits.OK = len(set) > 0
	return bits
}

// enumSet is the reverse of enumBits. The values come in the order of all.
func enumSet[T ~string](m *kit.Memory, all []T, bits asn1.Opt[asn1.BitString]) (set []T) {
	for i := range bits.V.Len {
		if bits.V.At(i) {
			kit.Append(m, &set, 4, enumValue(all, int32(i)))
		}
	}
	return set
}

// relations lists every relation except Equal, in the order of encodedRelations.
var relations = slices.Concat(kit.Comparisons, []megaco.Relation{megaco.Range, megaco.AllOf, megaco.OneOf})

// encodedRelations holds the generated value for each of relations. All messages share them, so they
// must not be changed.
var encodedRelations = []h248.Relation{
	{Alt: new(h248.Relation_Compare_Greater)},
	{Alt: new(h248.Relation_Compare_Less)},
	{Alt: new(h248.Relation_Compare_Unequal)},
	{Alt: new(h248.Relation_Range(true))},
	{Alt: new(h248.Relation_Sublist(true))},
	{Alt: new(h248.Relation_Sublist(false))},
}

// relation maps a relation to the generated type. Equal is the default, and is left out.
func relation(r megaco.Relation) *h248.Relation {
	if r == megaco.Equal {
		return nil
	}
	return &encodedRelations[kit.Index(relations, r)]
}

// relationOf is the reverse of relation.
func relationOf(in *h248.Relation) megaco.Relation {
	if in == nil {
		return megaco.Equal
	}
	switch r := in.Alt.(type) {
	case *h248.Relation_Compare:
		return enumValue(kit.Comparisons, *r)
	case *h248.Relation_Range:
		if *r {
			return megaco.Range
		}
	case *h248.Relation_Sublist:
		if *r {
			return megaco.AllOf
		}
		return megaco.OneOf
	}
	return megaco.Equal
}

// timestamp fills in out from t, and returns out.
func timestamp(t megaco.Timestamp, out *h248.Timestamp) *h248.Timestamp {
	out.Date, out.Time = kit.SplitTimestamp(t)
	return out
}

// timestamp joins the date and the time. It returns "" for nil.
func (d *decoder) timestamp(in *h248.Timestamp) megaco.Timestamp {
	if in == nil {
		return ""
	}
	t := d.memory.Timestamp(in.Date, in.Time) // the generated code has checked their lengths
	kit.SplitTimestamp(t)                     // aborts unless both are digits
	return t
}
