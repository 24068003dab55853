package check_test

import (
	"fmt"
	"runtime/debug"
	"strings"
	"testing"
)

func TestTableRows(t *testing.T) {
	const objects = "one C ::= { NULL IS 1 } two C ::= { REAL IS 2 } Both C ::= { one | two } "
	for set, want := range map[string]string{
		"...":                        "",
		"two, ..., { BOOLEAN IS 3 }": "2:REAL 3:BOOLEAN",
		"Both | one":                 "1:NULL 2:REAL",
		"one | { NULL IS 1 }":        "1:NULL",
		"Both EXCEPT one":            "2:REAL",
		"Both ^ (one)":               "1:NULL",
	} {
		a := firstType(t, "A ::= "+keyed+class+objects+"S C ::= { "+set+" }")
		var rows []string
		for _, row := range a.Field("v").Type.Table.Rows {
			rows = append(rows, fmt.Sprintf("%v:%v", row.Keys[0].Int(), row.Type.Kind))
		}
		if got := strings.Join(rows, " "); got != want {
			t.Errorf("{ %s }: got %s, want %s", set, got, want)
		}
	}
}

func TestKeyPath(t *testing.T) {
	const frame = `A ::= SEQUENCE {
		i C.&id ({S}),
		h SEQUENCE { i C.&id ({S}) },
		b SEQUENCE { i C.&id ({S}), j C.&id ({S}), c CHOICE { v C.&Type ({S}{%s}) } }
	} S C ::= { { NULL IS 1 } } `
	tests := []struct{ key, ownerMembers, path string }{
		{"@i", "ihb", "i"},
		{"@h.i", "ihb", "hi"},
		{"@.i", "ijc", "i"}, // a CHOICE is no level
		{"@..i", "ihb", "i"},
		{"@b.i", "ijc", "i"}, // the owner is the nearest type that holds both
		{"@j", "ijc", "j"},   // not by the standard, but published modules have it
	}
	for _, test := range tests {
		a := firstType(t, fmt.Sprintf(frame, test.key)+class)
		key := a.Field("b").Type.Field("c").Type.Field("v").Type.Table.Keys[0]
		if names(key.Owner.Fields) != test.ownerMembers || names(key.Path) != test.path {
			t.Errorf("%+v: got the path %s from the type of %s", test, names(key.Path), names(key.Owner.Fields))
		}
	}
}

func TestUnsupported(t *testing.T) {
	const objects = class + "S C ::= { { NULL IS 1 NOTE 1 } | { REAL IS 2 NOTE 1 } }"
	for notation, want := range map[string]string{
		"SEQUENCE OF DURATION":                                 "the type DURATION is not supported",
		"SEQUENCE { v C.&Type ({S}{@id}), id C.&id ({S}) }":    "a key that comes after",
		"SET { id [1] C.&id ({S}), v [0] C.&Type ({S}{@id}) }": "a key that comes after",
		"SEQUENCE { n C.&note ({S}), v C.&Type ({S}{@n}) }":    "the same key and different types",
	} {
		s := mustCheck(t, module("A ::= "+notation+" Unharmed ::= NULL "+objects))
		if err := s.Supports(s.Types[0]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", notation, err, want)
		}
		if err := s.Supports(s.Types[1]); err != nil {
			t.Errorf("%s: another type gets %v", notation, err)
		}
	}
}

// The search for a key that comes too late must end, even if tables lead back to a type with no name.
func TestTableThatHoldsItself(t *testing.T) {
	a := firstType(t, "A ::= SEQUENCE { first "+keyed+", id C.&id ({S}), v C.&Type ({S}{@id}) }"+
		class+"S C ::= { { "+keyed+" IS 1 } }")
	if err := a.Field("v").Type.Unsupported; err != nil {
		t.Error(err)
	}
}

// Instances are found by the addresses of their arguments, so those must not be freed and used again.
func TestInstancesSurviveGarbageCollection(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1))

	var body strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&body, "S%d C ::= { Same {{ { NULL IS %[1]d } }} } A%[1]d ::= C.&id ({S%[1]d})\n", i)
	}
	s := mustCheck(t, module(class+"Same { C : Set } C ::= { Set }\n"+body.String()))
	for i, a := range s.Types {
		if got := a.Table.Rows[0].Value.N(); got != int64(i) {
			t.Fatalf("%s has the object of A%d", a.Name, got)
		}
	}
}
