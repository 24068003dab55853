// Package asn1 holds the types that a program meets in the code that
// "busyhour asn1 gen" writes, and in package dynamic.
//
// A generated entry point is decoded and encoded by methods named for a rule:
//
//	var pdu ngap.NGAPPDU
//	err := pdu.UnmarshalAPER(b)        // copies what it keeps
//	buf, err = pdu.AppendAPER(buf[:0]) // checks every constraint
//	js, err := json.Marshal(&pdu)      // JER
//
// Both fail with an [*Error]. Decoding takes [Option] values, of which [In]
// makes it free of allocation.
//
// Any generated value can be kept with [Clone], compared with [Equal], printed
// with [Format], and turned into JSON and back with [MarshalJER] and [UnmarshalJER].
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

// Opt is an OPTIONAL or DEFAULT scalar. The zero value is absent.
//
// It has no methods, because they would be compiled again for each of the
// thousands of types in a specification.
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

// Raw is a value whose type the specification does not give, such as the
// argument of an operation from a later release.
type Raw struct {
	Rule  Rule // how Bytes is encoded; zero means in whatever rule it is written
	Bytes []byte
}
