package valuepath

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// People write paths as they would for jq or other tools. This file accepts the
// spellings that can mean only one thing, and gives advice for the others.

// resolveLoosely is resolve for a path that may have list.0, list.* or ["name"] in it.
func (r Resolver) resolveLoosely(path Path, from []*schema.Type) (*Resolved, error) {
	path = slices.Clone(path)
	for i := range path {
		path[i] = normalizeStep(path[i])
	}
	resolved, err := r.resolve(path, from)
	noPlace, isNoPlace := errors.AsType[*NoPlaceError](err)
	if !isNoPlace {
		return resolved, err
	}

	// After a list, * is first read as the alternative that each element holds. Since that
	// failed, try the last * before the error as "every element". Keep the first error,
	// unless the second try gets further.
	star := noPlace.Step
	for star >= 0 && path[star].kind != anyAlternative {
		star--
	}
	if star < 0 {
		return nil, err
	}
	path[star].kind = everyElement
	resolved, retryErr := r.resolveLoosely(path, from)
	if again, isNoPlace := errors.AsType[*NoPlaceError](retryErr); isNoPlace && again.Step <= noPlace.Step {
		return nil, err
	}
	return resolved, retryErr
}

// normalizeStep turns a bare number into an index, and a quoted name into a name.
// No member's name can look like either.
func normalizeStep(s Step) Step {
	if index, err := strconv.Atoi(s.text); err == nil && index >= 0 {
		return Step{text: s.text, kind: byIndex, index: index}
	}
	isQuoted := (s.kind == byName || s.kind == badSubscript) && strings.ContainsAny(s.text, `"'`)
	if name := strings.Trim(s.text, `[]"'`); isQuoted && name != "" {
		return Step{text: name}
	}
	return s
}

// spellingAdvice returns advice for a step that failed because it is in another tool's spelling, or "".
func spellingAdvice(types []*schema.Type, step string) string {
	isNamed := func(t *schema.Type) bool { return t.Definition() != nil && t.Definition().Name == step }
	switch {
	case strings.Contains(step, "/"):
		return "; write dots between the steps"
	case strings.Contains(step, ","):
		return "; give the flag once for each path"
	case step == "parent":
		return "; with --each, write ../ for the value around an element"
	case slices.ContainsFunc(types, isNamed):
		return "; that is the name of a type, so leave it out"
	}
	return ""
}
