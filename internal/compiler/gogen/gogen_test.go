package gogen_test

import (
	"go/format"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/extract"
	"github.com/busyhour/busyhour/internal/compiler/gogen"
)

// generate compiles the body of a module, and generates a package from it.
func generate(t *testing.T, body string, o gogen.Options) ([]gogen.File, error) {
	t.Helper()
	s, err := compiler.Compile(extract.Source{Name: "m.asn", Text: "M DEFINITIONS AUTOMATIC TAGS ::= BEGIN " + body + " END"})
	if err != nil {
		t.Fatal(err)
	}
	o.Package = "p"
	return gogen.Generate(s, o)
}

// source returns the text of all the generated files, with each stretch of white space as one space.
func source(t *testing.T, body string, o gogen.Options) string {
	t.Helper()
	files, err := generate(t, body, o)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, f := range files {
		all = append(all, strings.Fields(string(f.Text))...)
	}
	return strings.Join(all, " ")
}

func TestMapping(t *testing.T) {
	for body, wants := range map[string][]string{
		"A ::= ENUMERATED { dB-3, dB3, db3 }":                           {"A_DB_3 A = 0 A_DB3 A = 1 A_Db3 A = 2"},
		"Cause ::= CHOICE { nas CauseNas } CauseNas ::= NULL":           {"type Cause_Nas CauseNas", "type CauseNas = asn1.Null"},
		"ECGI-List ::= BOOLEAN ECGIList ::= BOOLEAN":                    {"type ECGI_List bool", "type ECGIList bool"},
		"Id ::= BOOLEAN END N DEFINITIONS ::= BEGIN Id ::= BOOLEAN":     {"type M_Id bool", "type N_Id bool", `case "N.Id"`},
		"A ::= SET { rrcSetup-r8 RRCSetup } RRCSetup ::= BOOLEAN":       {"RRCSetupR8 RRCSetup"},
		"A ::= SET { a-b NULL, aB NULL, getAB NULL, marshalJSON NULL }": {"AB asn1.Null AB_2_ asn1.Null", "MarshalJSON_2_ asn1.Null"},
		"A ::= SET { a INTEGER (0..255), b INTEGER (-1..128), c INTEGER (0..7, ...), d INTEGER (0..MAX) }": {
			"A uint8 B int16 C int64 D asn1.Int",
		},
		"A ::= SET { a BIT STRING (SIZE (9)), b BIT STRING (SIZE (65)), c OCTET STRING (SIZE (3)), d OCTET STRING (SIZE (33)) }": {
			"A uint16 B asn1.BitString C [3]byte D []byte",
		},
		"A ::= SET { a BOOLEAN OPTIONAL, b SET {} OPTIONAL, c SET OF NULL OPTIONAL, ..., [[ d NULL ]] }": {
			"A asn1.Opt[bool] B *A_B C []asn1.Null Ext1_ *A_Ext1_ Unknown_ *wire.Unknown",
		},
		"A ::= BIT STRING { top(0) } (SIZE (4)) B ::= BIT STRING { far(9) }": {"A_Top A = 1 << 3", "B_Far = 9"},
		"T { X } ::= SET { x X } A ::= SET { a T { B } } B ::= BOOLEAN":      {"type T_B struct { X B }"},
		"A ::= SET { a IA5String DEFAULT \"`\"\"\" -- */ ` \" \n}":           {`return string("` + "`" + `\"")`},
	} {
		got := source(t, body, gogen.Options{})
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s: the package lacks %s", body, want)
			}
		}
	}
}

func TestEntryPoints(t *testing.T) {
	const body = `A ::= SET { b B, s OCTET STRING (CONTAINING C) } B ::= BOOLEAN C ::= BOOLEAN D ::= SET OF E E ::= SET OF D`
	cases := regexp.MustCompile(`case "(\w)"`)
	for types, want := range map[string]string{"": "ADC", "A": "AC", "B": "B"} {
		got := ""
		for _, match := range cases.FindAllStringSubmatch(source(t, body, gogen.Options{Types: strings.Fields(types)}), -1) {
			got += match[1]
		}
		if got != want {
			t.Errorf("--type %q gives the entry points %s, want %s", types, got, want)
		}
	}

	got := source(t, body, gogen.Options{Types: []string{"B"}, Names: map[string]string{"B": "Flag"}})
	if !strings.Contains(got, "type Flag bool") || strings.Contains(got, "type A ") {
		t.Errorf("with --type B --name B=Flag: %s", got)
	}
}

func TestUnsupportedIsNamed(t *testing.T) {
	const class = "C ::= TYPE-IDENTIFIER S C ::= { { NULL IDENTIFIED BY { 1 2 } } } "
	for body, want := range map[string]string{
		"A ::= SET { when TIME }": "m.asn:1:57: the type TIME is not supported",
		class + "A ::= SEQUENCE { v C.&Type ({S}{@id}), id C.&id ({S}) }": "a key that comes after",
		"A ::= SET { a ANY DEFAULT INTEGER : 1 }":                         "other than NULL for an ANY",
	} {
		if _, err := generate(t, body, gogen.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", body, err, want)
		}
	}
}

func TestWriteTouchesOnlyItsOwnFiles(t *testing.T) {
	dir := t.TempDir()
	write := func(rule asn1.Rule) error {
		files, _ := generate(t, "A ::= NULL", gogen.Options{Rules: []asn1.Rule{rule}})
		return gogen.Write(dir, files)
	}
	mine := filepath.Join(dir, "oer.gen.go")
	if err := os.WriteFile(mine, []byte("package p\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, rule := range []asn1.Rule{asn1.UPER, asn1.APER} {
		if err := write(rule); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "uper.gen.go")); err == nil {
		t.Error("the file of a rule that is no longer asked for is still there")
	}
	err := write(asn1.OER)
	if text, _ := os.ReadFile(mine); err == nil || string(text) != "package p\n" {
		t.Errorf("a file of the user's now holds %.20q, and the error is %v", text, err)
	}
}

func TestLongNamesAreFormatted(t *testing.T) {
	for n := 70; n < 100; n++ {
		files, _ := generate(t, "A ::= CHOICE { "+strings.Repeat("a", n)+" NULL }", gogen.Options{})
		if formatted, err := format.Source(files[0].Text); string(formatted) != string(files[0].Text) {
			t.Errorf("with a name of %d letters, gofmt would change %s: %v", n, files[0].Name, err)
		}
	}
}
