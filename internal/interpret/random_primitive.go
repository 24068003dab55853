package interpret

import (
	"fmt"
	"math"
	"math/big"
	"regexp/syntax"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// primitive makes a value that holds no other. It reports false if the value breaks its range or size.
func (r *Random) primitive(t *schema.Type, v *schema.Value, g goals) bool {
	switch t.Kind {
	case schema.Boolean:
		v.SetN(r.rng.Int64N(2))
	case schema.Integer:
		v.SetInt(r.integer(t, g))
		return t.NonExtensibleRange.Holds(v.Int())
	case schema.Enumerated:
		v.SetN(t.Enum.Number(r.rng.IntN(t.Enum.Count)))
	case schema.Real:
		v.SetFloat(r.real(g))
	case schema.BitString:
		var s asn1.BitString
		for i := range r.size(t, g, 40) {
			s.Set(i, r.rng.IntN(2) == 0)
		}
		// End with a 1, because encoders drop trailing zeros among named bits.
		if _, fixed := t.FixedSize(); t.HasNamedBits() && !fixed && s.Len > 0 {
			s.Set(s.Len-1, true)
		}
		v.SetBits(s)
	case schema.OctetString:
		v.SetData(r.octets(r.size(t, g, 20)))
	case schema.OID, schema.RelativeOID:
		v.SetData(fmt.Sprintf("%d.%d", r.rng.IntN(3), r.rng.IntN(40)))
		for range r.rng.IntN(6) {
			v.SetData(v.Data() + fmt.Sprint(".", r.rng.Uint32()>>r.rng.IntN(32)))
		}
	case schema.Text:
		v.SetData(r.text(t, g))
	case schema.Open: // an OCTET STRING in BER, and just octets in the other rules
		v.SetData("\x04\x02" + r.octets(2))
	}
	return !t.Kind.HasSize() || t.NonExtensibleSize.Holds(v.Size())
}

func (r *Random) octets(n int) string {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(r.rng.Uint32())
	}
	return asString(data)
}

// isBeyond decides whether a value is to lie outside the root of its constraint.
func (r *Random) isBeyond(extensible bool) bool {
	return extensible && r.Beyond && r.rng.IntN(8) == 0
}

// narrowed returns the bounds that the goals leave of a range.
func (g goals) narrowed(bounds wire.Range) wire.Range {
	for _, c := range g {
		if c.Op == schema.Within && c.Range.HasMin && (!bounds.HasMin || c.Range.Min.Cmp(bounds.Min) > 0) {
			bounds.Min, bounds.HasMin = c.Range.Min, true
		}
		if c.Op == schema.Within && c.Range.HasMax && (!bounds.HasMax || c.Range.Max.Cmp(bounds.Max) < 0) {
			bounds.Max, bounds.HasMax = c.Range.Max, true
		}
	}
	return bounds
}

// integer returns a number. It favours those at or near the bounds, because encodings change there.
func (r *Random) integer(t *schema.Type, g goals) asn1.Int {
	bounds := g.narrowed(t.Range)
	if r.isBeyond(t.Range.Extensible) && t.Checks == nil {
		return asn1.NewInt(int64(r.rng.Uint64()) >> r.rng.IntN(64))
	}
	offset := new(big.Int).SetBytes([]byte(r.octets(10)))
	offset.Rsh(offset, uint(r.rng.IntN(96)))
	if bounds.HasMin && bounds.HasMax {
		span := new(big.Int).Sub(bounds.Max.Big(), bounds.Min.Big())
		offset.Mod(offset, span.Add(span.Abs(span), big.NewInt(1)))
	}
	downward := r.rng.IntN(3) == 0
	switch {
	case bounds.HasMax && (downward || !bounds.HasMin):
		offset.Sub(bounds.Max.Big(), offset)
	case bounds.HasMin:
		offset.Add(bounds.Min.Big(), offset)
	case downward:
		offset.Neg(offset)
	}
	return asn1.IntFromBig(offset)
}

