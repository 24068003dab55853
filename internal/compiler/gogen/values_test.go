package gogen_test

import (
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/compiler/gogen"
)

func TestValueAssignmentsAreConstants(t *testing.T) {
	const other = " END N DEFINITIONS ::= BEGIN "
	for body, wants := range map[string][]string{
		"maxnoofTACs INTEGER ::= 256 id-NG-Setup INTEGER (0..255) ::= 21": {"MaxnoofTACs = 256 //", "IdNGSetup = 21 //"},
		"E ::= ENUMERATED { a, b } usual E ::= b on BOOLEAN ::= TRUE":     {"Usual = E(1)", "On = true"},
		`half REAL ::= 0.5 name IA5String ::= "a""b"`:                     {"Half = 5e-01", `Name = "a\"b"`},
		"Limit ::= BOOLEAN limit INTEGER ::= 1 new INTEGER ::= 2":         {"type Limit bool", "Limit_ = 1", "New_ = 2"},
		"Raw ::= BOOLEAN raw INTEGER ::= 1":                               {"M_Raw = 1"},
		"E ::= INTEGER { one(1) } e-One INTEGER ::= 2 eOne INTEGER ::= 3": {"E_One = 1", "EOne = 3", "EOne_ = 2"},
		"id-AB-List INTEGER ::= 1 id-ABList INTEGER ::= 2":                {"Id_AB_List = 1", "Id_ABList = 2"},
		"most INTEGER ::= 1" + other + "most INTEGER ::= 1":               {"( Most = 1 // most )"},
		"most INTEGER ::= 1" + other + "most INTEGER ::= 2":               {"M_Most = 1", "N_Most = 2"},
	} {
		got := source(t, "A ::= NULL "+body, gogen.Options{})
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s: the package lacks %s", body, want)
			}
		}
	}
}

func TestNewMethodsDisplaceNothing(t *testing.T) {
	got := source(t, "A ::= SEQUENCE { string BOOLEAN }", gogen.Options{})
	if !strings.Contains(got, "type A struct { String bool") || strings.Contains(got, "String() string") {
		t.Errorf("a member called string gave %s", got)
	}
}

func TestAMessageInTwoPlacesIsNotWrapped(t *testing.T) {
	got := source(t, "A ::= CHOICE { yes B, no B, other C } B ::= SEQUENCE {} C ::= SEQUENCE {}", gogen.Options{})
	if strings.Contains(got, "(m *B) wrapInA") || !strings.Contains(got, "(m *C) wrapInA") {
		t.Errorf("got %s", got)
	}
}
