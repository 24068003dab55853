package check

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// This file resolves the values of types that have no members. Its functions work as
// [checker.fillValue] describes.

const (
	// maxDigits bounds a number, since converting one takes more than linear time. It also
	// bounds the text of an identifier that is used within another, which could double at each step.
	maxDigits = 10_000
	// maxTextSize bounds a string that is joined from others, which could double at each step.
	maxTextSize = 1 << 20
)

func booleanValue(v *schema.Value, node *syntax.Value) bool {
	if node.Form != syntax.Keyword {
		return false
	}
	if node.Text == "TRUE" {
		v.SetN(1)
		return true
	}
	return node.Text == "FALSE"
}

func (c *checker) integerValue(v *schema.Value, node *syntax.Value) bool {
	if node.Form != syntax.Number {
		return false
	}
	if len(node.Text) > maxDigits {
		c.errs.Addf(node.Pos, "this number passes the limit of %d digits", maxDigits)
		return false
	}
	n, _ := new(big.Int).SetString(node.Text, 10) // the lexer has seen only digits
	v.SetInt(asn1.IntFromBig(n))
	return true
}

var specialReals = map[string]float64{"PLUS-INFINITY": math.Inf(1), "MINUS-INFINITY": math.Inf(-1), "NOT-A-NUMBER": math.NaN()}

// realValue resolves the notations of X.680 21.6.
func (c *checker) realValue(s scope, v *schema.Value, node *syntax.Value) bool {
	text := node.Text
	switch node.Form {
	case syntax.Keyword:
		f, ok := specialReals[text]
		v.SetFloat(f)
		return ok
	case syntax.Braced:
		parts := c.value(s, c.preludeType("RealParts"), node)
		if parts == nil {
			return false
		}
		c.checkValueAtEnd(node.Pos, parts, c.errs.Addf)
		text = floatLiteral(parts)
	case syntax.Number, syntax.Real:
	default:
		return false
	}
	f, _ := strconv.ParseFloat(text, 64) // out of range gives the nearest, an infinity
	v.SetFloat(f)
	return true
}

// floatLiteral writes { mantissa m, base b, exponent e } in Go's notation, so that
// [strconv.ParseFloat] does the rounding.
func floatLiteral(parts *schema.Value) string {
	items := parts.Items()
	mantissa, base, exponent := items[0].Int(), items[1].Int(), items[2].Int()
	if base == asn1.NewInt(2) {
		return fmt.Sprintf("%#xp%s", mantissa.Big(), exponent.String())
	}
	return mantissa.String() + "e" + exponent.String()
}

// stringValue resolves a BIT STRING or OCTET STRING (X.680 22.9, 23.3).
func (c *checker) stringValue(v *schema.Value, node *syntax.Value) bool {
	var bits asn1.BitString
	switch node.Form {
	case syntax.BinaryString:
		for i, digit := range node.Text {
			bits.Set(i, digit == '1')
		}
	case syntax.HexString:
		for _, digit := range node.Text {
			nibble, _ := strconv.ParseUint(string(digit), 16, 8)
			for mask := uint64(8); mask != 0; mask >>= 1 {
				bits.Set(bits.Len, nibble&mask != 0)
			}
		}
	case syntax.Containing:
		c.errs.Addf(node.Pos, "a value given with CONTAINING is not supported; give its octets")
		return false
	default:
		entries, ok := c.entries(node)
		if !ok || v.Type.Kind != schema.BitString {
			return false
		}
		bits, ok = c.namedBits(v.Type, entries)
		if !ok {
			return false
		}
	}

	v.SetBits(bits)
	if v.Type.Kind == schema.OctetString {
		v.SetN(0) // it has no count of bits, and its last octet is padded with zeros
	}
	return true
}

// namedBits resolves { name, name }, which lists the bits that are set.
func (c *checker) namedBits(t *schema.Type, entries []syntax.Entry) (bits asn1.BitString, ok bool) {
	for _, entry := range entries {
		i := slices.IndexFunc(t.Named, func(n schema.NamedNumber) bool {
			return len(entry) == 1 && entry[0].Form == syntax.Named && entry[0].Ref.Name.Text == n.Name
		})
		if i < 0 {
			c.errs.Addf(entry[0].Pos, "expected the name of one of the type's bits")
			return bits, false
		}
		bit, _ := t.Named[i].Value.Int().Int64() // at most maxNamedBit
		bits.Set(int(bit), true)
	}
	return bits, true
}

