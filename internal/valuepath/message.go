package valuepath

import (
	"errors"
	"slices"

	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// FromMessage resolves a path that a person wrote, starting at a message of one of the types.
//
// If the first step names no member, it may be one of these instead:
//   - the name of the message's type, as in the paths of errors;
//   - "value", as in the JSON of a capture;
//   - the name of one of the message's IEs.
func (r Resolver) FromMessage(path Path, types ...*schema.Type) (*Resolved, error) {
	resolved, err := r.Resolve(path, types...)
	noPlace, isNoPlace := errors.AsType[*NoPlaceError](err)
	if !isNoPlace || noPlace.Step > 0 {
		return resolved, err
	}

	first := path[0].text
	if first == "value" || slices.ContainsFunc(types, func(t *schema.Type) bool { return t.Name == first }) {
		return r.Resolve(path[1:], types...)
	}

	// In NGAP and similar protocols, this leads from the PDU to the message that has the IEs.
	toIEs := Parse("*.value")
	resolved, err = r.Resolve(slices.Concat(toIEs, path), types...)
	asIE, isNoPlace := errors.AsType[*NoPlaceError](err)
	if !isNoPlace {
		return resolved, err
	}
	asIE.Step -= len(toIEs)
	if asIE.Step > 0 {
		return nil, asIE
	}

	// The first step matches nothing. Give the most useful advice.
	if _, err := r.Resolve(slices.Concat(Parse("**"), path[:1]), types...); err == nil {
		noPlace.advice = " there; **." + first + " finds it at any depth"
	} else if asIE.Step == 0 && !noPlace.HasAdvice() {
		noPlace.advice = asIE.advice
	}
	return nil, noPlace
}
