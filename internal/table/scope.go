package table

import (
	"errors"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/valuepath"
)

// scopes finds the value at which a field's path starts. That may be the element that makes
// the row, or any value on the way to it. A scope is a number: how many steps of the
// path of --each lead to that value. So 0 is the message.
type scopes struct {
	resolver valuepath.Resolver
	each     *valuepath.Resolved
}

// rootSigns may begin a path that starts at the message.
const rootSigns = "/$"

// parentSigns are the spellings of "one value further out". A longer one comes before its prefix.
var parentSigns = []string{"../", "..", "^.", "^"}

// resolve returns the path of a field, and the first scope in which that path exists.
func (s scopes) resolve(text string) (*valuepath.Resolved, int, error) {
	candidates, text, err := s.candidates(text)
	if err != nil {
		return nil, 0, err
	}
	var best *valuepath.NoPlaceError
	var inOwnIE *valuepath.Resolved
	var ownScope int
	for _, scope := range candidates {
		resolve := s.resolver.Resolve
		if scope == 0 {
			resolve = s.resolver.FromMessage
		}
		resolved, err := resolve(valuepath.Parse(text), s.each.Types[scope]...)
		if err == nil && resolved.StartsAtOwnIE() && inOwnIE == nil {
			// The row is an IE, and the path names an IE. Prefer an outer scope, in which
			// the row can see the other IEs of its message too.
			inOwnIE, ownScope = resolved, scope
			continue
		}
		noPlace, isNoPlace := errors.AsType[*valuepath.NoPlaceError](err)
		if !isNoPlace {
			return resolved, scope, err
		}
		if best == nil || isMoreUseful(noPlace, best) {
			best = noPlace
		}
	}
	if inOwnIE != nil {
		return inOwnIE, ownScope, nil
	}
	return nil, 0, best
}

// isMoreUseful reports whether the error a should be shown instead of b. The scope in which
// the path got furthest is probably the one that was meant.
func isMoreUseful(a, b *valuepath.NoPlaceError) bool {
	if a.Step != b.Step {
		return a.Step > b.Step
	}
	return a.HasAdvice() && !b.HasAdvice()
}

// candidates returns the scopes to try in turn, and the path without the signs that chose them.
func (s scopes) candidates(text string) (_ []int, path string, err error) {
	if path := strings.TrimLeft(text, rootSigns); path != text {
		return []int{0}, path, nil
	}
	outward := s.outward()
	parents := 0
	for {
		i := slices.IndexFunc(parentSigns, func(sign string) bool { return strings.HasPrefix(text, sign) })
		if i < 0 {
			break
		}
		text = text[len(parentSigns[i]):]
		parents++
	}
	switch {
	case parents == 0:
		return outward, text, nil
	case len(outward) == 1:
		return nil, "", errors.New("a message has no parent; .. is for the elements of --each")
	}

	// Some people count the list itself as a parent, and so write one sign too many.
	// For them, the scopes that the signs stepped over are tried last.
	parents = min(parents, len(outward)-1)
	skipped := slices.Clone(outward[1:parents])
	slices.Reverse(skipped)
	return slices.Concat(outward[parents:], skipped), text, nil
}

// outward returns the scopes from the element out to the message. A list is not a scope, unless it is the message.
func (s scopes) outward() []int {
	steps := s.each.Path
	all := []int{len(steps)}
	for i := len(steps) - 1; i >= 0; i-- {
		if i == 0 || !steps[i].IsInList() {
			all = append(all, i)
		}
	}
	return all
}
