package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/compiler/check"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// Pieces that many tests put in the body of their module.
const (
	other = "\nEND Other DEFINITIONS ::= BEGIN EXPORTS Shown; Shown ::= NULL Hidden ::= NULL"
	class = "C ::= CLASS { &id INTEGER UNIQUE, &Type, &note INTEGER OPTIONAL } WITH SYNTAX { &Type IS &id [NOTE &note] }\n"
	keyed = "SEQUENCE { id C.&id ({S}), v C.&Type ({S}{@id}) }\n"
)

// checkText parses and checks modules, and returns their errors in order of place.
func checkText(text string, instances ...string) (*schema.Schema, syntax.Errors) {
	var errs syntax.Errors
	modules := syntax.Parse(&syntax.File{Name: "m.asn", Text: text}, &errs)
	s := check.Modules(modules, &errs, instances...)
	return s, errs.Sorted()
}

// module returns a module whose body begins on line 1.
func module(body string) string {
	return "M DEFINITIONS AUTOMATIC TAGS ::= BEGIN " + body + "\nEND"
}

// mustCheck checks modules that have no errors.
func mustCheck(t *testing.T, text string) *schema.Schema {
	t.Helper()
	s, errs := checkText(text)
	if len(errs) > 0 {
		t.Fatalf("%.300s\n%v", text, errs)
	}
	return s
}

// firstType returns the first type of a module with the given body, which has no errors.
func firstType(t *testing.T, body string) *schema.Type {
	t.Helper()
	return mustCheck(t, module(body)).Types[0]
}

// referenceChain returns n definitions, each of which names the next.
func referenceChain(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "T%d ::= T%d ", i, i+1)
	}
	return fmt.Sprintf("%s T%d ::= NULL", &text, n)
}

