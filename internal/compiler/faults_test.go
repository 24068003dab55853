package compiler_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/extract"
)

func TestAFaultLeavesOutOnlyWhatReachesIt(t *testing.T) {
	const table = class + "A ::= SEQUENCE { id C.&id ({S}), v C.&Type ({S}{@id}) }\n"
	tests := []struct{ body, leftOut string }{
		{"A ::= SEQUENCE { b B } B ::= SEQUENCE OF Gone", "A B"},
		{"A ::= SEQUENCE { b B OPTIONAL } B ::= SEQUENCE { a A, c Gone }", "A B"},
		{"A ::= INTEGER (0..most) most INTEGER ::= TRUE", "A"},
		{"A ::= SEQUENCE { b B }\nB ::= SEQUENCE { a NULL b NULL }", "A B"},
		{"A ::= INTEGER\n(0..7))", "A"},
		{"A ::= OCTET STRING (CONTAINING B) B ::= Gone", "A B"},
		{"A ::= SEQUENCE { COMPONENTS OF B } B ::= SEQUENCE { a Gone }", "A B"},
		{"A ::= SEQUENCE { a [0] NULL OPTIONAL, b [0] NULL }", "A"},
		{"A ::= SEQUENCE { a A }", "A"},
		{"A ::= B B ::= A", "A B"},
		{"A ::= B B ::= NULL B ::= BOOLEAN", "A B"},
		{"A ::= B B ::= NULL B ::=  NULL", ""},
		{"P { T } ::= SEQUENCE OF T A ::= P { SEQUENCE { a Gone } } B ::= P { NULL }", "A"},
		{"P { T } ::= SEQUENCE { a T, b Gone } A ::= P { NULL } B ::= P { NULL }", "A B"},
		{table + "S C ::= { { Gone IS 1 } }", "A"},
		{table + "S C ::= { { NULL IS gone } }", "A"},
		{table + "S C ::= { gone }", "A"},
		{class + "A ::= C.&id ({S}) S C ::= { { Gone IS 1 } }", ""},
		{"IMPORTS X, Y FROM Missing; A ::= X", "A"},
		{"IMPORTS Shwon FROM Other; A ::= Shwon" + other, "A"},
		{"IMPORTS Shwon, Hidden FROM Other; A ::= Hidden" + other, ""},
		{"A ::= SEQUENCE { a INTEGER (0..7) DEFAULT 9, b_c NULL }", ""},
		{"unused INTEGER (0..7) ::= 9", ""},
	}
	for _, test := range tests {
		text := "M DEFINITIONS AUTOMATIC TAGS ::= BEGIN " + test.body + "\nSound ::= NULL END"
		s, err := compiler.Options{}.Compile(extract.Source{Name: "m.asn", Text: text})
		if err != nil {
			t.Errorf("%s: %v", test.body, err)
			continue
		}
		var names []string
		for _, left := range s.LeftOut {
			names = append(names, left.Name.Name)
			_, err := s.Lookup(left.Name.Name)
			if err == nil || !strings.HasPrefix(err.Error(), "m.asn:") {
				t.Errorf("%s: looking up %s gives %v", test.body, left.Name, err)
			}
		}
		if !slices.Equal(names, strings.Fields(test.leftOut)) || s.Errors == nil || s.Warnings == nil {
			t.Errorf("%s: left out %v, want %s; warnings %q", test.body, names, test.leftOut, s.Warnings)
		}
	}
}
