package wire

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1"
)

// Unknown is what a value held that its type has no place for: the additions,
// alternatives and IEs of a later release, and IEs as a sender really ordered
// them. It is nil for an ordinary value. Leave it in place and it is written
// again; set it to nil and it is dropped.
type Unknown struct {
	rule      asn1.Rule  // of additions and trailing
	bitmap    int        // the length of the sender's extension bitmap, if longer than ours
	additions []addition // or one alternative
	trailing  asn1.BitString

	set *IESet // if the IEs did not come just as the set has them
	ies []ieEntry
}

type addition struct {
	index int // among the additions, or in OER an alternative's tag; BER needs none
	data  []byte
}

// unknown returns *u, which it makes if need be.
func (m *Memory) unknown(u **Unknown) *Unknown {
	if *u == nil {
		*u = &take[Unknown](m, unknownSlab, 1)[0]
	}
	return *u
}

func (d *decoding) keep(u **Unknown, index int, data []byte) {
	kept := d.unknown(u)
	kept.rule, kept.additions = d.rule, push(&d.Memory, additionSlab, kept.additions, addition{index, data})
}

// HasAdditions reports whether there is an unknown addition or alternative.
//
//go:noinline
func (u *Unknown) HasAdditions() bool {
	return u != nil && len(u.additions) > 0
}

// foreign says why content that was kept in one rule cannot be written in another, or returns nil.
func foreign(kept, rule asn1.Rule) *flaw {
	if kept == 0 || kept == rule || kept == asn1.DER && rule == asn1.BER {
		return nil
	}
	return &flaw{
		fmt.Sprintf("content that can be written in %v", rule),
		fmt.Sprintf("unknown content that came in %v; remove it to write the rest", kept),
	}
}

var noAlternative = &flaw{"an alternative", "none"}
