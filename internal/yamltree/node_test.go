package yamltree

import (
	"fmt"
	"strings"
	"testing"
)

// format writes a tree on one line, as YAML would. An empty node is a hyphen.
func format(n *Node) string {
	var parts []string
	switch {
	case n == nil:
		return "nil"
	case n.Kind == Empty:
		return "-"
	case n.Kind == List:
		for _, item := range n.Items {
			parts = append(parts, format(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case n.Kind == Mapping:
		for _, m := range n.Members {
			parts = append(parts, format(m.Key)+": "+format(m.Value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case n.Quoted:
		return fmt.Sprintf("%q", n.Text)
	}
	return n.Text
}

var validTexts = []struct{ name, text, want string }{
	{"only a comment", "# nothing\n", "nil"},
	{"scalars stay as written", "[010, no, 1e3, 1.50, null]", "[010, no, 1e3, 1.50, null]"},
	{"missing value", "a:\nb: 1", "{a: -, b: 1}"},
	{"marked as text", "a: '1'\nb: !!str 2\nc: |\n  3\n", `{a: "1", b: "2", c: "3\n"}`},
	{"placeholders in brackets", "{a: [${x}, ${y.z}/1]}", "{a: [${x}, ${y.z}/1]}"},
	{"alias", "a: &x [1]\nb: *x", "{a: [1], b: [1]}"},
	{"own members win over merged ones", "a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}", "{a: {p: 1, q: 2}, b: {q: 3, p: 1}}"},
	{"the first merged member wins", "<<: [{p: 1}, {p: 2, q: 2}]", "{p: 1, q: 2}"},
	{"directive and document marks", "%YAML 1.2\n---\na: 1\n...\n", "{a: 1}"},
	{"title", "\nNightly load\n\n# note\nSteps: 1", "{Steps: 1}"},
	{"no title without a known key", "two\nlines", "two lines"},
}

func TestParse(t *testing.T) {
	for _, test := range validTexts {
		r := NewReader("f", "a test")
		got := format(r.Parse(test.text, "steps"))
		if got != test.want || r.Err() != nil {
			t.Errorf("%s: got %s, %v; want %s", test.name, got, r.Err(), test.want)
		}
	}
}

var invalidTexts = []struct{ text, want string }{
	{"a: 1\na: 2", "f:2:1: this is not valid YAML"},
	{"a: [${x}, *other]", "f:1:11: no anchor &other"},
	{"a: 1\n---\nb: 2", "f:3:1: a test is one YAML document"},
	{strings.Repeat("[", 300), "f:1:257: values are nested more than 256 deep"},
	{strings.Repeat("- ", 300), "f:1:513: values are nested more than 256 deep"},
}

func TestParseErrors(t *testing.T) {
	for _, test := range invalidTexts {
		r := NewReader("f", "a test")
		r.Parse(test.text, "steps")
		if err := r.Err(); err == nil || !strings.HasPrefix(err.Error(), test.want) {
			t.Errorf("%.40q: got %v, want %s", test.text, err, test.want)
		}
	}
}

// FuzzParse checks that any text gives errors that begin with a place, or else a tree without holes.
func FuzzParse(f *testing.F) {
	for _, test := range validTexts {
		f.Add(test.text)
	}
	for _, test := range invalidTexts {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := NewReader("f", "a test")
		root := r.Parse(Tidy(text), "steps")
		if err := r.Err(); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("the error has no place: %v", err)
		}
		if root != nil {
			checkNode(t, root, map[*Node]bool{})
		}
	})
}

// checkNode visits each node once, since aliases can make a tree far larger than its text.
func checkNode(t *testing.T, n *Node, seen map[*Node]bool) {
	if n == nil || n.Kind == "" {
		t.Fatalf("the tree has the node %+v", n)
	}
	if seen[n] {
		return
	}
	seen[n] = true
	for _, item := range n.Items {
		checkNode(t, item, seen)
	}
	for _, m := range n.Members {
		checkNode(t, m.Key, seen)
		checkNode(t, m.Value, seen)
	}
}
