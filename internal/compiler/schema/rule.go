package schema

import (
	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
)

// isPER reports whether rule is one of the two variants of PER.
func isPER(rule asn1.Rule) bool {
	return rule == asn1.UPER || rule == asn1.APER
}

// RangeIn returns the bounds of an INTEGER that a rule sees.
func (t *Type) RangeIn(rule asn1.Rule) *wire.Range {
	if isPER(rule) {
		return &t.Range
	}
	return &t.NonExtensibleRange
}

// SizeIn returns the size that a rule sees.
func (t *Type) SizeIn(rule asn1.Rule) wire.Size {
	if isPER(rule) {
		return t.Size
	}
	return t.NonExtensibleSize
}

// IsPredefinedIn reports whether a rule leaves out the identification of t.
func (t *Type) IsPredefinedIn(rule asn1.Rule) bool {
	return t.Predefined != nil && isPER(rule)
}

// TextIn returns a string type as a rule sees it.
func (t *Type) TextIn(rule asn1.Rule) *wire.Text {
	if isPER(rule) {
		return t.Text
	}
	return t.NonExtensibleText
}

// IsHexInJSON reports whether JER writes a value of t as a string of hex digits.
func (t *Type) IsHexInJSON() bool {
	return t.Kind == OctetString || t.Kind == Open || t.Kind == Text && t.Charset.IsOctets()
}

// BitsInJSON returns the size of a BIT STRING if it is fixed, and otherwise -1. JER does
// not write a fixed size.
func (t *Type) BitsInJSON() int {
	if size, fixed := t.FixedSize(); fixed {
		return size
	}
	return -1
}

// MinBits returns a lower bound on the bits that a value of t takes in PER or OER.
//
// A decoder uses it to refuse a list whose count is more than the rest of the input can
// hold. So the bound may be far too low, but must never be too high.
func (t *Type) MinBits(rule asn1.Rule) int {
	return t.minBits(rule, map[*Body]int{})
}

// minBitsLimit caps the results of minBits, so that their products do not overflow.
const minBitsLimit = 1 << 10

// minBits is MinBits, given the results that are known for records and CHOICEs.
func (t *Type) minBits(rule asn1.Rule, known map[*Body]int) int {
	size := t.SizeIn(rule)
	omitsLength := size.Min == size.Max && !size.Extensible && (rule == asn1.OER || size.IsCounted())
	hasOneCharacter := len(t.Alphabet) == 2 && t.Alphabet[0] == t.Alphabet[1]

	switch {
	case t.Kind == Null:
		return 0
	case t.Kind.IsRecord(), t.Kind == Choice:
		if _, ok := known[t.Body]; !ok {
			known[t.Body] = 0 // in case the type holds itself
			known[t.Body] = min(t.minMemberBits(rule, known), minBitsLimit)
		}
		return known[t.Body]
	case omitsLength && (t.Kind == BitString || t.Kind == OctetString):
		return min(size.Min, minBitsLimit)
	case omitsLength && t.Kind == Text && (size.Min == 0 || hasOneCharacter):
		return 0
	case rule == asn1.OER:
		return 8

	// The rest is for PER, which sends nothing for a type that has only one value.
	case omitsLength && t.Kind.IsList() && !t.Recursive:
		return min(min(size.Min, minBitsLimit)*t.Elem.minBits(rule, known), minBitsLimit)
	case omitsLength && t.Kind.IsList():
		return 0
	case t.Kind == Integer && t.Range.HasMin && t.Range.HasMax && t.Range.Min == t.Range.Max && !t.Range.Extensible:
		return 0
	case t.Kind == Enumerated && t.Enum.Root == 1 && !t.Extensible:
		return 0
	}
	return 1
}

// minMemberBits is minBits for a record or a CHOICE.
func (t *Type) minMemberBits(rule asn1.Rule, known map[*Body]int) (n int) {
	if t.Kind == Choice && (len(t.Root) > 1 || t.Extensible || rule == asn1.OER) {
		return 1 // to say which alternative it is
	}
	if t.Extensible {
		n++
	}
	for _, f := range t.Root {
		if f.Optional {
			n++ // its presence bit
		} else {
			n += f.Type.minBits(rule, known)
		}
	}
	return n
}
