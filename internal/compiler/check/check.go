// Package check resolves parsed modules into a [schema.Schema], and reports all their faults.
//
// Definitions may refer to each other in any order and in circles, so
// everything is resolved on demand and remembered. A type comes in three
// steps. Its kind and tags are known as soon as it is named; its members and
// its constraints wait until something needs them, or until the end. That is
// what lets a type contain itself.
//
// A fault is reported once, where it is. What depends on it gets nil or the
// invalid type, and says nothing more.
package check

import (
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

type checker struct {
	errs    *syntax.Errors
	modules []*module
	byName  map[string][]*module
	prelude *module

	invalid *schema.Type
	integer *schema.Type
	types   []*schema.Type // every one made, each after its base

	members     map[*schema.Body]*step
	constraints map[*schema.Type]*step
	written     map[*schema.Field]writtenField
	queue       []func() // what must be done by the end
	last        []func() // what needs every type to be complete

	depth     int
	instances int
	hints     int
	echoes    int // how often something has failed for a fault that is reported elsewhere
}

// faults returns a count that grows whenever anything fails.
func (c *checker) faults() int {
	return len(*c.errs) + c.echoes
}

// Modules checks modules that belong together. The schema is usable only if
// errs stays empty.
func Modules(parsed []*syntax.Module, errs *syntax.Errors) *schema.Schema {
	c := &checker{
		errs:        errs,
		byName:      map[string][]*module{},
		members:     map[*schema.Body]*step{},
		constraints: map[*schema.Type]*step{},
		written:     map[*schema.Field]writtenField{},
	}
	c.invalid = c.newType(schema.Invalid)
	c.integer = c.newType(schema.Integer)
	c.loadPrelude()
	for _, m := range parsed {
		c.declare(m)
	}
	for _, m := range c.modules {
		c.checkImports(m)
	}

	s := new(schema.Schema)
	for _, m := range c.modules {
		s.Modules = append(s.Modules, m.Name.Text)
		for _, a := range m.Assignments {
			switch d := m.definitions[a.Name.Text]; {
			case d.Assignment != a: // a duplicate
			case a.Params != nil:
				c.checkTemplate(d)
			default:
				if t, ok := c.define(d).(*schema.Type); ok && t != c.invalid {
					s.Types = append(s.Types, t)
				}
			}
		}
	}
	for i := 0; i < len(c.queue); i++ {
		c.queue[i]()
	}
	c.inheritConstraints()
	for _, finish := range c.last {
		finish()
	}
	if len(*errs) == 0 {
		markRecursive(c.types)
		prepare(c.types)
		s.HasUnsupported = slices.ContainsFunc(c.types, func(t *schema.Type) bool { return t.Unsupported != nil })
	}
	return s
}

// prepare works out what a codec would otherwise have to for each value.
func prepare(types []*schema.Type) {
	for _, t := range types {
		switch {
		case t.Kind == schema.Text:
			t.Text, t.FirmText = wire.NewText(t.Charset, t.Size, t.Alphabet...), wire.NewText(t.Charset, t.FirmSize, t.Alphabet...)
		case t.Elem != nil && t.Base == nil:
			for _, rule := range []asn1.Rule{asn1.UPER, asn1.APER, asn1.OER} {
				t.ElemBits[rule] = t.Elem.MinBits(rule)
			}
		}
	}
}

// A step is work that is put off, and done once.
type step struct {
	pos     syntax.Pos
	do      func()
	running bool
}

// later makes a step that will be done by the end.
func (c *checker) later(pos syntax.Pos, do func()) *step {
	s := &step{pos: pos, do: do}
	c.queue = append(c.queue, func() { c.force(s) })
	return s
}

// force does a step now. It reports false if the step depends on itself.
func (c *checker) force(s *step) bool {
	switch {
	case s == nil || s.do == nil:
		return true
	case s.running:
		c.errs.Addf(s.pos, "this definition depends on itself")
		return false
	case !c.enter(s.pos):
		return false
	}
	s.running = true
	s.do()
	s.do = nil
	c.depth--
	return true
}

// enter counts one more level of resolving, which the caller takes off c.depth again.
func (c *checker) enter(pos syntax.Pos) bool {
	if c.depth >= syntax.MaxDepth {
		c.errs.Addf(pos, "definitions nest past the limit of %d levels", syntax.MaxDepth)
		return false
	}
	c.depth++
	return true
}
