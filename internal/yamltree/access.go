package yamltree

import (
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/spelling"
)

// Is reports whether n is there and of the kind that its place needs.
func (r *Reader) Is(n *Node, want Kind, what string) bool {
	if n != nil && n.Kind != want {
		hint := ""
		if n.Kind == Mapping && len(n.Members) == 1 && n.Members[0].Value.Kind == Empty {
			hint = `; a placeholder on its own needs quotes, as in "{` + n.Members[0].Key.Text + `}"`
		}
		r.Errorf(n.Position, "%s should be %s, and is %s%s", what, want, n.Kind, hint)
	}
	return n != nil && n.Kind == want
}

// Scalar returns n's text, or "" if it is missing or is no scalar.
func (r *Reader) Scalar(n *Node, what string) string {
	if !r.Is(n, Scalar, what) {
		return ""
	}
	return n.Text
}

// OptionalText returns a text that may as well be left empty.
func (r *Reader) OptionalText(n *Node, what string) string {
	if n != nil && n.Kind == Empty {
		return ""
	}
	return strings.TrimSpace(r.Scalar(n, what))
}

// Scalars returns the items of a list of scalars. A scalar is a list of one.
func (r *Reader) Scalars(n *Node, what string) []*Node {
	if n != nil && n.Kind == Scalar {
		return []*Node{n}
	}
	if !r.Is(n, List, what) {
		return nil
	}
	if len(n.Items) == 0 {
		r.Errorf(n.Position, "%s is an empty list", what)
	}
	return slices.DeleteFunc(slices.Clone(n.Items), func(item *Node) bool {
		return !r.Is(item, Scalar, "each item of "+what)
	})
}

// Entries returns the members of a mapping whose names are the user's own.
func (r *Reader) Entries(n *Node, what string) []Member {
	if n == nil || n.Kind == Empty || !r.Is(n, Mapping, what) {
		return nil
	}
	return n.Members
}

// Fields returns the members of a mapping by name, in any letter case, and
// reports those that are not among the keys.
func (r *Reader) Fields(n *Node, what string, keys ...string) map[string]*Node {
	fields := map[string]*Node{}
	for _, m := range r.Entries(n, what) {
		switch key := strings.ToLower(m.Key.Text); {
		case !slices.Contains(keys, key):
			r.Errorf(m.Key.Position, "unknown key %q; %s has %s%s", m.Key.Text, what, strings.Join(keys, ", "), spelling.Suggest(key, keys))
		case fields[key] != nil:
			r.Errorf(m.Key.Position, "%s is given twice", key)
		default:
			fields[key] = m.Value
		}
	}
	return fields
}
