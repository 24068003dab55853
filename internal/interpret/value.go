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

// appendCanonical appends a canonical form of v. Two values of one type are equal
// exactly when their forms are. The form is private: it is only ever compared.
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
			digits = strings.TrimRight(digits, "0") // among named bits, trailing zeros have no meaning
		}
		b = appendCounted(b, digits)
	case t.Kind == schema.Open: // N, the rule, is left out, because an unset rule matches any
		b = appendCounted(b, v.Data())
	default:
		b = binary.AppendVarint(b, v.N())
		b = appendCounted(b, v.Data())
	}
	return appendItems(b, v)
}

// appendCounted appends the length of s, and then s.
func appendCounted(b []byte, s string) []byte {
	b = binary.AppendUvarint(b, uint64(len(s)))
	return append(b, s...)
}

// appendMember appends the form of a member. One that has its default value counts as absent.
func appendMember(b []byte, f *schema.Field, member *schema.Value) []byte {
	start := len(b)
	b = appendCanonical(b, member)
	if member != nil && f.Default != nil && bytes.Equal(b[start:], appendCanonical(nil, f.Default)) {
		return appendCanonical(b[:start], nil)
	}
	return b
}

// appendItems appends the forms of v's items. It sorts those of a SET OF, whose order has no meaning.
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

// These are the indexes of two fields of an IE. The criticality lies between them.
const (
	ieID    = 0
	ieValue = 2
)

// CheckIEs returns an error if one of the options is [asn1.RequireIEs], and the message v lacks a mandatory IE.
func CheckIEs(v *schema.Value, options []asn1.Option) error {
	if !slices.ContainsFunc(options, func(o asn1.Option) bool { return o.RequireIEs }) {
		return nil
	}
	name := firstMissingIE(v, "")
	if name == "" {
		return nil
	}
	return &asn1.Error{
		Err:      asn1.ErrInvalid,
		Path:     nameOf(v.Type),
		Offset:   -1,
		Expected: "the mandatory IE " + name,
		Found:    "it absent",
	}
}

// firstMissingIE returns the name of the first mandatory IE that is missing within v, or "".
// It checks inner IE lists before outer ones, in the order that a generated decoder does.
// The owner is the name of the type that holds v, if that has a name.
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
	id, value := element.Fields[ieID], element.Fields[ieValue]
	for _, row := range value.Type.Table.Rows {
		// An open type without items holds octets that could not be decoded.
		isDecoded := func(ie schema.Value) bool {
			return ie.Member(id).Equal(&row.Keys[0]) && ie.Member(value) != nil && ie.Member(value).Items() != nil
		}
		if row.Type == nil || !row.IsMandatory() || slices.ContainsFunc(items, isDecoded) {
			continue
		}
		if owner == "" {
			return row.IEName(id.Type.Column)
		}
		return row.IEName(id.Type.Column) + " of " + owner
	}
	return ""
}
