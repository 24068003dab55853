package valuepath

import (
	"errors"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
)

// A Walker follows resolved paths through messages, one at a time. The zero value is ready to use.
//
// A walk may have a "guide", which is a trail to one value of the message. Where the path
// takes every element of a list that the guide passes through, the walk takes only
// the guide's element. A table uses that to keep each cell to the element of its own row.
type Walker struct {
	// Streamed must be set if the message has long lists that are still in the input.
	Streamed *interpret.Streamed

	// Trail leads to the value that is being visited.
	Trail interpret.Trail

	// Depths[i] is the length that Trail had after i steps of the path.
	Depths []int

	// DependsOnGuide reports whether the last walk could give other values with another guide.
	DependsOnGuide bool

	path       Path
	step       int // the index of the step that is being taken
	visit      func(*schema.Value) error
	guide      interpret.Trail
	root       [1]interpret.Position // the guide of WalkMessage, kept here to save an allocation
	onGuide    int                   // how many positions at the start of Trail match the guide
	isConfined bool                  // whether the walk must never leave the guide
}

// Walk calls visit with each value that a path leads to, and stops at the first error.
// The path starts at guide[depth-1], so a depth of 1 is the message.
func (w *Walker) Walk(path Path, guide interpret.Trail, depth int, visit func(*schema.Value) error) error {
	w.path = path
	w.visit = visit
	w.guide = guide
	w.Trail = append(w.Trail[:0], guide[:depth]...)
	w.onGuide = depth
	w.step = -1
	w.DependsOnGuide = false
	if cap(w.Depths) <= len(path) {
		w.Depths = make([]int, len(path)+1)
	}
	w.Depths = w.Depths[:len(path)+1]
	return w.follow(0)
}

// WalkMessage is Walk from a message, with no guide.
func (w *Walker) WalkMessage(path Path, message *schema.Value, visit func(*schema.Value) error) error {
	w.root[0] = interpret.Position{Value: message}
	return w.Walk(path, w.root[:], 1, visit)
}

// errFound ends the walk of Leads early.
var errFound = errors.New("the path leads to the value")

// Leads reports whether a path leads from the start of a trail to its end.
func (p Path) Leads(trail interpret.Trail) bool {
	w := Walker{isConfined: true}
	err := w.Walk(p, trail, 1, func(*schema.Value) error {
		if len(w.Trail) == len(trail) {
			return errFound
		}
		return nil
	})
	return err != nil
}

// guided returns the guide's next position, if the walk has kept to the guide so far.
func (w *Walker) guided() (next interpret.Position, ok bool) {
	if w.onGuide == len(w.Trail) && w.onGuide < len(w.guide) {
		return w.guide[w.onGuide], true
	}
	return next, false
}

// A mark is a saved state of a walk, to which backTo returns.
type mark struct{ depth, onGuide, step int }

func (w *Walker) mark() mark {
	return mark{len(w.Trail), w.onGuide, w.step}
}

func (w *Walker) backTo(m mark) {
	w.Trail = w.Trail[:m.depth]
	w.onGuide = m.onGuide
	w.step = m.step
}

// push extends the trail to v, which has the given index in the last value. It reports false if
// v is absent, or if a confined walk would leave the guide. On the guide it takes the guide's own
// value, since an element of a streamed list may exist only there.
func (w *Walker) push(v *schema.Value, index int) bool {
	if next, ok := w.guided(); ok && next.Index == index {
		v = next.Value
		w.onGuide++
	} else if w.isConfined {
		return false
	}
	w.Trail = append(w.Trail, interpret.Position{Value: v, Index: index})
	return v.Present()
}

// enter pushes a position, follows the path from the given step, and then restores the trail.
func (w *Walker) enter(at interpret.Position, step int) (err error) {
	start := w.mark()
	isPresent := w.push(at.Value, at.Index)
	if isPresent {
		err = w.advance(step)
	}
	w.backTo(start)
	return err
}

// follow follows the path from the given step, and then restores the trail.
func (w *Walker) follow(step int) error {
	start := w.mark()
	err := w.advance(step)
	w.backTo(start)
	return err
}

