package interpret

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// Clone returns a copy of v that shares only its types with it.
func Clone(v *schema.Value) schema.Value {
	items := slices.Clone(v.Items())
	for i := range items {
		items[i] = Clone(&items[i])
	}
	copied := schema.DataValue(v.Type, strings.Clone(v.Data()), v.N())
	copied.SetItems(items)
	copied.SetUnknown(asn1.Clone(v.Unknown()))
	return copied
}

// Equal reports whether two values are the same, in the sense of [asn1.Equal].
func Equal(v, w *schema.Value) bool {
	return sameType(v.Type, w) && bytes.Equal(appendCanonical(nil, v), appendCanonical(nil, w))
}

// appendCanonical appends octets that only equal values of one type have in common.
func appendCanonical(b []byte, v *schema.Value) []byte {
	if !v.Present() {
		return append(b, 0)
	}
	t := v.Type
	b = append(b, byte(t.Kind))
	b = appendCounted(b, v.Unknown().String())
	switch {
	case t.Kind.IsRecord():
		for _, f := range t.Fields {
			b = appendMember(b, f, v.Member(f))
		}
		return b
	case t.Kind == schema.BitString && v.Items() == nil:
		digits := bitsOf(v).String()
		if t.HasNamedBits() {
			digits = strings.TrimRight(digits, "0")
		}
		b = appendCounted(b, digits)
	case t.Kind == schema.Open: // N is the rule, which stands for any if it is unset
		b = appendCounted(b, v.Data())
	default:
		b = binary.AppendVarint(b, v.N())
		b = appendCounted(b, v.Data())
	}
	return appendItems(b, v)
}

func appendCounted(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

// appendMember takes a member that has its default value for an absent one.
func appendMember(b []byte, f *schema.Field, member *schema.Value) []byte {
	start := len(b)
	b = appendCanonical(b, member)
	if member != nil && f.Default != nil && bytes.Equal(b[start:], appendCanonical(nil, f.Default)) {
		return appendCanonical(b[:start], nil)
	}
	return b
}

func appendItems(b []byte, v *schema.Value) []byte {
	items := v.Items()
	b = binary.AppendUvarint(b, uint64(len(items)))
	if v.Type.Kind != schema.SetOf {
		for i := range items {
			b = appendCanonical(b, &items[i])
		}
		return b
	}
	sorted := make([][]byte, len(items))
	for i := range items {
		sorted[i] = appendCanonical(nil, &items[i])
	}
	slices.SortFunc(sorted, bytes.Compare)
	return append(b, bytes.Join(sorted, nil)...)
}

// CheckIEs returns an error if one of the options is [asn1.RequireIEs], and the message v lacks a mandatory IE.
func CheckIEs(v *schema.Value, options []asn1.Option) error {
	if !slices.ContainsFunc(options, func(o asn1.Option) bool { return o.RequireIEs }) {
		return nil
	}
	name := firstMissingIE(v, "")
	if name == "" {
		return nil
	}
	return &asn1.Error{Err: asn1.ErrInvalid, Path: nameOf(v.Type), Offset: -1, Expected: "the mandatory IE " + name, Found: "it absent"}
}

// firstMissingIE looks within a container before it looks at the container, as a decoder does.
// Owner is the name of the type that v is a member of, if it has one.
func firstMissingIE(v *schema.Value, owner string) string {
	items := v.Items()
	for i := range items {
		if name := firstMissingIE(&items[i], v.Type.Name); name != "" {
			return name
		}
	}
	if !v.Present() || !v.Type.Kind.IsList() || v.Type.IEField() == nil {
		return ""
	}
	element := v.Type.IEField()
	id, value := element.Fields[0], element.Fields[2]
	for _, row := range value.Type.Table.Rows {
		// An open type without items holds octets that could not be decoded.
		isSound := func(ie schema.Value) bool {
			return ie.Member(id).Equal(&row.Keys[0]) && ie.Member(value) != nil && ie.Member(value).Items() != nil
		}
		if row.Type == nil || !row.IsMandatory() || slices.ContainsFunc(items, isSound) {
			continue
		}
		if owner == "" {
			return row.IEName(id.Type.Column)
		}
		return row.IEName(id.Type.Column) + " of " + owner
	}
	return ""
}
