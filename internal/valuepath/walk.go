package valuepath

import (
	"errors"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
)

// A Walker follows resolved paths through messages, one at a time. The zero value is ready to use.
type Walker struct {
	// Streamed is the message, if its long lists are still in the input.
	Streamed *interpret.Streamed

	// Trail leads to the value that is being visited.
	Trail interpret.Trail

	// Depths has the length that Trail had before each step of the path, and after the last.
	Depths []int

	// WasGuided reports whether the last walk took an element from its guide.
	WasGuided bool

	path       Path
	visit      func(*schema.Value) error
	guide      interpret.Trail
	onGuide    int  // how many positions at the start of Trail are the guide's
	isConfined bool // whether the walk leaves out all that is not on the guide
}

// Walk calls visit with each value that a path leads to, until that fails.
//
// It starts at the value which guide has at a depth, counted from 1. Where the
// path takes every element of a list that guide passes through, it takes only the guide's.
func (w *Walker) Walk(path Path, guide interpret.Trail, depth int, visit func(*schema.Value) error) error {
	w.path, w.visit, w.guide = path, visit, guide
	w.Trail = append(w.Trail[:0], guide[:depth]...)
	w.onGuide = depth
	w.WasGuided = false
	if cap(w.Depths) <= len(path) {
		w.Depths = make([]int, len(path)+1)
	}
	w.Depths = w.Depths[:len(path)+1]
	return w.follow(0)
}

var errFound = errors.New("the path leads to the value")

// Leads reports whether a path leads from the start of a trail to its end.
func (p Path) Leads(trail interpret.Trail) bool {
	w := Walker{isConfined: true}
	return w.Walk(p, trail, 1, func(*schema.Value) error {
		if len(w.Trail) == len(trail) {
			return errFound
		}
		return nil
	}) != nil
}

// guided returns the guide's next position, if the walk has kept to the guide so far.
func (w *Walker) guided() (next interpret.Position, ok bool) {
	if w.onGuide == len(w.Trail) && w.onGuide < len(w.guide) {
		return w.guide[w.onGuide], true
	}
	return next, false
}

// enter goes to a value within the last, and follows the path from a step on.
func (w *Walker) enter(at interpret.Position, step int) error {
	wasOnGuide := w.onGuide
	if next, ok := w.guided(); ok && next.Index == at.Index {
		at = next
		w.onGuide++
	} else if w.isConfined {
		return nil
	}
	var err error
	if at.Value.Present() {
		w.Trail = append(w.Trail, at)
		err = w.follow(step)
		w.Trail = w.Trail[:len(w.Trail)-1]
	}
	w.onGuide = wasOnGuide
	return err
}

// follow follows the path from a step on, from the end of the trail.
func (w *Walker) follow(step int) error {
	v := w.Trail.Last()
	if v.Type.IsSelected() && v.Items() != nil {
		return w.enter(interpret.Position{Value: &v.Items()[0]}, step)
	}
	w.Depths[step] = len(w.Trail)
	if step == len(w.path) {
		return w.visit(v)
	}

	s := &w.path[step]
	if interpret.CanOpen(v.Type) {
		return w.inString(v, step)
	}
	switch s.kind {
	case byName, anyAlternative:
		return w.named(v, step)
	case anyDepth:
		return w.descend(v, step)
	case everyIfList:
		if !v.Type.Kind.IsList() {
			return w.follow(step + 1)
		}
	}
	if !v.Type.Kind.IsList() {
		return nil
	}
	return w.inList(v, s, step+1)
}

// inString takes a step from a string, and so from what it holds if it is open.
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
	case s.followsAnyDepth: // which comes to the inside by itself
		return nil
	case s.kind == anyDepth:
		if err := w.follow(step + 1); err != nil {
			return err
		}
	}
	return w.enter(inner, step)
}

// named takes a step that is a name or *.
func (w *Walker) named(v *schema.Value, step int) error {
	s := &w.path[step]
	if f := s.Field(v); f != nil {
		return w.enter(interpret.Position{Value: v.Member(f), Index: f.Index}, step+1)
	}
	if s.numbers == nil {
		return nil
	}

	// The name is an IE's, and v is that, or a container, or has containers.
	if id := firstMember(v); id.Present() {
		if wanted, isIE := s.numbers[id.Type]; isIE {
			if id.N() != wanted {
				return nil
			}
			const valueIndex = 2 // after the id and the criticality
			return w.enter(interpret.Position{Value: &v.Items()[valueIndex], Index: valueIndex}, step+1)
		}
	}
	if s.followsAnyDepth { // which comes to each IE by itself
		return nil
	}
	if s.holdsIEs(v.Type) {
		return w.eachItem(v, func(ie interpret.Position) error { return w.enter(ie, step) })
	}
	for _, f := range v.Type.Fields {
		if !s.holdsIEs(f.Type) && !s.isIE(f.Type) {
			continue
		}
		if err := w.enter(interpret.Position{Value: v.Member(f), Index: f.Index}, step); err != nil {
			return err
		}
	}
	return nil
}

func firstMember(v *schema.Value) *schema.Value {
	if v.Type.Kind != schema.Sequence || v.Items() == nil {
		return nil
	}
	return &v.Items()[0]
}

// isIE reports whether a value of t can be the IE that s names.
func (s *Step) isIE(t *schema.Type) bool {
	if t.Kind != schema.Sequence || t.Fields == nil {
		return false
	}
	_, isKey := s.numbers[t.Fields[0].Type]
	return isKey
}

func (s *Step) holdsIEs(t *schema.Type) bool {
	return t.Kind.IsList() && s.isIE(t.Elem)
}

// inList takes the step s from a list, and follows the path from the next.
func (w *Walker) inList(list *schema.Value, s *Step, next int) error {
	isEvery := s.kind == everyElement || s.kind == everyIfList
	if element, ok := w.guided(); ok && isEvery {
		w.WasGuided = true
		return w.enter(element, next)
	}
	if items := list.Items(); s.kind == byIndex && s.index < len(items) {
		return w.enter(interpret.Position{Value: &items[s.index], Index: s.index}, next)
	}
	return w.eachItem(list, func(element interpret.Position) error {
		if isEvery || s.kind == byIndex && element.Index == s.index || s.kind == bySearch && s.finds(element.Value) {
			return w.enter(element, next)
		}
		return nil
	})
}

// descend takes the step **.
func (w *Walker) descend(v *schema.Value, step int) error {
	if err := w.follow(step + 1); err != nil {
		return err
	}
	// The IEs of a container are its members in all but name, so a guide does not choose among them.
	if element, ok := w.guided(); ok && v.Type.Kind.IsList() && v.Type.IEField() == nil {
		w.WasGuided = true
		return w.enter(element, step)
	}
	return w.eachItem(v, func(item interpret.Position) error { return w.enter(item, step) })
}

// eachItem calls visit for each value directly within v.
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
	if v.Type.Kind.IsList() && v.N() > 0 {
		return w.Streamed.EachInTail(v, visit)
	}
	return nil
}