// advance follows the path from the given step, and leaves the caller to restore the trail.
// It loops over the steps that have only one way to go, and calls branch for any other.
func (w *Walker) advance(step int) error {
	isPresent := true
	for isPresent {
		if step != w.step { // one step may go down several levels, and only the first is recorded
			w.step = step
			w.Depths[step] = len(w.Trail)
		}
		v := w.Trail.Last()
		if v.Type.Kind == schema.Open && v.Type.IsSelected() && v.Items() != nil {
			isPresent = w.push(&v.Items()[0], 0)
			continue
		}
		if step == len(w.path) {
			return w.visit(v)
		}
		f := w.path[step].Field(v)
		if f == nil {
			return w.branch(v, step)
		}
		isPresent = w.push(v.OrDefault(f), f.Index)
		step++
	}
	return nil
}

// branch takes a step that names none of v's fields, and follows the rest of the path.
func (w *Walker) branch(v *schema.Value, step int) error {
	switch s := &w.path[step]; {
	case interpret.CanOpen(v.Type):
		return w.inString(v, step)
	case s.kind == byName && s.numbers != nil:
		return w.toIE(v, step)
	case s.kind == anyDepth:
		return w.descend(v, step)
	case s.IsInList() && v.Type.Kind.IsList():
		return w.inList(v, s, step+1)
	case s.kind == everyIfList:
		return w.follow(step + 1)
	}
	return nil
}

// inString takes a step from a string. If the string is opened, the step applies to the value in it.
func (w *Walker) inString(v *schema.Value, step int) error {
	inner := interpret.Position{Value: interpret.Contained(v)}
	if next, ok := w.guided(); ok {
		inner = next
	}
	switch s := &w.path[step]; {
	case s.text == interpret.ContainingMember:
		return w.enter(inner, step+1)
	case s.kind == everyIfList && inner.Value == nil:
		return w.follow(step + 1)
	case s.followsAnyDepth: // ** enters the string itself, so do not visit its value twice
		return nil
	case s.kind == anyDepth:
		if err := w.follow(step + 1); err != nil {
			return err
		}
	}
	return w.enter(inner, step)
}

// toIE takes a step that names an IE. The value v may be an IE, a list of IEs, or a record with such members.
func (w *Walker) toIE(v *schema.Value, step int) error {
	s := &w.path[step]
	switch wanted, isIE := s.idIn(v.Type); {
	case isIE && v.Items()[ieID].N() == wanted:
		return w.enter(interpret.Position{Value: &v.Items()[ieValue], Index: ieValue}, step+1)
	case isIE, s.followsAnyDepth: // another IE; or ** visits each IE itself
		return nil
	case v.Type.Kind.IsList():
		return w.inContainer(v, step)
	}
	for _, f := range v.Type.Fields {
		_, isIE := s.idIn(f.Type)
		if !isIE && !f.Type.Kind.IsList() {
			continue
		}
		var err error
		start := w.mark()
		isPresent := w.push(v.Member(f), f.Index)
		if isPresent {
			err = w.toIE(w.Trail.Last(), step)
		}
		w.backTo(start)
		if err != nil {
			return err
		}
	}
	return nil
}

// An IE has three members: its id, its criticality and its value.
const (
	ieID      = 0
	ieValue   = 2
	ieMembers = 3
)

// idIn returns the id of the IE that s names, if a value of t can be that IE.
func (s *Step) idIn(t *schema.Type) (id int64, isIE bool) {
	if t.Kind != schema.Sequence || len(t.Fields) != ieMembers {
		return 0, false
	}
	id, isIE = s.numbers[t.Fields[ieID].Type]
	return id, isIE
}

