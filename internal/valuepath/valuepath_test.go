package valuepath

import (
	"fmt"
	"slices"
	"testing"

	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/extract"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
)

// The tests of package table have most of the language, as a user writes it.

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var tree = must(compiler.Compile(extract.Source{Name: "m.asn", Text: `M DEFINITIONS AUTOMATIC TAGS ::= BEGIN
	Tree ::= SEQUENCE { key OBJECT IDENTIFIER OPTIONAL, data OCTET STRING, children SEQUENCE OF Tree }
END`})).Types[0]

func TestLeads(t *testing.T) {
	root := must(interpret.ParseJSON(tree, []byte(`{"data": "00", "children": [
		{"key": "1.2.3", "data": "01", "children": [{"data": "02", "children": []}]},
		{"key": "1.2.4", "data": "03", "children": []}]}`), nil))
	var trails []interpret.Trail
	var w Walker
	err := w.WalkMessage(must(Resolver{}.Resolve(Parse("**.data"), tree)).Path, root, func(*schema.Value) error {
		trails = append(trails, slices.Clone(w.Trail))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}

	for text, want := range map[string]string{
		"**.data":                   "00010203",
		"data":                      "00",
		"children.data":             "0103",
		"children[1].data":          "03",
		"children[key=1.2.3].data":  "01",
		"children[0].**.data":       "0102",
		"children.children[*].data": "02",
		"children":                  "",
	} {
		path, got := must(Resolver{}.Resolve(Parse(text), tree)).Path, ""
		for _, trail := range trails {
			if path.Leads(trail) {
				got += fmt.Sprintf("%x", trail.Last().Data())
			}
		}
		if got != want {
			t.Errorf("%s leads to %s, want %s", text, got, want)
		}
	}
}

func TestCheckTakesOnlyPlainSteps(t *testing.T) {
	for text, isPlain := range map[string]bool{
		"children[0].children[key=1.2].data": true,
		"children.data":                      false,
		"children[*].data":                   false,
		"**.data":                            false,
		"children[-1]":                       false,
	} {
		if err := Parse(text).Check(tree); (err == nil) != isPlain {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
