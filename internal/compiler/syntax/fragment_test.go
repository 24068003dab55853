package syntax

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func fragmentOf(text string) *Fragment {
	return NewFragment(&File{Text: text}, new(Errors))
}

func TestTypeForms(t *testing.T) {
	for text, want := range map[string]TypeForm{
		"BIT STRING { a(0) }":          Builtin,
		"[XER:ATTRIBUTE] BOOLEAN":      Builtin,
		"ENUMERATED { a, ..., b(5) }":  Enumerated,
		"CHOICE { a NULL }":            Constructed,
		"SET SIZE (1..2) OF item NULL": List,
		"[APPLICATION n] IMPLICIT A":   Tagged,
		"IA5String":                    Reference,
		"Other.A { 1, { S } }":         Reference,
		"object.&Type":                 Reference,
		"ANY DEFINED BY id":            Reference,
		"a < A":                        Selection,
		"INSTANCE OF C":                InstanceOf,
	} {
		var errs Errors
		got, ok := fragmentOf(text).Type(&errs)
		if !ok || got.Form != want {
			t.Errorf("%s: got %+v and errors %v, want form %d", text, got, errs, want)
		}
	}
}

func TestValueForms(t *testing.T) {
	for text, want := range map[string]ValueForm{
		"-1":            Number,
		"-1.5":          Real,
		"NULL":          Keyword,
		"Other.a":       Named,
		"a : 1":         Chosen,
		"NULL : NULL":   Typed,
		"CONTAINING 1":  Containing,
		"{ any { , } }": Braced,
	} {
		var errs Errors
		got, ok := fragmentOf(text).Value(&errs)
		if !ok || got.Form != want {
			t.Errorf("%s: got %+v and errors %v, want form %d", text, got, errs, want)
		}
	}
}

// The form of the outermost element also shows which operator binds least.
func TestElementForms(t *testing.T) {
	for text, want := range map[string]ElementForm{
		"1 ^ 2 | 3 EXCEPT 4":                Union,
		"1 EXCEPT 2 INTERSECTION 3":         Intersection,
		"ALL EXCEPT (1 | 2)":                Except,
		"MIN<..<5, ..., 7":                  Range,
		"Other.a":                           Single,
		"{Set}{@..a.b}":                     Single,
		"INTEGER : 1":                       Single,
		"Other.A":                           Included,
		"WITH COMPONENTS { ..., a ABSENT }": WithComponents,
		"CONTAINING A ENCODED BY per":       Contents,
		"CONSTRAINED BY { -- words -- }":    Unchecked,
		`SETTINGS "Basic=Date"`:             Unchecked,
	} {
		var errs Errors
		got, ok := fragmentOf(text).Set(&errs)
		if !ok || got.Root.Form != want {
			t.Errorf("%s: got %+v and errors %v, want form %d", text, got, errs, want)
		}
	}
}

func TestEntries(t *testing.T) {
	for text, want := range map[string][]int{ // the number of values in each entry
		"":                  nil,
		"1, 2":              {1, 1},
		"iso(1) member 840": {3},
		"a { 1, 2 }, b 3":   {2, 2}, // a member and its value, not a reference with parameters
	} {
		var errs Errors
		entries, ok := fragmentOf(text).Entries(&errs)
		if !ok || !slices.EqualFunc(entries, want, func(entry Entry, n int) bool { return len(entry) == n }) {
			t.Errorf("%s: got %v and errors %v, want lengths %v", text, entries, errs, want)
		}
	}
}

func TestObject(t *testing.T) {
	const sharedWord = "WITH SYNTAX { [WITH TYPE &Type] [WITH ID &id] }"
	tests := []struct{ syntax, object, fields, err string }{
		{syntax: "", object: "&id 1, &Type NULL", fields: "&Type &id"},
		{syntax: "", object: "&id 1, &id 2", err: "expected a field of the class that is not yet set"},
		{syntax: "WITH SYNTAX { &Type IS &id }", object: "NULL WAS 1", err: `expected IS, found "WAS"`},
		{syntax: "WITH SYNTAX { [&Type] IS &id }", object: "IS 1", fields: "&id"},
		{syntax: "WITH SYNTAX { [&Type] IS &id }", object: "NULL IS 1", fields: "&Type &id"},
		{syntax: "WITH SYNTAX { [TYPE &Type [ID &id]] }", object: "TYPE NULL", fields: "&Type"},
		{syntax: sharedWord, object: "WITH ID 1", fields: "&id"},
		{syntax: sharedWord, object: "WITH ID 1 WITH TYPE NULL", err: `unexpected "WITH"`},
	}
	for _, test := range tests {
		m, errs := parseBody("C ::= CLASS { &Type OPTIONAL, &id INTEGER OPTIONAL } " + test.syntax)
		settings, ok := fragmentOf(test.object).Object(m.Assignments[0].Class, &errs)
		fields := strings.Join(slices.Sorted(maps.Keys(settings)), " ")
		if ok != (test.err == "") || ok && fields != test.fields || !strings.Contains(errs.Error(), test.err) {
			t.Errorf("%+v: got %s and errors %v", test, fields, errs)
		}
	}
}
