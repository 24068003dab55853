package syntax

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// parseBody parses the body of a module. The body begins on line 1.
func parseBody(body string) (*Module, Errors) {
	var errs Errors
	modules := Parse(&File{Name: "m.asn", Text: "M DEFINITIONS ::= BEGIN " + body + "\nEND"}, &errs)
	return modules[0], errs
}

func TestHeader(t *testing.T) {
	tests := []struct {
		header     string
		arcs       string
		tagging    Tagging
		extensible bool
	}{
		{"M DEFINITIONS", "", Explicit, false},
		{"M DEFINITIONS IMPLICIT TAGS", "", Implicit, false},
		{"M DEFINITIONS XER INSTRUCTIONS AUTOMATIC TAGS EXTENSIBILITY IMPLIED", "", Automatic, true},
		{`M { iso(1) standard 8571 } "/ISO/Standard/8571" DEFINITIONS`, " 1 8571", Explicit, false},
	}
	for _, test := range tests {
		var errs Errors
		modules := Parse(&File{Text: test.header + " ::= BEGIN END"}, &errs)
		if errs != nil {
			t.Fatal(errs)
		}
		m := modules[0]
		if m.OID.Arcs() != test.arcs || m.Tagging != test.tagging || m.Extensible != test.extensible {
			t.Errorf("%s: got arcs %q, tagging %d, extensible %t", test.header, m.OID.Arcs(), m.Tagging, m.Extensible)
		}
	}
}

func TestImports(t *testing.T) {
	tests := []struct{ imports, want string }{
		{"A, b FROM X C{} FROM Y", "X.A X.b Y.C"},
		{"A FROM X { 1 2 } WITH SUCCESSORS B FROM Y", "X.A Y.B"},

		// A name in lower case after the module's is its identifier, unless it begins the next list.
		{"A FROM X x-id B FROM Y", "X.A Y.B"},
		{"A FROM X b FROM Y", "X.A Y.b"},
		{"A FROM X b, c FROM Y", "X.A Y.b Y.c"},
	}
	for _, test := range tests {
		m, errs := parseBody("IMPORTS " + test.imports + ";")
		var got []string
		for _, from := range m.Imports {
			for _, name := range from.Names {
				got = append(got, from.From.Text+"."+name.Text)
			}
		}
		if !slices.Equal(got, strings.Fields(test.want)) || errs != nil {
			t.Errorf("%s: got %v and errors %v, want %s", test.imports, got, errs, test.want)
		}
	}
}

func TestModuleEqual(t *testing.T) {
	original, _ := parseBody("A ::= INTEGER (0..7)")
	for body, want := range map[string]bool{
		"A::=INTEGER -- a comment\n( 0 .. 7 )": true,
		"A ::= INTEGER (0..8)":                 false,
	} {
		m, _ := parseBody(body)
		if got := m.Equal(original); got != want {
			t.Errorf("%q: Equal is %t", body, got)
		}
	}
}

func TestSyntaxErrors(t *testing.T) {
	tests := []struct {
		body string
		want []string // each is a line's number and a part of its message
	}{
		// Tokens.
		{"A ::= SEQUENCE { é }", []string{"1: unexpected character 'é'"}},
		{"my_value INTEGER ::= 1\nA ::= INTEGER (0..my_value)", []string{"1: cannot hold _", "2: cannot hold _"}},
		{"A ::= NULL /* never", []string{"1: never closed", "2: expected END"}},
		{`a IA5String ::= "never`, []string{"1: never closed", "2: expected a value"}},
		{"a BIT STRING ::= '01\nZ ::= NULL", []string{"1: expected a string like"}},

		// Grammar. One error does not hide the next.
		{"A ::= SEQUENCE {\na BOOLEAN b NULL,\nc INTEGER (1..),\nd D }", []string{
			`2: expected a comma or }, found "b"`, `3: expected a value, found ")"`,
		}},
		{"IMPORTS B FROM Other\nA ::= B", []string{"2: expected ;"}},
		{"a ::= INTEGER", []string{"1: begins with a capital"}},
		{"A ::= b", []string{"1: expected a type"}},
		{"Most INTEGER ::= 5", []string{"1: the name of a value begins in lower case"}},
		{"a A ::= { 1\nB ::= NULL", []string{"1: this { has no matching }"}},
		{"A ::= SEQUENCE { [[ a NULL ]] }", []string{"1: belongs after an extension marker"}},
		{"C ::= CLASS { &Type, &Type }", []string{"1: already has a field &Type"}},
		{"C ::= CLASS { &Type } WITH SYNTAX { &id }", []string{"1: has no field &id"}},

		// Notation that is not supported.
		{"OPERATION MACRO ::= BEGIN TYPE NOTATION ::= empty END\nA ::= NULL", []string{"1: MACRO is not supported"}},
		{"A ::= [JER:BASE64] OCTET STRING", []string{"1: JER encoding instructions are not supported"}},
		{"ENCODING-CONTROL PER # $", []string{"1: PER encoding instructions are not supported"}},

		// Limits.
		{"A ::= " + strings.Repeat("SEQUENCE OF ", 300) + "NULL", []string{"1: limit of 256 levels"}},
		{"A ::= " + strings.Repeat("SEQUENCE { a ", 100_000), []string{"1: limit of 256 levels"}},
		{"A ::= INTEGER " + strings.Repeat("(", 100_000), []string{"1: limit of 256 levels"}},
	}
	for _, test := range tests {
		_, errs := parseBody(test.body)
		ok := slices.EqualFunc(errs.Sorted(), test.want, func(err *Error, want string) bool {
			line, _ := err.Pos.LineColumn()
			message, onLine := strings.CutPrefix(want, fmt.Sprint(line, ": "))
			return onLine && strings.Contains(err.Message, message)
		})
		if !ok {
			t.Errorf("%.200s\nwant %q, got\n%.1500v", test.body, test.want, errs.Sorted())
		}
	}
}

func TestRecovery(t *testing.T) {
	tests := []struct{ name, body, intact, damaged string }{
		{"error within a definition", "A ::= NULL\nB ::= SEQUENCE { 1 }\nC ::= NULL", "A C", "B"},
		{"missing brace", "A ::= SEQUENCE { a NULL\nB ::= NULL", "B", "A"},
		{"unknown character", "A ::= NULL\nB ::= é NULL\nC ::= NULL", "A C", "B"},
		{"error in the imports", "IMPORTS X Y;\nA ::= NULL", "A", ""},
		{"tolerable error", "A_1 ::= NULL", "A_1", ""},

		// Text between definitions counts against the one before, if it may be a part of that.
		{"stray bracket", "A ::= INTEGER\n(0..7))\nB ::= NULL", "B", "A"},
		{"words on the same line", "A ::= NULL see below\nB ::= NULL", "B", "A"},
		{"words on a line of their own", "A ::= NULL\nsee below\nB ::= NULL", "A B", ""},
		{"missing END", "A ::= NULL\nB ::= INTEGER\nN DEFINITIONS ::= BEGIN", "A", "B"},
	}
	for _, test := range tests {
		m, _ := parseBody(test.body)
		var intact, damaged []string
		for _, a := range m.Assignments {
			switch {
			case a.Stray:
			case len(a.Errors) == 0:
				intact = append(intact, a.Name.Text)
			default:
				damaged = append(damaged, a.Name.Text)
			}
		}
		if !slices.Equal(intact, strings.Fields(test.intact)) || !slices.Equal(damaged, strings.Fields(test.damaged)) {
			t.Errorf("%s: %v are intact and %v damaged, want [%s] and [%s]", test.name, intact, damaged, test.intact, test.damaged)
		}
	}
}
