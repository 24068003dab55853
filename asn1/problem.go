package asn1

import "fmt"

// An IEProblem is an information element that was missing, repeated, unknown, out of order or broken
// in a decoded message. The generated method IEProblems_ lists them. In S1AP, NGAP and similar
// protocols, clause 10 of the specification says how to react to each, by its criticality.
type IEProblem struct {
	Kind IEProblemKind
	ID   int64
	Name string // the name of the IE's field; empty for an unknown IE

	// Criticality comes from the specification for a missing IE, and otherwise from the sender.
	Criticality Criticality
}

// A Criticality says what the receiver must do about an [IEProblem]. Its numbers are those of the
// specification's own type, so it converts directly to that:
//
//	ngap.Criticality(problem.Criticality)
type Criticality int

// The criticalities, as 3GPP and O-RAN number them.
const (
	Reject Criticality = iota // refuse the procedure
	Ignore                    // go on without the IE
	Notify                    // go on without it, and tell the sender
)

// String returns the criticality's name in ASN.1, such as "reject".
func (c Criticality) String() string {
	if c < Reject || c > Notify {
		return fmt.Sprintf("Criticality(%d)", c)
	}
	return [...]string{"reject", "ignore", "notify"}[c]
}

// An IEProblemKind is what is wrong with an information element.
type IEProblemKind uint8

// The kinds of [IEProblem].
const (
	IEMissing IEProblemKind = iota + 1
	IERepeated
	IEUnknown
	IEOutOfOrder // it came after one that the specification lists later
	IEBroken     // its value could not be decoded; only with [Lenient]
)

// String returns a word for the kind, such as "missing".
func (k IEProblemKind) String() string {
	switch k {
	case IEMissing:
		return "missing"
	case IERepeated:
		return "repeated"
	case IEUnknown:
		return "unknown"
	case IEOutOfOrder:
		return "out-of-order"
	case IEBroken:
		return "broken"
	}
	return fmt.Sprintf("IEProblemKind(%d)", k)
}

// String describes the problem, as in "missing IE 15, Cause (ignore)".
func (p IEProblem) String() string {
	if p.Name == "" {
		return fmt.Sprintf("%v IE %d (%s)", p.Kind, p.ID, p.Criticality)
	}
	return fmt.Sprintf("%v IE %d, %s (%s)", p.Kind, p.ID, p.Name, p.Criticality)
}
