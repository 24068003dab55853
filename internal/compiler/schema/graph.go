package schema

import (
	"errors"
	"iter"
	"slices"
)

// Parts yields the types whose values a value of t directly holds.
func (t *Type) Parts() iter.Seq[*Type] {
	return func(yield func(*Type) bool) {
		if t.Elem != nil && !yield(t.Elem) {
			return
		}
		for _, f := range t.Fields {
			if !yield(f.Type) {
				return
			}
		}
		if t.IsSelected() {
			for _, row := range t.Table.Rows {
				if row.Type != nil && !yield(row.Type) {
					return
				}
			}
		}
	}
}

// Reach returns the roots and every type within them, each once.
func Reach(roots ...*Type) []*Type {
	seen := map[*Type]bool{}
	var all []*Type
	add := func(t *Type) {
		if !seen[t] {
			seen[t] = true
			all = append(all, t)
		}
	}
	for _, t := range roots {
		add(t)
	}
	for i := 0; i < len(all); i++ {
		for part := range all[i].Parts() {
			add(part)
		}
	}
	return all
}

// Supports returns nil if codecs can be made for all the roots. Otherwise it says why not.
func (s *Schema) Supports(roots ...*Type) error {
	if !s.HasUnsupported {
		return nil
	}
	var errs []error
	for _, t := range Reach(roots...) {
		if t.Unsupported != nil && !slices.Contains(errs, t.Unsupported) {
			errs = append(errs, t.Unsupported)
		}
	}
	return errors.Join(errs...)
}

// TopLevel returns the named types that no other type refers to. After those, for each
// group of types that only refer to each other, it returns the first.
func (s *Schema) TopLevel() []*Type {
	referred := map[*Type]bool{}
	for _, t := range s.Types {
		markReferred(referred, t)
	}

	var top []*Type
	reached := map[*Type]bool{}
	add := func(t *Type) {
		top = append(top, t)
		reached[t] = true
		markReferred(reached, t)
	}
	for _, t := range s.Types {
		if !referred[t] {
			add(t)
		}
	}
	for _, t := range s.Types {
		if !reached[t] {
			add(t)
		}
	}
	return top
}

// markReferred adds to set all the types that root refers to, directly or through others.
func markReferred(set map[*Type]bool, root *Type) {
	stack := []*Type{root}
	visit := func(t *Type) {
		if t != nil && !set[t] {
			set[t] = true
			stack = append(stack, t)
		}
	}

	for len(stack) > 0 {
		t := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		visit(t.Base)
		if t.Kind != Open { // the content of an open type is a message of its own
			visit(t.Contains)
		}
		if t.Base == nil || t.Table != nil { // otherwise its base has the same parts
			for part := range t.Parts() {
				visit(part)
			}
		}
	}
}
