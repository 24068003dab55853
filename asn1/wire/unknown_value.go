package wire

import (
	"slices"

	"github.com/busyhour/busyhour/asn1"
)

// These methods let an Unknown be copied, compared, printed and written as JSON when it is reached
// by reflection, as a field of a struct that no [JSONTable] describes.

// Clone_ returns a deep copy, for [asn1.Clone].
func (u *Unknown) Clone_() any {
	if u == nil {
		return u
	}
	copied := *u // The set and the repeatLayout can be shared: they never change, and are in no arena.
	copied.trailing = asn1.Clone(u.trailing)
	copied.additions = slices.Clone(u.additions)
	for i, a := range u.additions {
		copied.additions[i].data = asn1.Clone(a.data)
	}
	copied.ies = slices.Clone(u.ies)
	for i, entry := range u.ies {
		copied.ies[i].value = asn1.Clone(entry.value)
	}
	return &copied
}

// Equal_ reports whether other has the same content, for [asn1.Equal].
func (u *Unknown) Equal_(other any) bool {
	v, _ := other.(*Unknown)
	return u.String() == v.String() && asn1.Equal(u.entries(), v.entries())
}

func (u *Unknown) entries() []ieEntry {
	if u == nil {
		return nil
	}
	return u.ies
}

// String returns the unknown additions and the trailing bits, in braces.
func (u *Unknown) String() string {
	var w printer
	w.write("{")
	w.unknown(u)
	w.write("}")
	return string(w.text)
}

// MarshalJSON returns an object with the member that JER has for unknown content.
func (u *Unknown) MarshalJSON() ([]byte, error) {
	var w JERWriter
	w.Open('{')
	w.Unknown(u)
	w.Close('}')
	return w.Finish("")
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (u *Unknown) UnmarshalJSON(text []byte) error {
	*u = Unknown{}
	j := ParseJSON(text)
	j.Object()
	j.Unknown(&u)
	return j.Finish("")
}
