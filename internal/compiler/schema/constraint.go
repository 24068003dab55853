package schema

import (
	"regexp"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1/wire"
)

// A Check is a constraint that no encoding expresses, so that a codec has to test it.
type Check struct {
	*Constraint
	Source string // the notation, for errors
}

// An Op is what a Constraint tests.
type Op uint8

// The kinds of Constraint, with the fields that each sets.
const (
	Or         Op = iota // Operands
	And                  // Operands
	Not                  // Operands: one
	Extensible           // Operands: the root. Any value passes, so it is never part of a Check.
	Equal                // Value
	Within               // Range
	AtLeast              // Value, a Real
	AtMost               // Value, a Real
	Size                 // Operands: one, on the size as an Integer
	From                 // Alphabet
	Matches              // Pattern
	Each                 // Operands: one, on every element
	Has                  // Field
	Member               // Field; Operands: one, on the member if it is there
)

// A Constraint is a condition on a value. A nil one allows every value.
type Constraint struct {
	Op       Op
	Operands []*Constraint
	Value    *Value
	Range    wire.Range
	Alphabet Alphabet
	Pattern  *regexp.Regexp
	Field    *Field
}

// sizeType is the type of the values that a Size constraint's operand sees.
var sizeType = &Type{Body: &Body{Kind: Integer}}

// Allows reports whether v meets the constraint.
func (c *Constraint) Allows(v *Value) bool {
	if c == nil {
		return true
	}
	switch c.Op {
	case Or:
		return slices.ContainsFunc(c.Operands, func(o *Constraint) bool { return o.Allows(v) })
	case And:
		return !slices.ContainsFunc(c.Operands, func(o *Constraint) bool { return !o.Allows(v) })
	case Not:
		return !c.Operands[0].Allows(v)
	case Equal:
		return v.Equal(c.Value)
	case Within:
		return c.Range.Holds(v.Int())
	case AtLeast:
		return v.Float() >= c.Value.Float()
	case AtMost:
		return v.Float() <= c.Value.Float()
	case Size:
		return c.Operands[0].Allows(new(NumberValue(sizeType, int64(v.Size()))))
	case From:
		return !strings.ContainsFunc(v.Data(), func(r rune) bool { return !c.Alphabet.Has(r) })
	case Matches:
		return c.Pattern.MatchString(v.Data())
	case Each:
		return !slices.ContainsFunc(v.Items(), func(item Value) bool { return !c.Operands[0].Allows(&item) })
	case Has:
		return v.Member(c.Field) != nil
	case Member:
		member := v.Member(c.Field)
		return member == nil || c.Operands[0].Allows(member)
	}
	return true
}

// ChecksOnDecoding reports whether a decoder tests the type's Checks. An encoder always does.
//
// The checks of a record or a CHOICE mostly come from WITH COMPONENTS, which says how a
// sender must fill in a message. The protocol says what a receiver does about a
// violation, and for that the receiver needs the decoded message.
func (t *Type) ChecksOnDecoding() bool {
	return !t.Kind.IsRecord() && t.Kind != Choice
}

// An Alphabet is a set of characters, as the first and last of each run in ascending order.
type Alphabet []rune

// Has reports whether r is in the set.
func (a Alphabet) Has(r rune) bool {
	i, found := slices.BinarySearch(a, r)
	return found || i%2 == 1 // an odd index lies between the first and last of a run
}

// Union returns the characters in either set.
func (a Alphabet) Union(b Alphabet) Alphabet {
	return combine(a, b, func(inA, inB bool) bool { return inA || inB })
}

// Intersect returns the characters in both sets.
func (a Alphabet) Intersect(b Alphabet) Alphabet {
	return combine(a, b, func(inA, inB bool) bool { return inA && inB })
}

// Except returns the characters of a that are not in b.
func (a Alphabet) Except(b Alphabet) Alphabet {
	return combine(a, b, func(inA, inB bool) bool { return inA && !inB })
}

// combine returns the characters for which keep is true.
func combine(a, b Alphabet, keep func(inA, inB bool) bool) Alphabet {
	// Membership changes only where a run begins, or just after one ends.
	var edges []rune
	for i, r := range slices.Concat(a, b) {
		edges = append(edges, r+rune(i%2))
	}
	slices.Sort(edges)

	result := Alphabet{}
	for _, r := range edges {
		inRun := len(result)%2 == 1
		kept := keep(a.Has(r), b.Has(r))
		switch {
		case kept && !inRun:
			result = append(result, r)
		case inRun && !kept:
			result = append(result, r-1)
		}
	}
	return result
}
