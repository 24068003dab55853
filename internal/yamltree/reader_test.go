package yamltree

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestErrIsInOrderOfPlace(t *testing.T) {
	r := NewReader("f", "a test")
	r.Errorf(Position{Line: 2, Column: 1}, "third")
	r.Errorf(Position{Line: 1, Column: 9}, "second")
	r.Errorf(Top, "first")
	r.Errorf(Top, "first") // as when an alias leads to a node again
	const want = "f:1:1: first\nf:1:9: second\nf:2:1: third"
	if got := r.Err().Error(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestReadingANode(t *testing.T) {
	scalar := func(r *Reader, n *Node) string { return r.Scalar(n, "x") }
	optional := func(r *Reader, n *Node) string { return r.OptionalText(n, "x") }
	scalars := func(r *Reader, n *Node) string { return format(&Node{Kind: List, Items: r.Scalars(n, "x")}) }
	fields := func(r *Reader, n *Node) string {
		return fmt.Sprint(slices.Sorted(maps.Keys(r.Fields(n, "x", "name", "rate"))))
	}

	tests := []struct {
		read             func(*Reader, *Node) string
		value, want, err string
	}{
		{scalar, "a", "a", ""},
		{scalar, "[a]", "", "f:1:4: x should be a single value, and is a list"},
		{scalar, "{n}", "", `a placeholder on its own needs quotes, as in "{n}"`},
		{optional, "", "", ""},
		{optional, "' a '", "a", ""},
		{scalars, "a", "[a]", ""},
		{scalars, "[]", "[]", "x is an empty list"},
		{scalars, "[a, [b], c]", "[a, c]", "f:1:8: each item of x should be a single value"},
		{fields, "", "[]", ""},
		{fields, "{NAME: a, rate: 1}", "[name rate]", ""},
		{fields, "{name: a, Name: b}", "[name]", "name is given twice"},
		{fields, "{rates: 1}", "[]", `unknown key "rates"; x has name, rate; did you mean rate?`},
	}
	for _, test := range tests {
		r := NewReader("f", "a test")
		root := r.Parse("x: "+test.value, "x")
		got := test.read(r, root.Members[0].Value)
		err := r.Err()
		if got != test.want || (err == nil) != (test.err == "") || err != nil && !strings.Contains(err.Error(), test.err) {
			t.Errorf("%s: got %s, %v; want %s, %s", test.value, got, err, test.want, test.err)
		}

		// A key that the user left out is nil, and that is for the caller to judge.
		r = NewReader("f", "a test")
		test.read(r, nil)
		if r.Err() != nil {
			t.Errorf("a missing node gives %v", r.Err())
		}
	}
}
