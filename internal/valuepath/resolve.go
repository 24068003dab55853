package valuepath

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/spelling"
	"github.com/busyhour/busyhour/internal/interpret"
)

// Check returns an error if no value of t can have anything at a path of plain steps.
func (p Path) Check(t *schema.Type) error {
	_, err := Resolver{isPlain: true}.Resolve(p, t)
	return err
}

// A Resolver checks paths against types, and prepares them for a [Walker].
type Resolver struct {
	// Opened returns the types that a string of type t may be opened as. It may be nil.
	Opened func(t *schema.Type) []*schema.Type

	isPlain bool // whether to accept only the plain steps
}

// Resolve follows a path from values that may have any of the types.
func (r Resolver) Resolve(path Path, from ...*schema.Type) (*Resolved, error) {
	if r.isPlain {
		return r.resolve(path, from)
	}
	return r.resolveLoosely(path, from)
}

// resolve is Resolve without the spellings of other tools.
func (r Resolver) resolve(path Path, from []*schema.Type) (*Resolved, error) {
	var start typeSet
	for _, t := range from {
		start.add(t)
	}
	done := &Resolved{Types: [][]*schema.Type{start.types}}
	for i, s := range path {
		next, err := r.step(done, &s)
		if err != nil {
			return nil, err
		}
		if next.types == nil {
			return nil, &NoPlaceError{Step: i, text: s.text, advice: r.advice(done.Ends(), &s)}
		}
		if s.followsAnyDepth {
			r.narrow(done, s)
		}
		done.add(s, next.types)
	}
	if len(path) > 0 && path[len(path)-1].kind == anyDepth {
		return nil, errors.New("** needs a name after it")
	}
	return done, nil
}

// step returns the types that s leads to from the end of done, and records in s what a walk needs.
// If s applies to the elements of a list, it first adds to done the step into that list.
func (r Resolver) step(done *Resolved, s *Step) (next typeSet, err error) {
	var previous Step
	if len(done.Path) > 0 {
		previous = done.Path[len(done.Path)-1]
	}
	s.followsAnyDepth = previous.kind == anyDepth
	here := r.withOpened(done.Ends())
	if s.kind != anyDepth && !s.followsAnyDepth { // around **, narrow notes only the strings that matter
		r.noteStrings(done, here)
	}
	switch {
	case s.kind == byName, s.kind == anyAlternative:
		return r.throughLists(done, &previous, s), nil
	case s.kind == anyDepth && !r.isPlain:
		if slices.ContainsFunc(done.Path, func(s Step) bool { return s.kind == anyDepth }) {
			return next, errors.New("a path may have ** only once")
		}
		return r.descendants(here), nil
	}

	// The step is a subscript.
	for _, t := range here {
		if t.Kind.IsList() && s.kind != anyDepth {
			next.add(t.Elem)
		}
	}
	switch {
	case next.types == nil:
	case s.kind == bySearch:
		err = r.search(s, next.types)
	case s.kind == badSubscript, s.kind == everyElement && r.isPlain:
		err = fmt.Errorf("%s is neither an index, as [0] is, nor a search, as [id=10] is", s.text)
	}
	return next, err
}

// noteStrings adds to done.Strings those of the types that may be opened.
func (r Resolver) noteStrings(done *Resolved, types []*schema.Type) {
	for _, t := range types {
		if len(r.opened(t)) > 0 {
			done.Strings = append(done.Strings, t)
		}
	}
}

// throughLists resolves a name or *. On a list, such a step applies to every element.
func (r Resolver) throughLists(done *Resolved, previous, s *Step) typeSet {
	const maxListDepth = 4 // lists directly within lists; without a limit, a recursive list would loop
	for range maxListDepth {
		here := r.withOpened(done.Ends())
		next := r.members(here, previous, s)
		if r.isPlain || s.followsAnyDepth || !r.isInElements(here, s, maxListDepth) {
			return next
		}
		done.add(Step{kind: everyIfList}, elementsOrSelves(here))
		r.noteStrings(done, r.withOpened(done.Ends()))
	}
	return typeSet{}
}

// isInElements reports whether s leads anywhere from the elements of the lists among the types.
func (r Resolver) isInElements(types []*schema.Type, s *Step, depth int) bool {
	var elements typeSet
	for _, t := range types {
		// A list of IEs is left out, because a step finds an IE there by itself.
		// It counts only if the step names a member of the IE, such as id.
		if t.Kind.IsList() && (t.IEField() == nil || t.Elem.Field(s.text) != nil) {
			elements.add(t.Elem)
		}
	}
	if elements.types == nil || depth == 0 {
		return false
	}
	inside := r.withOpened(elements.types)
	trial := Step{text: s.text, kind: s.kind} // a copy, because members changes the step
	return r.members(inside, &Step{}, &trial).types != nil || r.isInElements(inside, s, depth-1)
}

