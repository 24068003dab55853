package asn1

import (
	"fmt"
	"strings"
)

// A Rule is a set of encoding rules.
type Rule uint8

// The encoding rules.
const (
	UPER Rule = iota + 1 // packed, unaligned (X.691)
	APER                 // packed, aligned (X.691)
	BER                  // basic (X.690)
	DER                  // distinguished (X.690)
	OER                  // octet (X.696)
)

// ruleNames is the only table of the rules. Every list of them is made from it.
// Its first element is empty, because zero is no rule.
var ruleNames = [...]string{UPER: "uper", APER: "aper", BER: "ber", DER: "der", OER: "oer"}

// ParseRule returns the rule of the given name, in any letter case.
func ParseRule(name string) (Rule, error) {
	for r := Rule(1); int(r) < len(ruleNames); r++ {
		if strings.EqualFold(name, ruleNames[r]) {
			return r, nil
		}
	}
	last := len(ruleNames) - 1
	return 0, fmt.Errorf("no rule is called %q: use %s or %s", name, strings.Join(ruleNames[1:last], ", "), ruleNames[last])
}

// String returns the rule's name in lower case.
func (r Rule) String() string {
	if r == 0 || int(r) >= len(ruleNames) {
		return fmt.Sprintf("Rule(%d)", r)
	}
	return ruleNames[r]
}

// Opt is an OPTIONAL or DEFAULT member of a scalar type. The zero value is absent. Use [Some] to
// make one that is present.
//
// It has no methods, because they would be compiled again for each of the thousands of types in a
// specification.
type Opt[T any] struct {
	V  T
	OK bool // whether V is present
}

// Some returns v as a present value.
func Some[T any](v T) Opt[T] {
	return Opt[T]{V: v, OK: true}
}

// Null is the one value of NULL.
type Null struct{}

// An OID is an OBJECT IDENTIFIER or RELATIVE-OID in dotted form, such as
// "2.5.4.3". Its arcs may be of any size.
type OID string

// Raw is an undecoded value whose type the specification does not give, such as the argument of an
// operation from a later release. An encoder writes its octets unchanged. So it refuses a Raw from
// a rule that it is not compatible with.
type Raw struct {
	Rule  Rule // the rule that Bytes is encoded in; zero lets any encoder write it
	Bytes []byte
}
