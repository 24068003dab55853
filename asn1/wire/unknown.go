package wire

import (
	"fmt"

	"github.com/busyhour/busyhour/asn1"
)

// Unknown holds what a decoded value had that its Go type has no field for:
//
//   - additions, alternatives and IEs from a later release of the specification;
//   - the order and the criticalities of IEs, where they differ from the set's;
//   - bits that followed a PER message.
//
// An ordinary value has a nil *Unknown. Leave it in place, and an encoder writes its content
// again. Set it to nil, and the content is dropped.
type Unknown struct {
	rule      asn1.Rule      // the rule that additions and trailing are encoded in
	bitmap    int            // the length of the sender's extension bitmap, if that is longer than ours
	additions []addition     // in order; for a CHOICE, its one alternative
	trailing  asn1.BitString // the bits after the message

	// These are set only if the IEs did not come exactly as the set lists them.
	set *IESet
	ies []ieEntry // all the IEs, in the order in which they came

	repeats *repeatLayout // nil unless an entry has isMoved set

	isLenient bool // whether this is a message that was decoded in spite of problems
}

// An addition is an extension addition or an alternative that was not decoded.
type addition struct {
	// index is its place among the additions, or the tag of an OER alternative. BER needs none.
	// It is the index of a known addition if a lenient decoding found that one broken.
	index int
	data  []byte
}

// ensureUnknown returns *u, after allocating it if it is nil.
func (m *Memory) ensureUnknown(u **Unknown) *Unknown {
	if *u == nil {
		*u = &take[Unknown](m, unknownSlab, 1)[0]
	}
	return *u
}

// keepAddition adds an addition to *u. It reports false if the message cannot afford that.
func (d *decoding) keepAddition(u **Unknown, index int, data []byte) bool {
	kept := d.ensureUnknown(u)
	kept.rule = d.rule
	if n := len(kept.additions); n == cap(kept.additions) {
		if !d.Affords(nextCapacity(n), sizeOf[addition]()) {
			return false
		}
		kept.additions = withCapacity(&d.Memory, additionSlab, kept.additions, nextCapacity(n))
	}
	kept.additions = append(kept.additions, addition{index, data})
	return !d.Exhausted()
}

// HasAdditions reports whether there is an unknown addition or alternative.
//
//go:noinline
func (u *Unknown) HasAdditions() bool {
	return u != nil && len(u.additions) > 0
}

// HasTrailing reports whether bits followed the message.
func (u *Unknown) HasTrailing() bool {
	return u != nil && u.trailing.Len > 0
}

// checkKeptRule checks that octets which were kept in one rule can be written in another. Without
// their type they cannot be converted. So the rules must be the same, except that DER is valid BER.
func checkKeptRule(kept, rule asn1.Rule) *mismatch {
	if kept == 0 || kept == rule || kept == asn1.DER && rule == asn1.BER {
		return nil
	}
	return &mismatch{
		fmt.Sprintf("content that can be written in %v", rule),
		fmt.Sprintf("unknown content that came in %v; remove it to write the rest", kept),
	}
}

var noAlternative = &mismatch{"an alternative", "none"}
