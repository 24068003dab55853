package yamltree

import (
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/spelling"
)

// The methods in this file take a nil node for a key that the user left out. That is not an
// error, since only the caller knows whether the key is required. Their parameter what
// names the node in errors.

// Is reports whether n is present and of the wanted kind. It records an error for another kind.
func (r *Reader) Is(n *Node, want Kind, what string) bool {
	if n == nil {
		return false
	}
	if n.Kind == want {
		return true
	}

	// YAML reads a bare {name} as a mapping with one key and no value.
	hint := ""
	if n.Kind == Mapping && len(n.Members) == 1 && n.Members[0].Value.Kind == Empty {
		hint = `; a placeholder on its own needs quotes, as in "{` + n.Members[0].Key.Text + `}"`
	}
	r.Errorf(n.Position, "%s should be %s, and is %s%s", what, want, n.Kind, hint)
	return false
}

// Scalar returns n's text, or "" if it is missing or is not a scalar.
func (r *Reader) Scalar(n *Node, what string) string {
	if !r.Is(n, Scalar, what) {
		return ""
	}
	return n.Text
}

// OptionalText is like [Reader.Scalar], but allows a key without a value, and trims the text.
func (r *Reader) OptionalText(n *Node, what string) string {
	if n != nil && n.Kind == Empty {
		return ""
	}
	return strings.TrimSpace(r.Scalar(n, what))
}

// Scalars returns the items of a list of scalars. A single scalar counts as a list of one.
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

// Entries returns the members of a mapping whose keys the user chooses.
func (r *Reader) Entries(n *Node, what string) []Member {
	if n == nil || n.Kind == Empty || !r.Is(n, Mapping, what) {
		return nil
	}
	return n.Members
}

// Fields returns the values of a mapping by key, and records an error for any other key than
// those given. The user may write a key in any letter case.
func (r *Reader) Fields(n *Node, what string, keys ...string) map[string]*Node {
	fields := map[string]*Node{}
	for _, m := range r.Entries(n, what) {
		key := strings.ToLower(m.Key.Text)
		switch {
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
