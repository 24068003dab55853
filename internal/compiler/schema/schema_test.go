package schema_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/check"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// compile returns the schema of a module M with the given body, without the types that have errors.
func compile(body string, instances ...string) *schema.Schema {
	var errs syntax.Errors
	file := &syntax.File{Name: "m.asn", Text: "M DEFINITIONS AUTOMATIC TAGS ::= BEGIN " + body + "\nEND"}
	return check.Modules(syntax.Parse(file, &errs), &errs, instances...)
}

// typeA returns the type A of a module with the given body.
func typeA(t *testing.T, body string) *schema.Type {
	t.Helper()
	a, err := compile(body).Lookup("A")
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestLookup(t *testing.T) {
	s := compile(`Cell ::= NULL Twice ::= BOOLEAN Broken ::= Gone List { T } ::= SET OF T
		END N DEFINITIONS ::= BEGIN Twice ::= REAL`, "List{NULL}", "List{Gone}")
	for name, want := range map[string]schema.Kind{
		"Cell": schema.Null, "M.Twice": schema.Boolean, "N.Twice": schema.Real, "List{NULL}": schema.SetOf,
	} {
		if got, err := s.Lookup(name); err != nil || got.Kind != want {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, want)
		}
	}
	for name, want := range map[string]string{
		"Twice":      "say which: M.Twice, N.Twice",
		"Broken":     "m.asn:1:83: Gone is not defined",
		"List":       "name an instance of it, as 'List{T}'",
		"List{Gone}": "List{Gone} cannot be used",
		"List{REAL}": "was not compiled",
		"cell":       "did you mean Cell?",
		"Xyzzy":      "likely ones are Cell, Twice",
	} {
		if _, err := s.Lookup(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestLookupInMergedSchemas(t *testing.T) {
	without := compile("A ::= NULL", "List{NULL}")
	with := compile("List { T } ::= SET OF T", "List{NULL}")
	for _, name := range []string{"A", "List{NULL}"} {
		if _, err := schema.Merge(without, with).Lookup(name); err != nil {
			t.Error(err)
		}
	}
}

func TestWarningsWithLeftOut(t *testing.T) {
	got := compile("A ::= Gone B ::= A C ::= A").WarningsWithLeftOut(2)
	if len(got) != 1 || !strings.HasSuffix(got[0], "left out: A, B and 1 more") {
		t.Errorf("got %q", got)
	}
}

func TestTopLevel(t *testing.T) {
	for body, want := range map[string]string{
		"A ::= NULL B ::= SEQUENCE { a A } C ::= REAL":     "B C",
		"A ::= OCTET STRING (CONTAINING B) B ::= NULL":     "A",
		"A ::= TYPE-IDENTIFIER.&Type (B) B ::= NULL":       "A B",
		"A ::= SEQUENCE OF B B ::= SET OF A C ::= BOOLEAN": "C A",
	} {
		var got []string
		for _, top := range compile(body).TopLevel() {
			got = append(got, top.Name)
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %v, want %s", body, got, want)
		}
	}
}

// MinBits need not be exact, but it must not be more than a value takes.
func TestMinBits(t *testing.T) {
	tests := []struct {
		notation  string
		uper, oer int
	}{
		{"NULL", 0, 0},
		{"BOOLEAN", 1, 8},
		{"INTEGER (5)", 0, 8},
		{"INTEGER (5, ...)", 1, 8},
		{"ENUMERATED { a }", 0, 8},
		{"BIT STRING (SIZE (3))", 3, 3},
		{`IA5String (SIZE (3)) (FROM ("a"))`, 0, 0},
		{"CHOICE { a NULL }", 0, 1},
		{"SEQUENCE { a BOOLEAN, b A OPTIONAL, ... }", 3, 10},
		{"SEQUENCE SIZE (4) OF BOOLEAN", 4, 8},
		{"SEQUENCE SIZE (60000) OF BIT STRING (SIZE (60000))", 1024, 8},
	}
	for _, test := range tests {
		a := typeA(t, "A ::= "+test.notation)
		if uper, oer := a.MinBits(asn1.UPER), a.MinBits(asn1.OER); uper != test.uper || oer != test.oer {
			t.Errorf("%+v: got %d and %d", test, uper, oer)
		}
	}
}

func TestAlphabetArithmetic(t *testing.T) {
	// Each alphabet is written as the first and last of its runs.
	tests := []struct{ a, b, union, intersection, difference string }{
		{"ac", "df", "af", "", "ac"},
		{"ad", "cf", "af", "cd", "ab"},
		{"az", "mm", "az", "mm", "alnz"},
		{"acxz", "", "acxz", "", "acxz"},
	}
	for _, want := range tests {
		a, b := schema.Alphabet(want.a), schema.Alphabet(want.b)
		got := want
		got.union, got.intersection, got.difference = string(a.Union(b)), string(a.Intersect(b)), string(a.Except(b))
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestValueEqual(t *testing.T) {
	const record = "SEQUENCE { n INTEGER DEFAULT 1, m INTEGER OPTIONAL }"
	tests := []struct {
		notation, a, b string
		want           bool
	}{
		{"INTEGER", "18446744073709551616", "18446744073709551616", true},
		{"INTEGER", "18446744073709551616", "0", false},
		{"BIT STRING", "'10'B", "'100'B", false},
		{record, "{}", "{ n 1 }", true},
		{record, "{}", "{ m 0 }", false},
		{"CHOICE { x NULL, y NULL }", "x : NULL", "y : NULL", false},
		{"SEQUENCE OF INTEGER", "{ 1, 2 }", "{ 1, 3 }", false},
	}
	for _, test := range tests {
		values := compile("A ::= " + test.notation + " a A ::= " + test.a + " b A ::= " + test.b).Constants
		if got := values[0].Value.Equal(values[1].Value); got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}

// ies is the pattern of information elements in S1AP, cut down.
const ies = `
	IES ::= CLASS {
		&id INTEGER (0..65535) UNIQUE, &criticality ENUMERATED { reject, ignore } DEFAULT reject,
		&Value, &presence ENUMERATED { optional, mandatory } DEFAULT optional
	}
	Field { IES : Set } ::= SEQUENCE {
		id IES.&id ({Set}), criticality IES.&criticality ({Set}{@id}), value IES.&Value ({Set}{@id})
	}
	Container { IES : Set } ::= SEQUENCE OF Field {{Set}}
	Single { IES : Set } ::= Field {{Set}}
	Singles { IES : Set } ::= SEQUENCE OF Single {{Set}}

	S IES ::= {
		{ &id id-Cause, &Value NULL, &presence mandatory } | { &id id-5QI, &Value NULL } |
		{ &id 3, &Value Named } | { &id 4, &Value NULL }
	}
	id-Cause INTEGER ::= 1
	id-5QI INTEGER ::= 2
	Named ::= NULL`

func TestIEField(t *testing.T) {
	for notation, want := range map[string]bool{
		"Field {{S}}":             true,
		"Single {{S}}":            true,
		"Container {{S}}":         true,
		"Singles {{S}}":           false,
		"SEQUENCE OF Field {{S}}": false,
	} {
		if got := typeA(t, "A ::= "+notation+ies).IEField() != nil; got != want {
			t.Errorf("%s: has an IE field is %t", notation, got)
		}
	}
}

func TestIERows(t *testing.T) {
	rows := typeA(t, "A ::= Field {{S}}"+ies).Field("value").Type.Table.Rows
	for i, want := range []string{"Cause", "id-5QI", "Named", "IE-4"} {
		if got := rows[i].IEName("&id"); got != want {
			t.Errorf("row %d is named %s, want %s", i, got, want)
		}
		if got := rows[i].IsMandatory(); got != (want == "Cause") {
			t.Errorf("%s: IsMandatory is %t", want, got)
		}
	}
}
