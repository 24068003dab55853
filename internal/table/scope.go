package table

import (
	"errors"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/valuepath"
)

// scopes are the values that a field's path may start at: the element that makes
// the row, and those on the way to it. Each is known by the number of steps that lead to it.
type scopes struct {
	resolver valuepath.Resolver
	each     *valuepath.Resolved
}

// rootSigns may begin a path that starts at the message.
const rootSigns = "/$"

// parentSigns each go out by one value. The longer come first.
var parentSigns = []string{"../", "..", "^.", "^"}

// resolve returns the path of a field, and the first scope that has a place for it.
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
			// A row that is one of a message's IEs should see the others too, so the message goes first.
			inOwnIE, ownScope = resolved, scope
			continue
		}
		noPlace, isNoPlace := errors.AsType[*valuepath.NoPlaceError](err)
		if !isNoPlace {
			return resolved, scope, err
		}
		// The scope in which the path came furthest is likely the one that was meant.
		if best == nil || noPlace.Step > best.Step || noPlace.Step == best.Step && noPlace.HasAdvice() && !best.HasAdvice() {
			best = noPlace
		}
	}
	if inOwnIE != nil {
		return inOwnIE, ownScope, nil
	}
	return nil, 0, best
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
	// Some count the list as a parent too, so those that were stepped over come last.
	parents = min(parents, len(outward)-1)
	skipped := slices.Clone(outward[1:parents])
	slices.Reverse(skipped)
	return slices.Concat(outward[parents:], skipped), text, nil
}

// outward returns the scopes from the element to the message. A list is none, unless it is the message.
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