// textValue resolves a string, a character by its numbers, or a list of those (X.680 41.8).
func (c *checker) textValue(s scope, v *schema.Value, node *syntax.Value) bool {
	if node.Form == syntax.CharString {
		v.SetData(node.Text)
		return true
	}
	entries, ok := c.entries(node)
	if !ok || len(entries) == 0 || slices.ContainsFunc(entries, func(entry syntax.Entry) bool { return len(entry) != 1 }) {
		return false
	}
	if entries[0][0].Form == syntax.Number {
		return c.characterByCode(s, v, entries)
	}

	for _, entry := range entries {
		part := c.value(s, v.Type, entry[0])
		if part == nil {
			return false
		}
		v.SetData(v.Data() + part.Data())
		if len(v.Data()) > maxTextSize {
			c.errs.Addf(node.Pos, "this string passes the limit of %d MiB", maxTextSize>>20)
			return false
		}
	}
	return true
}

// characterByCode resolves a character that is given by its place in a code table.
func (c *checker) characterByCode(s scope, v *schema.Value, parts []syntax.Entry) bool {
	var bitsPerPart int
	switch len(parts) {
	case 2: // {column, row}, in ASCII
		bitsPerPart = 4
	case 4: // {group, plane, row, cell}, in Unicode
		bitsPerPart = 8
	default:
		return false
	}

	ok := true
	code := int64(0)
	for _, part := range parts {
		n, valid := c.smallInteger(s, part[0], "a part of a character's code", 0, 1<<bitsPerPart-1)
		code = code<<bitsPerPart | n
		ok = ok && valid
	}
	v.SetData(string(rune(min(code, unicode.MaxRune))))
	return ok
}

// wellKnownArcs holds the arcs that may be written without a number, by the arcs above
// them (X.660 Annexes A to C).
var wellKnownArcs = map[string]map[string]int{
	"":  {"itu-t": 0, "ccitt": 0, "itu-r": 0, "iso": 1, "joint-iso-itu-t": 2, "joint-iso-ccitt": 2},
	"0": {"recommendation": 0, "question": 1, "administration": 2, "network-operator": 3, "identified-organization": 4},
	"1": {"standard": 0, "registration-authority": 1, "member-body": 2, "identified-organization": 3},
}

func wellKnownArc(above []string, name string) (int, bool) {
	parent := strings.Join(above, ".")
	if parent == "0.0" && len(name) == 1 { // the series of ITU-T Recommendations, a(1) to z(26)
		return int(name[0]-'a') + 1, true
	}
	n, ok := wellKnownArcs[parent][name]
	return n, ok
}

// oidValue resolves { arc arc(n) value ... } (X.680 32.3).
func (c *checker) oidValue(s scope, v *schema.Value, node *syntax.Value) bool {
	entries, ok := c.entries(node)
	if !ok || len(entries) != 1 {
		return false
	}

	var arcs []string
	for _, part := range entries[0] {
		var arc *schema.Value
		switch part.Form {
		case syntax.Named:
			if n, ok := wellKnownArc(arcs, part.Ref.Name.Text); ok && !c.defines(s, part.Ref.Name.Text) {
				arcs = append(arcs, strconv.Itoa(n))
				continue
			}
			arc = resolveAs[*schema.Value](c, s, part.Ref)
		case syntax.Numbered:
			arc = c.value(s, c.integer, part.Inner)
		default:
			arc = c.value(s, c.integer, part)
		}
		if arc == nil {
			return false
		}

		// A RELATIVE-OID may stand anywhere for its arcs, and an OBJECT IDENTIFIER at the start.
		standsForArcs := arc.Type.Kind == schema.RelativeOID || arc.Type.Kind == schema.OID && arcs == nil
		switch {
		case arc.Type.Kind == schema.Integer && arc.Int().Sign() >= 0:
			arcs = append(arcs, arc.Int().String())
		case standsForArcs && len(arc.Data()) < maxDigits:
			arcs = append(arcs, arc.Data())
		default:
			c.errs.Addf(part.Pos, "expected an arc: a number that is not negative")
			return false
		}
	}
	v.SetData(strings.Join(arcs, "."))
	return true
}