// members returns the types that a name or * leads to, and records the matching fields and IEs in s.
// If the previous step was a search for a key, it narrows the types of an open type.
func (r Resolver) members(types []*schema.Type, previous, s *Step) (next typeSet) {
	for _, t := range types {
		for _, f := range t.Fields {
			if f.Name == s.text || s.kind == anyAlternative && t.Kind == schema.Choice {
				next.addSelected(f.Type, previous.numbers)
				s.members = append(s.members, member{t, f})
			}
		}
		if r.isPlain {
			continue
		}
		if s.text == interpret.ContainingMember {
			for _, inner := range r.opened(t) {
				next.add(inner)
			}
		}
		for _, ie := range iesIn(t) {
			id := ie.Fields[ieID].Type
			if number, isNamed := numberNamed(id, s.text); isNamed {
				s.setNumber(id, number)
				next.addSelected(ie.Fields[ieValue].Type, s.numbers)
			}
		}
	}
	return next
}

// search checks a search among elements of the types, and notes the numbers that it asks for.
func (r Resolver) search(s *Step, elements []*schema.Type) error {
	key, err := Resolver{isPlain: true}.Resolve(s.key, elements...)
	if err != nil || r.isPlain {
		return err
	}
	number, err := strconv.ParseInt(s.want, 10, 64)
	isNumber := err == nil
	isHugeNumber := errors.Is(err, strconv.ErrRange)

	var names []string // for a suggestion
	canMatch := false  // whether the search may match by text
	for _, t := range key.Ends() {
		named, isNamed := numberNamed(t, s.want)
		switch {
		case isNamed:
			s.setNumber(t, named)
		case isNumber && (t.Kind == schema.Integer || t.Kind == schema.Enumerated):
			s.setNumber(t, number)
		case t.Kind == schema.Integer:
			names = append(names, namesOfNumbers(t)...)
			canMatch = canMatch || isHugeNumber
		case t.Kind == schema.Enumerated:
			names = append(names, t.Enum.Names()...)
			canMatch = canMatch || slices.Contains(t.Enum.Names(), s.want)
		default:
			canMatch = true
		}
	}
	if !canMatch && s.numbers == nil {
		return fmt.Errorf("no element can match %s%s", s.text, spelling.Suggest(s.want, names))
	}
	return nil
}

// setNumber records the number that s looks for in a key of the given type.
func (s *Step) setNumber(key *schema.Type, number int64) {
	if s.numbers == nil {
		s.numbers = map[*schema.Type]int64{}
	}
	s.numbers[key] = number
}

// advice returns a suggestion for a step that leads nowhere from the types, or "".
func (r Resolver) advice(types []*schema.Type, s *Step) string {
	types = r.withOpened(types)
	if !r.isPlain {
		types = slices.Concat(types, r.withOpened(elementsOrSelves(types)))
		if advice := spellingAdvice(types, s.text); advice != "" {
			return advice
		}
	}
	var names []string
	for _, t := range types {
		for _, f := range t.Fields {
			names = append(names, f.Name)
		}
		for _, ie := range iesIn(t) {
			if !r.isPlain {
				names = append(names, namesOfNumbers(ie.Fields[ieID].Type)...)
			}
		}
	}
	if names == nil && !r.isPlain && slices.ContainsFunc(types, interpret.CanOpen) {
		return "; what comes before it is octets, which --open can open, or --nested given their --spec"
	}
	return spelling.Suggest(s.text, names)
}

// opened returns the types that a value of t may be opened as.
func (r Resolver) opened(t *schema.Type) []*schema.Type {
	if r.Opened == nil || !interpret.CanOpen(t) {
		return nil
	}
	return r.Opened(t)
}

// withOpened returns the types, and those that the strings among them may hold.
func (r Resolver) withOpened(types []*schema.Type) []*schema.Type {
	var all typeSet
	for _, t := range types {
		all.addAlone(t)
	}
	for i := 0; i < len(all.types); i++ {
		for _, inner := range r.opened(all.types[i]) {
			all.add(inner)
		}
	}
	return all.types
}

func isList(t *schema.Type) bool { return t.Kind.IsList() }

// elementsOrSelves returns the types that the step everyIfList leads to.
func elementsOrSelves(types []*schema.Type) []*schema.Type {
	var next typeSet
	for _, t := range types {
		if t.Kind.IsList() {
			next.add(t.Elem)
		} else {
			next.addAlone(t)
		}
	}
	return next.types
}