// size returns a size that is at most spread above the minimum. If the maximum is small, it sometimes returns that.
func (r *Random) size(t *schema.Type, g goals, spread int) int {
	bounds := r.chooseGoals(g.inner(schema.Size, nil)).narrowed(wire.Range{
		Min: asn1.NewInt(int64(t.Size.Min)), Max: asn1.NewInt(int64(t.Size.Max)), HasMin: true, HasMax: true,
	})
	least, _ := bounds.Min.Int64()
	most, _ := bounds.Max.Int64()
	switch {
	case !r.wantsOptional() || most < least:
		return int(least)
	case most < int64(10*spread) && r.isBeyond(t.Size.Extensible) && t.Checks == nil:
		return int(most) + 1
	case most < int64(10*spread) && r.rng.IntN(10) == 0:
		return int(most)
	}
	return int(least + r.rng.Int64N(min(most-least, int64(spread))+1))
}

func (r *Random) real(g goals) float64 {
	// Few enough bits for the IEEE forms of OER.
	f := math.Ldexp(float64(r.rng.IntN(1<<20)-1<<19), r.rng.IntN(60)-40)
	for _, c := range g {
		switch c.Op {
		case schema.AtLeast:
			f = max(f, c.Value.Float())
		case schema.AtMost:
			f = min(f, c.Value.Float())
		}
	}
	return f
}

// text returns a character string or a time.
func (r *Random) text(t *schema.Type, g goals) string {
	moment := time.Unix(r.rng.Int64N(math.MaxInt32), 0).UTC()
	switch t.Charset {
	case wire.UTCTime:
		return moment.Format("060102150405Z")
	case wire.GeneralizedTime:
		return moment.Format("20060102150405Z")
	case wire.Date:
		return moment.AddDate(r.rng.IntN(700)-300, 0, 0).Format(time.DateOnly)
	case wire.TimeOfDay:
		return moment.Format(time.TimeOnly)
	case wire.DateTime:
		return moment.Format("2006-01-02T15:04:05")
	}
	alphabet := schema.Alphabet(t.Charset.Alphabet())
	if t.Alphabet != nil {
		alphabet = t.Alphabet
	} else {
		// These ranges have printable characters of each length in UTF-8.
		alphabet = alphabet.Intersect(schema.Alphabet{' ', '~', 'À', 'ÿ', 'Ω', 'ω', '中', '丰', '😀', '😏'})
	}
	if t.Charset.IsOctets() {
		alphabet = alphabet.Intersect(schema.Alphabet{0, utf8.RuneSelf - 1})
	}
	var s strings.Builder
	for _, c := range g {
		switch c.Op {
		case schema.From:
			alphabet = alphabet.Intersect(c.Alphabet)
		case schema.Matches:
			if re, err := syntax.Parse(c.Pattern.String(), syntax.Perl); err == nil {
				r.match(&s, re, alphabet)
				return s.String()
			}
		}
	}
	for range r.size(t, g, 20) {
		r.character(&s, alphabet)
	}
	return s.String()
}

// character writes one character of the alphabet, which is a list of pairs of bounds.
func (r *Random) character(s *strings.Builder, alphabet schema.Alphabet) {
	surrogates := schema.Alphabet{0xd800, 0xdfff} // which are no characters
	alphabet = alphabet.Except(surrogates)
	if len(alphabet) > 0 {
		run := alphabet[2*r.rng.IntN(len(alphabet)/2):]
		s.WriteRune(run[0] + r.rng.Int32N(run[1]-run[0]+1))
	}
}

// match writes a string that a pattern matches.
func (r *Random) match(s *strings.Builder, re *syntax.Regexp, alphabet schema.Alphabet) {
	subs, times := re.Sub, 1
	switch re.Op {
	case syntax.OpLiteral:
		s.WriteString(string(re.Rune))
	case syntax.OpCharClass:
		r.character(s, alphabet.Intersect(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		r.character(s, alphabet)
	case syntax.OpAlternate:
		subs = subs[r.rng.IntN(len(subs)):][:1]
	case syntax.OpQuest:
		times = r.rng.IntN(2)
	case syntax.OpStar:
		times = r.rng.IntN(4)
	case syntax.OpPlus:
		times = 1 + r.rng.IntN(4)
	case syntax.OpRepeat:
		times = re.Min + r.rng.IntN(max(re.Max-re.Min, 0)+1)
	}
	for range times {
		for _, sub := range subs {
			r.match(s, sub, alphabet)
		}
	}
}