func TestErrors(t *testing.T) {
	tests := []struct {
		body string
		want []string // each is a line's number and a part of its message
	}{
		// Names and modules.
		{"B ::= INTEGR", []string{"1: INTEGR is not defined; did you mean INTEGER?"}},
		{"Cell-ID ::= NULL\nA ::= CellId", []string{"2: did you mean Cell-ID?"}},
		{"A ::= Shown" + other, []string{"1: import it FROM Other"}},
		{"IMPORTS Hidden,\nShwon FROM Other\nX FROM Othre;\nA ::= X" + other, []string{
			"1: does not export Hidden", "2: did you mean Shown?", "3: module Othre is not among the files given; did you mean Other?",
		}},
		{"IMPORTS Shown FROM Other Shown FROM N;\nA ::= Shown END N DEFINITIONS ::= BEGIN Shown ::= NULL" + other, []string{
			"2: write Other.Shown or N.Shown",
		}},
		{"EXPORTS Gone; A ::= NULL", []string{"1: Gone is exported but not defined"}},
		{"A ::= NULL\nA ::= REAL", []string{"2: A is defined twice"}},
		{"END\nM DEFINITIONS ::= BEGIN", []string{"2: module M is given twice"}},

		// An error is reported once, and not again by its users.
		{"A ::= SEQUENCE { 1 }\nB ::= A { NULL }\nC ::= A\nD ::= Missing", []string{"1: expected a member", "4: Missing is not defined"}},
		{"a OBJECT IDENTIFIER ::= { gone 1 }\nb OBJECT IDENTIFIER ::= { a 1 }", []string{"1: gone is not defined"}},
		{"A ::= CHOICE { n INTEGER { one(a) } }\na A ::= 1", []string{"2: not a value of CHOICE"}},

		// Cycles and limits.
		{"A ::= B\nB ::= A\na INTEGER ::= a", []string{"1: in terms of itself", "3: in terms of itself"}},
		{"A ::= SEQUENCE { a A }", []string{"1: make it OPTIONAL"}},
		{"A ::= CHOICE { a [0] NULL,\nb A }", []string{"2: both have the tag [0]"}},
		{"A ::= SEQUENCE { COMPONENTS OF A }", []string{"1: depends on itself"}},
		{referenceChain(300), []string{"1: limit of 256 levels"}},

		// Types.
		{"A ::= SEQUENCE { a [0] NULL OPTIONAL,\nb [0] NULL }", []string{"2: both have the tag [0]"}},
		{"A ::= SET { a NULL,\na REAL }", []string{"2: two members are called a"}},
		{"A ::= SET { COMPONENTS OF SEQUENCE {} }", []string{"1: needs a SET here"}},
		{"A ::= CHOICE { ..., a NULL }\nB ::= ENUMERATED { ..., a }", []string{"1: needs an alternative", "2: needs an item"}},
		{"A ::= [0] IMPLICIT CHOICE { a NULL }\nB ::= [UNIVERSAL 0] NULL", []string{"1: no tag to replace", "2: is reserved"}},
		{"A ::= a < NULL", []string{"1: selects from a CHOICE"}},
		{"A ::= ENUMERATED { a(1),\nb(1), ..., c(5),\nd(4) }", []string{"2: have the same number", "3: must have a greater number"}},

		// Constraints.
		{"A ::= INTEGER (5..1)\nB ::= BOOLEAN (SIZE (1))", []string{"1: no values", "2: does not apply to BOOLEAN"}},
		{"A ::= OCTET STRING (SIZE (-5))", []string{"1: no values"}},
		{"A ::= INTEGER (CONTAINING NULL)\nB ::= INTEGER (REAL)", []string{"1: not to INTEGER", "2: cannot constrain INTEGER"}},
		{`A ::= IA5String (FROM ("z".."a"))`, []string{"1: range of characters is empty"}},
		{`A ::= IA5String (PATTERN "\N{greek}")`, []string{"1: PATTERN is not supported"}},

		// Values.
		{"A ::= SEQUENCE { a INTEGER (0..7) DEFAULT 9,\nb ENUMERATED { red } DEFAULT rde }", []string{
			"1: outside its type's constraint, 0..7", "2: did you mean red?",
		}},
		{"a SEQUENCE { b NULL } ::= {}", []string{"1: lacks the member b"}},
		{"a BOOLEAN ::= b b INTEGER ::= 1", []string{"1: b is a value of another type"}},
		{"a IA5String ::= {0, 0, 65}", []string{"1: not a value of a character string"}},
		{"a OBJECT IDENTIFIER ::= { 1 -2 }", []string{"1: expected an arc"}},

		// Parameters.
		{"P { T } ::= SEQUENCE { a T, b Gone }\nA ::= P\nB ::= P { NULL, NULL }", []string{
			"1: Gone is not defined", "2: takes 1 parameters", "3: takes 1 parameters",
		}},
		{"P { T, T } ::= T", []string{"1: two parameters are called T"}},
		{"P { T } ::= SEQUENCE { a P { SEQUENCE OF T } OPTIONAL } A ::= P { NULL }", []string{"1: expands without end"}},

		// Objects and tables.
		{class + "A ::= C.&idd", []string{"2: did you mean &id?"}},
		{class + "o C ::= { NULL IS 1 } a INTEGER ::= o.&note", []string{"2: the object does not set &note"}},
		{class + "o TYPE-IDENTIFIER ::= { NULL IDENTIFIED BY {1 2} }\nS C ::= { o }", []string{"3: where class C is needed"}},
		{class + "S C ::= { { NULL IS 1 } }\nA ::= SEQUENCE { id C.&id ({S}), v C.&Type ({S}{@di}) }", []string{"3: has no member di"}},
		{class + "S C ::= { { NULL IS 1 } }\nA ::= SEQUENCE { id INTEGER, v C.&Type ({S}{@id}) }", []string{"3: a field of the class"}},
		{class + "S C ::= { { NULL IS 1 } |\n{ REAL IS 1 } }\nA ::= " + keyed, []string{"3: the same &id"}},
	}
	for _, test := range tests {
		_, errs := checkText(module(test.body))
		ok := slices.EqualFunc(errs, test.want, func(err *syntax.Error, want string) bool {
			line, _ := err.Pos.LineColumn()
			message, onLine := strings.CutPrefix(want, fmt.Sprint(line, ": "))
			return onLine && strings.Contains(err.Message, message)
		})
		if !ok {
			t.Errorf("%.200s\nwant %q, got\n%v", test.body, test.want, errs)
		}
	}
}

