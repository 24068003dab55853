package binary

import (
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// These pairs convert small things between the model and the generated types.

type unsigned interface{ ~uint8 | ~uint16 | ~uint32 }

// narrow leaves ranges to the generated code, except those that a conversion would hide.
func narrow[To, From unsigned](o megaco.Opt[From]) asn1.Opt[To] {
	if o.OK && From(To(o.V)) != o.V {
		kit.Abortf("the number %d is too large for its field in binary", o.V)
	}
	return asn1.Opt[To]{V: To(o.V), OK: o.OK}
}

func widen[To, From unsigned](o asn1.Opt[From]) megaco.Opt[To] {
	return megaco.Opt[To]{V: To(o.V), OK: o.OK}
}

func null(present bool) asn1.Opt[asn1.Null] { return asn1.Opt[asn1.Null]{OK: present} }

func onlyTrue(b bool) asn1.Opt[bool] { return asn1.Opt[bool]{V: b, OK: b} }

func numberOf[N ~int32, T ~string](all []T, v T) asn1.Opt[N] {
	if v == "" {
		return asn1.Opt[N]{}
	}
	return asn1.Some(N(kit.Index(all, v)))
}

func itemOf[N ~int32 | ~uint8, T ~string](all []T, n N) T {
	if uint(n) >= uint(len(all)) {
		kit.Abortf("%T number %d is of no version of H.248 up to 3", all[0], n)
	}
	return all[n]
}

func optionalItem[N ~int32, T ~string](all []T, n asn1.Opt[N]) T {
	if !n.OK {
		return ""
	}
	return itemOf(all, n.V)
}

func bitsOf[T ~string](all, set []T) (bits asn1.Opt[asn1.BitString]) {
	for _, item := range set {
		bits.V.Set(kit.Index(all, item), true)
	}
	bits.OK = len(set) > 0
	return bits
}

func itemsOf[T ~string](m *kit.Memory, all []T, bits asn1.Opt[asn1.BitString]) (set []T) {
	for i := range bits.V.Len {
		if bits.V.At(i) {
			kit.Push(m, &set, 4, itemOf(all, int32(i)))
		}
	}
	return set
}

// relations begin with the comparisons, in their order.
var relations = slices.Concat(kit.Comparisons, []megaco.Relation{megaco.Range, megaco.AllOf, megaco.OneOf})

var encodedRelations = []h248.Relation{
	{Alt: new(h248.Relation_Compare_Greater)},
	{Alt: new(h248.Relation_Compare_Less)},
	{Alt: new(h248.Relation_Compare_Unequal)},
	{Alt: new(h248.Relation_Range(true))},
	{Alt: new(h248.Relation_Sublist(true))},
	{Alt: new(h248.Relation_Sublist(false))},
}

func relation(r megaco.Relation) *h248.Relation {
	if r == megaco.Equal {
		return nil
	}
	return &encodedRelations[kit.Index(relations, r)]
}

func relationOf(in *h248.Relation) megaco.Relation {
	if in == nil {
		return megaco.Equal
	}
	switch r := in.Alt.(type) {
	case *h248.Relation_Compare:
		return itemOf(kit.Comparisons, *r)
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

func timestamp(t megaco.Timestamp, out *h248.Timestamp) *h248.Timestamp {
	out.Date, out.Time = kit.SplitTimestamp(t)
	return out
}

func (d *decoder) timestamp(in *h248.Timestamp) megaco.Timestamp {
	if in == nil {
		return ""
	}
	t := d.memory.Timestamp(in.Date, in.Time) // the generated code has checked their lengths
	kit.SplitTimestamp(t)
	return t
}
