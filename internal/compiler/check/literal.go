package check

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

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
		c.checkValueLast(node.Pos, parts, c.errs.Addf)
		mantissa, base, exponent := parts.Items()[0].Int(), parts.Items()[1].Int(), parts.Items()[2].Int()
		text = mantissa.String() + "e" + exponent.String()
		if base == asn1.NewInt(2) {
			text = strings.Replace("0x"+mantissa.Big().Text(16), "0x-", "-0x", 1) + "p" + exponent.String()
		}
	case syntax.Number, syntax.Real:
	default:
		return false
	}
	f, _ := strconv.ParseFloat(text, 64) // out of range gives the nearest, an infinity
	v.SetFloat(f)
	return true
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
		runs, ok := c.runs(node)
		if !ok || v.Type.Kind != schema.BitString {
			return false
		}
		for _, run := range runs {
			i := slices.IndexFunc(v.Type.Named, func(n schema.NamedNumber) bool {
				return len(run) == 1 && run[0].Form == syntax.Named && run[0].Ref.Name.Text == n.Name
			})
			if i < 0 {
				c.errs.Addf(run[0].Pos, "expected the name of one of the type's bits")
				return false
			}
			bit, _ := v.Type.Named[i].Value.Int().Int64()
			bits.Set(int(bit), true)
		}
	}
	v.SetBits(bits)
	if v.Type.Kind == schema.OctetString {
		v.SetN(0)
	}
	return true
}

// textValue resolves a string, a character by its numbers, or a list of those (X.680 41.8).
func (c *checker) textValue(s scope, v *schema.Value, node *syntax.Value) bool {
	if node.Form == syntax.CharString {
		v.SetData(node.Text)
		return true
	}
	runs, ok := c.runs(node)
	if !ok || len(runs) == 0 || slices.ContainsFunc(runs, func(run []*syntax.Value) bool { return len(run) != 1 }) {
		return false
	}
	if runs[0][0].Form == syntax.Number {
		width := map[int]int{2: 4, 4: 8}[len(runs)] // {column, row} or {group, plane, row, cell}
		code := int64(0)
		for _, run := range runs {
			n, valid := c.smallInteger(s, run[0], "a part of a character's code", 0, 1<<width-1)
			code, ok = code<<width|n, ok && valid && width > 0
		}
		v.SetData(string(rune(min(code, unicode.MaxRune))))
		return ok
	}
	for _, run := range runs {
		part := c.value(s, v.Type, run[0])
		if part == nil {
			return false
		}
		v.SetData(v.Data() + part.Data())
		if len(v.Data()) > 1<<20 {
			c.errs.Addf(node.Pos, "this string passes the limit of 1 MiB")
			return false
		}
	}
	return true
}

// wellKnownArcs are the names that need no number, by the arcs above them (X.660 Annexes A to C).
var wellKnownArcs = map[string]map[string]int{
	"":  {"itu-t": 0, "ccitt": 0, "itu-r": 0, "iso": 1, "joint-iso-itu-t": 2, "joint-iso-ccitt": 2},
	"0": {"recommendation": 0, "question": 1, "administration": 2, "network-operator": 3, "identified-organization": 4},
	"1": {"standard": 0, "registration-authority": 1, "member-body": 2, "identified-organization": 3},
}

func wellKnownArc(above []string, name string) (int, bool) {
	parent := strings.Join(above, ".")
	if parent == "0.0" && len(name) == 1 { // the series of Recommendations
		return int(name[0]-'a') + 1, true
	}
	n, ok := wellKnownArcs[parent][name]
	return n, ok
}

// oidValue resolves { arc arc(n) value ... } (X.680 32.3).
func (c *checker) oidValue(s scope, v *schema.Value, node *syntax.Value) bool {
	runs, ok := c.runs(node)
	if !ok || len(runs) != 1 {
		return false
	}
	var arcs []string
	for _, part := range runs[0] {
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
		switch {
		case arc == nil:
			return false
		case arc.Type.Kind == schema.Integer && arc.Int().Sign() >= 0:
			arcs = append(arcs, arc.Int().String())
		case len(arc.Data()) < maxDigits && (arc.Type.Kind == schema.RelativeOID || arc.Type.Kind == schema.OID && arcs == nil):
			arcs = append(arcs, arc.Data())
		default:
			c.errs.Addf(part.Pos, "expected an arc: a number that is not negative")
			return false
		}
	}
	v.SetData(strings.Join(arcs, "."))
	return true
}