// inContainer takes a step that names an IE from a list.
func (w *Walker) inContainer(list *schema.Value, step int) error {
	wanted, holdsIEs := w.path[step].idIn(list.Type.Elem)
	if !holdsIEs {
		return nil
	}
	return w.eachItem(list, func(ie interpret.Position) (err error) {
		members := ie.Value.Items()
		if members == nil || members[ieID].N() != wanted {
			return nil
		}
		start := w.mark()
		isPresent := w.push(ie.Value, ie.Index)
		if isPresent {
			isPresent = w.push(&members[ieValue], ieValue)
		}
		if isPresent {
			err = w.advance(step + 1)
		}
		w.backTo(start)
		return err
	})
}

// inList takes the subscript s from a list, and follows the path from the step next.
func (w *Walker) inList(list *schema.Value, s *Step, next int) error {
	isEvery := s.kind == everyElement || s.kind == everyIfList
	w.DependsOnGuide = w.DependsOnGuide || isEvery
	if element, ok := w.guided(); ok && isEvery {
		return w.enter(element, next)
	}
	if items := list.Items(); s.kind == byIndex && s.index < len(items) {
		return w.enter(interpret.Position{Value: &items[s.index], Index: s.index}, next)
	}
	return w.eachItem(list, func(element interpret.Position) error {
		if isEvery || s.kind == byIndex && element.Index == s.index || s.kind == bySearch && s.matches(element.Value) {
			return w.enter(element, next)
		}
		return nil
	})
}

// descend takes the step **. It tries the next step at v, and then descends into the values within v.
func (w *Walker) descend(v *schema.Value, step int) error {
	s := &w.path[step]
	role := s.roles[v.Type]
	if role.isContainer {
		// IEs act as the members of their message, so a guide does not choose among them.
		return w.descendIntoIEs(v, step)
	}
	if !role.matchesOnlyWithin {
		if err := w.follow(step + 1); err != nil {
			return err
		}
	}
	if v.Type.Kind.IsList() {
		w.DependsOnGuide = true
		if element, ok := w.guided(); ok {
			return w.enter(element, step)
		}
	}
	return w.eachItem(v, func(item interpret.Position) error {
		if !s.mayMatchIn(item.Value) {
			return nil
		}
		return w.enter(item, step)
	})
}

// descendIntoIEs is descend for a list of IEs. It skips most IEs after a look at their id and the type of their value.
func (w *Walker) descendIntoIEs(container *schema.Value, step int) error {
	s, next := &w.path[step], &w.path[step+1]
	if next.IsInList() {
		if err := w.follow(step + 1); err != nil {
			return err
		}
	}
	wanted, namesAnIE := next.idIn(container.Type.Elem)
	namesAMember := next.Field(&schema.Value{Type: container.Type.Elem}) != nil
	return w.eachItem(container, func(ie interpret.Position) error {
		members := ie.Value.Items()
		if members == nil {
			return nil
		}
		if namesAMember || namesAnIE && members[ieID].N() == wanted || s.mayMatchIn(&members[ieValue]) {
			return w.enter(ie, step)
		}
		return nil
	})
}

// mayMatchIn reports whether the step after s, which is **, may be found in v.
func (s *Step) mayMatchIn(v *schema.Value) bool {
	if v.Present() && v.Type.IsSelected() && v.Items() != nil {
		v = &v.Items()[0]
	}
	// The kinds before BitString hold no other value, so they need no look-up in the map.
	return v.Present() && v.Type.Kind >= schema.BitString && s.roles[v.Type].mayMatch
}

// eachItem calls visit for each value that is directly within v. That includes the tail of a streamed list.
func (w *Walker) eachItem(v *schema.Value, visit func(interpret.Position) error) error {
	if w.isConfined {
		if next, ok := w.guided(); ok {
			return visit(next)
		}
		return nil
	}
	items := v.Items()
	for i := range items {
		item := interpret.Position{Value: &items[i], Index: i}
		if v.Type.Kind == schema.Choice {
			item.Index = int(v.N())
		}
		if !item.Value.Present() {
			continue
		}
		if err := visit(item); err != nil {
			return err
		}
	}
	if v.Type.Kind.IsList() && v.N() > 0 && w.Streamed != nil {
		return w.Streamed.EachInTail(v, visit)
	}
	return nil
}
