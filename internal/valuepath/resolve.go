package valuepath

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/spelling"
	"github.com/busyhour/busyhour/internal/interpret"
)

// Check returns an error if no value of t can have anything at a path of plain steps.
func (p Path) Check(t *schema.Type) error {
	_, err := Resolver{isPlain: true}.Resolve(p, t)
	return err
}

// A Resolver holds paths against types.
type Resolver struct {
	// Opened returns the types that a string of type t may have been opened as. It may be nil.
	Opened func(t *schema.Type) []*schema.Type

	isPlain bool
}

// A Resolved is a path that a [Walker] can follow.
type Resolved struct {
	Path Path

	// Types has those that a value may have before each step, and after the last.
	Types [][]*schema.Type

	// Strings has the types of those that it may lead into, and which must therefore be opened.
	Strings []*schema.Type
}

// Ends returns the types that the path may lead to.
func (r *Resolved) Ends() []*schema.Type {
	return r.Types[len(r.Types)-1]
}

// StartsAtOwnIE reports whether the path starts at an IE, and names the one that it must be.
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

func (r *Resolved) add(s Step, types []*schema.Type) {
	r.Path = append(r.Path, s)
	r.Types = append(r.Types, types)
}

// A NoPlaceError says that no value can have what a step names.
type NoPlaceError struct {
	Step   int // the number of written steps before it
	text   string
	advice string
}

func (e *NoPlaceError) Error() string {
	return "the type has no place for " + e.text + e.advice
}

// HasAdvice reports whether the error says what may have been meant.
func (e *NoPlaceError) HasAdvice() bool { return e.advice != "" }

// Resolve follows a path from values that may have any of the types.
func (r Resolver) Resolve(path Path, from ...*schema.Type) (*Resolved, error) {
	if r.isPlain {
		return r.resolve(path, from)
	}
	return r.resolveLoosely(path, from)
}

// resolve is Resolve with each step taken at its word.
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
			return nil, &NoPlaceError{i, s.text, r.advice(done.Ends(), &s)}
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

// step completes s, and returns the types that it leads to from the end of a path.
// It adds to that path the steps through lists which were left out before s.
func (r Resolver) step(done *Resolved, s *Step) (next typeSet, err error) {
	var previous Step
	if len(done.Path) > 0 {
		previous = done.Path[len(done.Path)-1]
	}
	s.followsAnyDepth = previous.kind == anyDepth
	here := r.withOpened(done.Ends())
	if s.kind != anyDepth && !s.followsAnyDepth { // narrow knows better for those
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

// noteStrings notes that a step is taken from values of the types.
func (r Resolver) noteStrings(done *Resolved, types []*schema.Type) {
	for _, t := range types {
		if len(r.opened(t)) > 0 {
			done.Strings = append(done.Strings, t)
		}
	}
}

// throughLists is step for a name or *, which a list passes on to its elements.
func (r Resolver) throughLists(done *Resolved, previous, s *Step) typeSet {
	const deepest = 4 // lists directly within lists; a recursive one has no end
	for range deepest {
		here := r.withOpened(done.Ends())
		next := r.members(here, previous, s)
		if r.isPlain || s.followsAnyDepth || !r.isInElements(here, s, deepest) {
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
		// The step itself looks for an IE in a container.
		if t.Kind.IsList() && (t.IEField() == nil || t.Elem.Field(s.text) != nil) {
			elements.add(t.Elem)
		}
	}
	if elements.types == nil || depth == 0 {
		return false
	}
	inside, trial := r.withOpened(elements.types), Step{text: s.text, kind: s.kind}
	return r.members(inside, &Step{}, &trial).types != nil || r.isInElements(inside, s, depth-1)
}

// members returns the types that a name or * leads to.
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
	var names []string
	canMatch := false
	for _, t := range key.Ends() {
		named, isNamed := numberNamed(t, s.want)
		switch {
		case isNamed:
			s.setNumber(t, named)
		case isNumber && (t.Kind == schema.Integer || t.Kind == schema.Enumerated):
			s.setNumber(t, number)
		case t.Kind == schema.Integer:
			names = append(names, namesOfNumbers(t)...)
			canMatch = canMatch || errors.Is(err, strconv.ErrRange)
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

func (s *Step) setNumber(key *schema.Type, number int64) {
	if s.numbers == nil {
		s.numbers = map[*schema.Type]int64{}
	}
	s.numbers[key] = number
}

// advice says what a step that leads nowhere from the types may have meant.
func (r Resolver) advice(types []*schema.Type, s *Step) string {
	types = r.withOpened(types)
	if !r.isPlain {
		types = slices.Concat(types, r.withOpened(elementsOrSelves(types)))
		if advice := habitAdvice(types, s.text); advice != "" {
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

// A typeSet keeps its types in the order in which they were added.
type typeSet struct {
	types []*schema.Type
	has   map[*schema.Type]bool
}

// add adds t, which may be nil, and with an open type all that it may hold.
func (s *typeSet) add(t *schema.Type) {
	s.addSelected(t, nil)
}

// addSelected is add for a type whose key may be known to have one of the numbers.
func (s *typeSet) addSelected(t *schema.Type, numbers map[*schema.Type]int64) {
	if t == nil || !s.addAlone(t) || !t.IsSelected() {
		return
	}
	key := t.Table.Keys[0].Path
	number, isKnown := numbers[key[len(key)-1].Type]
	for i, row := range t.Table.Rows {
		if !isKnown || t.Table.Numbers[i] == number {
			s.add(row.Type)
		}
	}
}

// addAlone adds just t, and reports whether it is new.
func (s *typeSet) addAlone(t *schema.Type) bool {
	if s.has[t] {
		return false
	}
	if s.has == nil {
		s.has = map[*schema.Type]bool{}
	}
	s.has[t] = true
	s.types = append(s.types, t)
	return true
}
