package check_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// bounds describes the bounds of an INTEGER, or else the size of t, as PER and OER see them.
func bounds(t *schema.Type) (per, oer string) {
	per, oer = t.Size.String(), t.NonExtensibleSize.String()
	if t.Kind == schema.Integer {
		per, oer = t.Range.String(), t.NonExtensibleRange.String()
	}
	if t.Range.Extensible || t.Size.Extensible {
		per += ", ..."
	}
	return per, oer
}

func TestBounds(t *testing.T) {
	tests := []struct {
		notation, per, oer string
		checks             int // how many constraints are left for a codec to test
	}{
		{"INTEGER (0<..<8)", "1..7", "1..7", 0},
		{"INTEGER (0..7) (MIN<..MAX)", "1..7", "1..7", 0},
		{"INTEGER (0..7 ^ 5..9)", "5..7", "5..7", 0},
		{"INTEGER (1 | 4)", "1..4", "1..4", 1},
		{"INTEGER (0..7 EXCEPT 7)", "0..7", "0..7", 1},
		{"INTEGER (1 | CONSTRAINED BY {})", "MIN..MAX", "MIN..MAX", 0},

		// Only the last constraint's extension marker counts.
		{"INTEGER (0..7, ..., 9)", "0..7, ...", "MIN..MAX", 0},
		{"INTEGER (0..99) (0..7, ...)", "0..7, ...", "0..99", 1},
		{"INTEGER (0..7, ...) (1..3)", "1..3", "1..3", 0},
		{"INTEGER (B) B ::= INTEGER (0..7, ...)", "0..7", "0..7", 0},

		{"OCTET STRING (SIZE (2 | 4))", "SIZE (2..4)", "SIZE (2..4)", 1},
		{"SEQUENCE SIZE (1..2, ...) OF NULL", "SIZE (1..2), ...", "SIZE (0..MAX)", 0},
		{`IA5String (SIZE (1) | FROM ("a"))`, "SIZE (0..MAX)", "SIZE (0..MAX)", 1},
	}
	for _, want := range tests {
		a := firstType(t, "A ::= "+want.notation)
		got := want
		got.per, got.oer = bounds(a)
		got.checks = len(a.Checks)
		if got != want {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
	}
}

func TestAlphabet(t *testing.T) {
	for constraint, want := range map[string]string{ // the first and last of each run
		`(FROM ("cab" | "x".."z"))`:           "acxz",
		`(FROM ("a".."e" EXCEPT "c"))`:        "abde",
		`(FROM ("a".."e")) (FROM ("d"..MAX))`: "de",
		`(FROM ("a") | FROM ("c"))`:           "aacc",
		`(FROM ("a".."e", ...))`:              "",
		`(FROM ("a") | SIZE (1))`:             "",
	} {
		if got := string(firstType(t, "A ::= IA5String "+constraint).Alphabet); got != want {
			t.Errorf("%s: got %q, want %q", constraint, got, want)
		}
	}
}

func TestFloatBits(t *testing.T) {
	for components, want := range map[string]int{
		"mantissa (-16777215..16777215), base (2), exponent (-149..104)": 32,
		"mantissa (-16777215..16777216), base (2), exponent (-149..104)": 64,
		"mantissa (0..9), base (2), exponent (0..972)":                   0,
		"mantissa (0..9), base (10), exponent (0..9)":                    0,
	} {
		if got := firstType(t, "A ::= REAL (WITH COMPONENTS { "+components+" })").FloatBits; got != want {
			t.Errorf("%s: got %d bits, want %d", components, got, want)
		}
	}
}

func TestPredefinedIdentification(t *testing.T) {
	for identification, want := range map[string]bool{
		"fixed : NULL":                         true,
		"WITH COMPONENTS { fixed PRESENT }":    true,
		"WITH COMPONENTS { syntaxes PRESENT }": false, // they may still have any values
		"syntax : { 1 2 }":                     false,
	} {
		a := firstType(t, "A ::= EMBEDDED PDV (WITH COMPONENTS { ..., identification ("+identification+") })")
		if got := a.Predefined != nil; got != want {
			t.Errorf("%s: predefined is %t", identification, got)
		}
	}
}

func TestValuesMeetConstraints(t *testing.T) {
	const record = "SEQUENCE { a INTEGER OPTIONAL, b NULL OPTIONAL } "
	tests := []struct{ notation, allowed, refused string }{
		{"INTEGER (ALL EXCEPT 3)", "4", "3"},
		{"REAL (0<..1)", "1", "0"},
		{"ENUMERATED { a, b } (a)", "a", "b"},
		{`IA5String (FROM ("a".."c"))`, `"cab"`, `"cd"`},
		{`IA5String (PATTERN "[^b]#(,2)${0, 0, 0, 65}")`, `"aa$A"`, `"aaa$A"`},
		{"B (WITH COMPONENT (0..1)) B ::= SEQUENCE OF INTEGER", "{ 0, 1 }", "{ 0, 2 }"},
		{record + "(WITH COMPONENTS { ..., a (1) })", "{ b NULL }", "{ a 2 }"},
		{record + "(WITH COMPONENTS { ..., a PRESENT })", "{ a 1, b NULL }", "{ b NULL }"},
		{record + "(WITH COMPONENTS { a })", "{ a 1 }", "{ a 1, b NULL }"},
	}
	for _, test := range tests {
		_, errs := checkText(module("A ::= " + test.notation + " allowed A ::= " + test.allowed + "\nrefused A ::= " + test.refused))
		var lines []int
		for _, err := range errs {
			line, _ := err.Pos.LineColumn()
			lines = append(lines, line)
		}
		if !slices.Equal(lines, []int{2}) || !strings.Contains(errs[0].Message, "outside its type's constraint") {
			t.Errorf("%s: want only %s refused, got\n%v", test.notation, test.refused, errs)
		}
	}
}