func TestAnErrorLeavesOutOnlyWhatReachesIt(t *testing.T) {
	const table = class + "A ::= " + keyed
	tests := []struct{ body, leftOut string }{
		// Types.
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

		// An error in an argument breaks one instance, and one in the template breaks all.
		{"P { T } ::= SEQUENCE OF T A ::= P { SEQUENCE { a Gone } } B ::= P { NULL }", "A"},
		{"P { T } ::= SEQUENCE { a T, b Gone } A ::= P { NULL } B ::= P { NULL }", "A B"},

		// A table depends on all the values of its objects, but only on the types of its own column.
		{table + "S C ::= { { Gone IS 1 } }", "A"},
		{table + "S C ::= { { NULL IS gone } }", "A"},
		{table + "S C ::= { { NULL IS 1 NOTE gone } }", "A"},
		{table + "S C ::= { gone }", "A"},
		{class + "A ::= C.&id ({S}) S C ::= { { Gone IS 1 } }", ""},

		// Imports.
		{"IMPORTS X, Y FROM Missing; A ::= X", "A"},
		{"IMPORTS Shwon FROM Other; A ::= Shwon" + other, "A"},

		// Errors that are tolerable, or that no type reaches.
		{"A ::= B B ::= NULL B ::=  NULL", ""},
		{"IMPORTS Shwon, Hidden FROM Other; A ::= Hidden" + other, ""},
		{"A ::= SEQUENCE { a INTEGER (0..7) DEFAULT 9, b_c NULL }", ""},
		{"unused INTEGER (0..7) ::= 9", ""},
	}
	for _, test := range tests {
		s, errs := checkText(module(test.body + "\nUnharmed ::= NULL"))
		var names []string
		for _, left := range s.LeftOut {
			names = append(names, left.Name.Name)
			if causes := left.Causes(); !strings.HasPrefix(causes.Error(), "m.asn:") {
				t.Errorf("%s: the causes of %s are %q", test.body, left.Name, causes)
			}
		}
		if !slices.Equal(names, strings.Fields(test.leftOut)) || len(errs) == 0 {
			t.Errorf("%s: left out %v, want [%s]; errors:\n%v", test.body, names, test.leftOut, errs)
		}
	}
}

func TestImportFindsItsModule(t *testing.T) {
	const sources = `
		Twin { 1 2 3 4 5 } DEFINITIONS ::= BEGIN T ::= NULL END
		Twin { 1 2 3 4 6 } DEFINITIONS ::= BEGIN T ::= BOOLEAN END
		Single { 1 2 3 4 7 } DEFINITIONS ::= BEGIN T ::= REAL END
		Relay DEFINITIONS ::= BEGIN IMPORTS T FROM Single; END`
	for from, want := range map[string]schema.Kind{
		"Twin { 1 2 3 4 6 }":    schema.Boolean, // the identifier chooses between modules of one name
		"Single { 1 2 3 4 5 }":  schema.Real,    // otherwise the name decides
		"OldName { 1 2 3 4 7 }": schema.Real,    // if there is a module of that name
		"Relay":                 schema.Real,
	} {
		s := mustCheck(t, module("IMPORTS T FROM "+from+"; A ::= T")+sources)
		if got := s.Types[0].Kind; got != want {
			t.Errorf("FROM %s: got %v, want %v", from, got, want)
		}
	}
}

func TestRequestedInstances(t *testing.T) {
	s, _ := checkText(module("P { INTEGER : n } ::= INTEGER (0..n) usual INTEGER ::= 7"), "P{usual}", "P{gone}", "NULL")
	if got := s.Instances[0]; got.Err != nil || got.Type.Range.String() != "0..7" {
		t.Errorf("got %+v, want the range 0..7", got)
	}
	for _, wrong := range s.Instances[1:] {
		if wrong.Err == nil || !strings.HasPrefix(wrong.Err.Error(), check.RequestFile+":1:") {
			t.Errorf("%s: got the error %v, want one that points into that text", wrong.Text, wrong.Err)
		}
	}
}
