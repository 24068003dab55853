package compiler_test

import (
	"errors"
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/extract"
	"github.com/busyhour/busyhour/internal/compiler/gogen"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
	"github.com/busyhour/busyhour/internal/interpret"
)

// module takes the body of a module, which begins on line 1.
func module(body string) extract.Source {
	return extract.Source{Name: "m.asn", Text: "M DEFINITIONS AUTOMATIC TAGS ::= BEGIN " + body + "\nEND"}
}

const class = "C ::= CLASS { &id INTEGER UNIQUE, &Type } WITH SYNTAX { &Type IS &id }\n"

// mistaken are modules with errors. Packages syntax and check test what the errors say.
var mistaken = []struct {
	body    string
	refused bool // even by a compilation that is not strict
}{
	{"A ::= Gone", true},
	{"A ::= SEQUENCE { a A } B ::= C C ::= B", true},
	{"P { T } ::= SEQUENCE { a P { SEQUENCE OF T } OPTIONAL } A ::= P { NULL }", false},
	{"A ::= SEQUENCE {\na BOOLEAN b NULL,\nc INTEGER (1..) }\nB ::= NULL", false},
	{"IMPORTS X FROM Missing; A ::= X B ::= NULL", false},
	{"A ::= SEQUENCE { a INTEGER (0..7) DEFAULT 9, b_c NULL }", false},
	{class + "S C ::= { { Gone IS 1 } } A ::= SEQUENCE { id C.&id ({S}), v C.&Type ({S}{@id}) } B ::= NULL", false},
}

func TestErrorsAreWarningsUnlessStrict(t *testing.T) {
	for _, test := range mistaken {
		_, err := compiler.Compile(module(test.body))
		if _, ok := errors.AsType[syntax.Errors](err); !ok {
			t.Errorf("%s: a strict compilation gives %v", test.body, err)
		}

		s, err := compiler.Options{}.Compile(module(test.body))
		if (err != nil) != test.refused || err == nil && (s.Errors == nil || s.Warnings == nil) {
			t.Errorf("%s: got %+v, %v", test.body, s, err)
		}
	}
}

// notations are legal but rare. Each gives the type A a value whose UPER is known, and so tests all the phases together.
var notations = []struct{ body, value, uper string }{
	{"A ::= INTEGER (V) V INTEGER ::= { 1 | 4 }", "4", "c0"},
	{"A ::= INTEGER (1..8) (ALL EXCEPT 3)", "8", "e0"},
	{"A ::= OCTET STRING (SIZE (1..2), ...)", `"ab"`, "2ac0"},
	{"A ::= [XER:ATTRIBUTE] BOOLEAN ENCODING-CONTROL XER GLOBAL-DEFAULTS MODIFIED-ENCODINGS", "true", "80"},
	{"A ::= SEQUENCE { a BOOLEAN, ... ! 1 }", `{"a": true}`, "40"},
	{"A ::= IA5String (FROM ({0, 0, 0, 65} .. {4, 4})) (SIZE (1))", `"D"`, "c0"},
	{"A ::= IA5String (FROM (“a”..“b”)) (SIZE (2))", `"ab"`, "40"},
	{class + "o C ::= { INTEGER (0..3) IS 1 } A ::= o.&Type", "3", "c0"},
	{class + "A ::= INTEGER (0..o.&id) o C ::= { NULL IS 3 }", "1", "40"},
	{class + "P { C : S } ::= SEQUENCE { id C.&id ({S}), v C.&Type ({S}{@id}) } A ::= P {{ {BOOLEAN IS 1} | {NULL IS 2} }}",
		`{"id": 1, "v": true}`, "01010180"},
	{"n { INTEGER : x } INTEGER ::= x A ::= INTEGER (0..n {7})", "5", "a0"},
	{"L { T } ::= SEQUENCE { head T, tail L { T } OPTIONAL } A ::= L { BOOLEAN }", `{"head": true, "tail": {"head": true}}`, "d0"},
	{"UTF8String ::= [UNIVERSAL 12] IMPLICIT OCTET STRING A ::= UTF8String", `"é"`, "02c3a9"},
	{"DATE ::= INTEGER (0..1) A ::= DATE", "1", "80"},
	{"-----\nA ::= BOOLEAN", "true", "80"},
}

func TestNotation(t *testing.T) {
	for _, test := range notations {
		s, err := compiler.Compile(module(test.body))
		if err != nil {
			t.Errorf("%s: %v", test.body, err)
			continue
		}
		a, _ := s.Lookup("A")
		v, err := interpret.ParseJSON(a, []byte(test.value), nil)
		if err != nil {
			t.Errorf("%s: %v", test.body, err)
			continue
		}
		if got, err := interpret.Append(a, asn1.UPER, nil, v); fmt.Sprintf("%x", got) != test.uper {
			t.Errorf("%s: got %x, %v; want %s", test.body, got, err, test.uper)
		}
	}
}

// FuzzCompile checks that any text is refused, or else gives well-formed Go and values that can be made.
func FuzzCompile(f *testing.F) {
	for _, test := range mistaken {
		f.Add(test.body)
	}
	for _, test := range notations {
		f.Add(test.body)
	}
	paths, _ := filepath.Glob("../conformance/testdata/features/*.asn")
	for _, path := range paths {
		text, _ := os.ReadFile(path)
		_, body, _ := strings.Cut(string(text), "BEGIN")
		f.Add(body[:strings.LastIndex(body, "END")])
	}
	f.Fuzz(func(t *testing.T, body string) {
		s, err := compiler.Options{}.Compile(module(body))
		if err != nil {
			_ = err.Error()
			return
		}
		files, err := gogen.Generate(s, gogen.Options{Package: "p", Rules: []asn1.Rule{asn1.APER, asn1.DER, asn1.OER}})
		if err != nil && strings.Contains(err.Error(), "bug") {
			t.Fatal(err)
		}
		for i := 0; i < len(files) && err == nil; i++ {
			if formatted, err := format.Source(files[i].Text); string(formatted) != string(files[i].Text) {
				t.Fatalf("%s is not as gofmt has it: %v", files[i].Name, err)
			}
		}
	})
}
