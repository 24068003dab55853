// Package check resolves parsed modules into a [schema.Schema], and reports all their faults.
//
// Definitions may refer to each other in any order and in circles, so
// everything is resolved on demand and remembered. A type comes in three
// steps. Its kind and tags are known as soon as it is named; its members and
// its constraints wait until something needs them, or until the end. That is
// what lets a type contain itself.
//
// A fault is reported once, where it is. What depends on it gets nil or the
// invalid type, says nothing more, and is left out of the schema (blame.go).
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
	makers  []*unit        // of each of those

	members     map[*schema.Body]*step
	constraints map[*schema.Type]*step
	written     map[*schema.Field]writtenField
	queue       []*step // what must be done by the end
	last        []*step // what needs every type to be complete

	units  []*unit
	unit   *unit // the one at hand
	blamed int   // how many of errs have gone to a unit

	depth            int
	instances        int
	hints            int
	suppressedErrors int // how often something has failed for a fault that is reported elsewhere

	schema *schema.Schema
}

// faults returns a count that grows whenever anything fails.
func (c *checker) faults() int {
	return len(*c.errs) + c.suppressedErrors
}

// Modules checks modules that belong together, and adds their faults to errs.
// The schema has the types that reach no [syntax.Fault], and the instances that are asked for.
func Modules(parsed []*syntax.Module, errs *syntax.Errors, instances ...string) *schema.Schema {
	c := &checker{
		errs:        errs,
		byName:      map[string][]*module{},
		members:     map[*schema.Body]*step{},
		constraints: map[*schema.Type]*step{},
		written:     map[*schema.Field]writtenField{},
		unit:        new(unit), // which nothing needs, for the faults that harm no type
		schema:      new(schema.Schema),
	}
	c.as(c.newUnit(), func() {
		c.invalid = c.newType(schema.Invalid)
		c.integer = c.newType(schema.Integer)
	})
	c.loadPrelude()
	for _, m := range parsed {
		c.declare(m)
	}
	for _, m := range c.modules {
		c.checkImports(m)
	}

	definitions := c.defineAll()
	var requests []request
	for _, text := range instances {
		requests = append(requests, c.resolveRequest(text))
	}
	c.finishSteps()
	c.spoil()

	for _, d := range definitions {
		c.publish(d)
	}
	for _, r := range requests {
		c.publishRequest(r)
	}
	c.finishTypes()
	return c.schema
}

// defineAll resolves every definition, and returns them in the order written.
func (c *checker) defineAll() (all []*definition) {
	for _, m := range c.modules {
		c.schema.Modules = append(c.schema.Modules, m.Name.Text)
		for _, a := range m.Assignments {
			d := m.definitions[a.Name.Text]
			switch {
			case d.Assignment != a: // a duplicate
				continue
			case a.Params != nil:
				c.checkTemplate(d)
			default:
				c.define(d)
			}
			all = append(all, d)
		}
	}
	return all
}

// publish enters a definition in the schema, if it is that of a value, or is or may be that of a type.
func (c *checker) publish(d *definition) {
	s := c.schema
	name := schema.Name{Module: d.module.Name.Text, Name: d.Name.Text}
	if d.Params != nil {
		if d.Type != nil {
			s.Templates = append(s.Templates, schema.Template{Name: name, Params: d.paramNames()})
		}
		return
	}
	if v, isValue := d.result.entity.(*schema.Value); isValue && v.Present() && !d.result.unit.spoilt {
		s.Constants = append(s.Constants, schema.Constant{Name: name, Value: v})
	}
	t, isType := d.result.entity.(*schema.Type)
	mayBeType := d.result.entity == nil && d.Name.Upper() && d.Governor == nil && !d.Stray
	switch {
	case d.result.unit.spoilt && (isType || mayBeType):
		s.LeftOut = append(s.LeftOut, schema.LeftOut{Name: name, Causes: d.result.unit.causes})
	case isType && t != c.invalid:
		s.Types = append(s.Types, t)
	}
}

func (c *checker) publishRequest(r request) {
	instance := schema.Instance{Text: r.text, Type: r.typ}
	if r.unit.spoilt {
		instance = schema.Instance{Text: r.text, Err: r.unit.causes()}
	}
	c.schema.Instances = append(c.schema.Instances, instance)
}

// finishTypes readies for the codecs all the types that no fault has spoilt.
func (c *checker) finishTypes() {
	var sound []*schema.Type
	for i, t := range c.types {
		if !c.makers[i].spoilt {
			sound = append(sound, t)
		}
	}
	markRecursive(sound)
	prepare(sound)
	c.schema.HasUnsupported = slices.ContainsFunc(sound, func(t *schema.Type) bool { return t.Unsupported != nil })
}

// prepare works out what a codec would otherwise have to for each value.
func prepare(types []*schema.Type) {
	for _, t := range types {
		switch {
		case t.Kind == schema.Text:
			t.Text, t.NonExtensibleText = wire.NewText(t.Charset, t.Size, t.Alphabet...), wire.NewText(t.Charset, t.NonExtensibleSize, t.Alphabet...)
		case t.Elem != nil && t.Base == nil:
			for _, rule := range []asn1.Rule{asn1.UPER, asn1.APER, asn1.OER} {
				t.ElemBits[rule] = t.Elem.MinBits(rule)
			}
		}
	}
}
