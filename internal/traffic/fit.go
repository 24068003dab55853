package traffic

import (
	"math"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
)

// pick returns the plan's candidate that fits the message b best, or its fallback if none fits.
func (r *Reader) pick(p *plan, b []byte) candidate {
	best, fewest := p.fallback, math.MaxInt
	for _, c := range p.trials {
		unknown, fits := r.try(c, b)
		if fits && unknown < fewest {
			best, fewest = c, unknown
		}
		if fewest == 0 {
			break
		}
	}
	return best
}

// try reports whether b is a message of the candidate c, and how many of its parts c does not know.
//
// It is not enough that b decodes. S1AP, NGAP and similar protocols share one outer
// structure, and each keeps an unknown procedure or IE as octets. So more than two
// thirds of the parts must be known. That still allows for a sender on a later
// release, or one that makes mistakes.
func (r *Reader) try(c candidate, b []byte) (unknown int, fits bool) {
	r.arena.Reset()
	limits := asn1.Option{
		Arena:            &r.arena,
		MaxSize:          r.Limits.MaxSize,
		MaxDepth:         r.Limits.MaxDepth,
		MaxEmptyElements: r.Limits.MaxEmptyElements,
		MaxMemory:        r.Limits.MaxMemory,
	}
	var problems []error
	v, err := interpret.Decode(c.typ, c.rule, b, nil, limits, asn1.Lenient(&problems))
	if err != nil {
		return 0, false
	}
	var parts partCount
	parts.add(v)
	unknown = max(parts.unknown, len(problems)) // not the sum, because a broken part counts in both
	return unknown, unknown == 0 || parts.known > 2*unknown
}

// A partCount counts the open types in a value, by whether they were decoded. An unknown alternative counts as unknown too.
type partCount struct{ known, unknown int }

func (c *partCount) add(v *schema.Value) {
	if !v.Present() {
		return
	}
	items := v.Items()
	switch t := v.Type; {
	case t.Kind == schema.Open && items != nil:
		c.known++
	case t.IsSelected(), t.Kind == schema.Choice && v.N() < 0:
		c.unknown++
	}
	for i := range items {
		c.add(&items[i])
	}
}
