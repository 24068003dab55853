package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// format writes a value in a short form. An absent member is a hyphen.
func format(v *schema.Value) string {
	if !v.Present() {
		return "-"
	}
	switch v.Type.Kind {
	case schema.Boolean, schema.Integer, schema.Enumerated:
		return v.Int().String()
	case schema.Real:
		return fmt.Sprint(v.Float())
	case schema.BitString:
		return fmt.Sprintf("%x/%d", v.Data(), v.N())
	case schema.OctetString, schema.Open:
		return fmt.Sprintf("%x", v.Data())
	case schema.Text, schema.OID:
		return v.Data()
	case schema.Choice:
		return v.Type.Fields[v.N()].Name + ":" + format(&v.Items()[0])
	}

	var items []string
	for _, item := range v.Items() {
		items = append(items, format(&item))
	}
	return "{" + strings.Join(items, " ") + "}"
}

func TestValues(t *testing.T) {
	tests := []struct{ notation, value, want string }{
		{"BOOLEAN", "TRUE", "1"},
		{"INTEGER", "-18446744073709551616", "-18446744073709551616"},
		{"INTEGER { b(2) }", "b b INTEGER ::= 3", "2"},
		{"REAL", "MINUS-INFINITY", "-Inf"},
		{"REAL", "{ mantissa -17, base 2, exponent -1 }", "-8.5"},
		{"REAL", "{ mantissa 17, base 10, exponent -1 }", "1.7"},
		{"BIT STRING", "'A'H", "a0/4"},
		{"BIT STRING { b(1) }", "'0100'B", "40/2"},
		{"BIT STRING { b(1) } (SIZE (12))", "{ b }", "4000/12"},
		{"OCTET STRING", "'1'B", "80"},
		{"UTF8String", `{ "caf", {0, 0, 0, 233}, {2, 1} }`, "café!"},
		{"OBJECT IDENTIFIER", "{ itu-t recommendation h 248 }", "0.0.8.248"},
		{"OBJECT IDENTIFIER", "{ b x(3) c } b OBJECT IDENTIFIER ::= { iso 2 } c RELATIVE-OID ::= { 4 5 }", "1.2.3.4.5"},
		{"SET { b INTEGER, c NULL OPTIONAL, d INTEGER }", "{ d 2, b 1 }", "{1 - 2}"},
		{"SEQUENCE OF CHOICE { b INTEGER, c BOOLEAN }", "{ b : 5, item c : FALSE }", "{b:5 c:0}"},
		{"ANY", "NULL", "0500"},
		{"EXTERNAL", "{ identification syntax : { 1 2 }, data-value 'AB'H }", "{1.2 - - octet-aligned:ab}"},

		// A named value is converted to the type that is needed.
		{"REAL", "b b INTEGER ::= 3", "3"},
		{"ENUMERATED { x(5) }", "b b ENUMERATED { x(1) } ::= x", "5"},
		{"SEQUENCE OF REAL", "b b SEQUENCE OF INTEGER ::= { 1, 2 }", "{1 2}"},
	}
	for _, test := range tests {
		s := mustCheck(t, module("a "+test.notation+" ::= "+test.value))
		if got := format(s.Constants[0].Value); got != test.want {
			t.Errorf("%s ::= %s: got %s, want %s", test.notation, test.value, got, test.want)
		}
	}
}
