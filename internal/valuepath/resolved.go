package valuepath

import (
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// A Resolved is a path that a [Walker] can follow.
type Resolved struct {
	Path Path

	// Types[i] has the types that a value may have after i steps.
	Types [][]*schema.Type

	// Strings has the types of the strings that the path may lead into. They must be opened.
	Strings []*schema.Type
}

// Ends returns the types that the path may lead to.
func (r *Resolved) Ends() []*schema.Type {
	return r.Types[len(r.Types)-1]
}

// StartsAtOwnIE reports whether the path starts at an IE, and its first step is the name of an IE.
func (r *Resolved) StartsAtOwnIE() bool {
	return len(r.Path) > 0 && r.Path[0].kind == byName && slices.ContainsFunc(r.Types[0], func(t *schema.Type) bool {
		_, isIE := r.Path[0].idIn(t)
		return isIE
	})
}

// DescribeEnds names the kinds of the types that the path may lead to, for an error.
func (r *Resolved) DescribeEnds() string {
	var kinds []string
	for _, t := range r.Ends() {
		if kind := t.Kind.String(); !t.IsSelected() && !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	if kinds == nil {
		return schema.Open.String()
	}
	return strings.Join(kinds, " or ")
}

// ThroughLists makes a path that ends at a list lead to its elements instead.
// It reports whether the path now ends at or passes through every element of some list.
func (r *Resolved) ThroughLists() bool {
	last := len(r.Path) - 1
	endsAtElement := last >= 0 && r.Path[last].kind == everyElement
	if !endsAtElement && slices.ContainsFunc(r.Ends(), isList) {
		r.add(Step{kind: everyIfList}, elementsOrSelves(r.Ends()))
	}
	return slices.ContainsFunc(r.Path, func(s Step) bool {
		return s.kind != byName && s.kind != anyAlternative && s.kind != byIndex
	})
}

// add appends a step, and the types that it leads to.
func (r *Resolved) add(s Step, types []*schema.Type) {
	r.Path = append(r.Path, s)
	r.Types = append(r.Types, types)
}

// A NoPlaceError says that no value can have what a step names.
type NoPlaceError struct {
	Step   int    // the index of the step, in the path as it was written
	text   string // of the step
	advice string // added to the message as it is; may be empty
}

func (e *NoPlaceError) Error() string {
	return "the type has no place for " + e.text + e.advice
}

// HasAdvice reports whether the error says what may have been meant.
func (e *NoPlaceError) HasAdvice() bool { return e.advice != "" }
