package check

import (
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/wire"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// A checker holds the state of one call of [Modules].
type checker struct {
	errs   *syntax.Errors
	schema *schema.Schema // the result

	modules []*module
	byName  map[string][]*module // several, if they differ in their object identifiers
	prelude *module

	invalid   *schema.Type   // stands for any type that has an error
	integer   *schema.Type   // a plain INTEGER, for sizes, tag numbers and the like
	types     []*schema.Type // every type made, each after its base
	typeUnits []*unit        // for each of types, the unit that made it

	// Postponed work (task.go).
	memberTasks     map[*schema.Body]*task
	constraintTasks map[*schema.Type]*task
	tasks           []*task // run in this order, unless they are forced sooner
	finalTasks      []*task // run last, when every type has its members and constraints

	written map[*schema.Field]writtenField

	// Which definition an error belongs to (unit.go).
	units      []*unit
	unit       *unit // the one that is being worked on
	attributed int   // how many of errs have been given to a unit

	// suppressedErrors counts the failures that had no message, because their cause is
	// reported elsewhere.
	suppressedErrors int

	// These are held to limits, so that no input takes unbounded stack or time.
	depth     int
	instances int
	hints     int
}

// failures returns a count that grows whenever anything fails. A caller compares it
// before and after a call, to add a message of its own only if there is none yet.
func (c *checker) failures() int {
	return len(*c.errs) + c.suppressedErrors
}

// Modules checks modules that belong together, and adds their errors to errs.
//
// The schema has the types that reach no [syntax.Fatal] error. It also has the
// given instances of parameterized types, which are written as in "List{INTEGER}".
func Modules(parsed []*syntax.Module, errs *syntax.Errors, instances ...string) *schema.Schema {
	c := newChecker(errs)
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
	c.runTasks()
	c.markBrokenUnits()

	for _, d := range definitions {
		c.publish(d)
	}
	for _, r := range requests {
		c.publishRequest(r)
	}
	c.finishTypes()
	return c.schema
}

func newChecker(errs *syntax.Errors) *checker {
	c := &checker{
		errs:            errs,
		schema:          new(schema.Schema),
		byName:          map[string][]*module{},
		memberTasks:     map[*schema.Body]*task{},
		constraintTasks: map[*schema.Type]*task{},
		written:         map[*schema.Field]writtenField{},
		unit:            new(unit), // nothing depends on it, so it takes the errors that harm no type
	}
	c.inUnit(c.newUnit(), func() {
		c.invalid = c.newType(schema.Invalid)
		c.integer = c.newType(schema.Integer)
	})
	c.loadPrelude()
	return c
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

// publish enters a definition in the schema, if it defines a type or a value.
func (c *checker) publish(d *definition) {
	s := c.schema
	name := schema.Name{Module: d.module.Name.Text, Name: d.Name.Text}
	if d.Params != nil {
		if d.Type != nil {
			s.Templates = append(s.Templates, schema.Template{Name: name, Params: d.paramNames()})
		}
		return
	}

	broken := d.result.unit.broken
	if v, isValue := d.result.entity.(*schema.Value); isValue && v.Present() && !broken {
		s.Constants = append(s.Constants, schema.Constant{Name: name, Value: v})
	}

	// A definition that failed altogether has no entity. If it looks like a type, it is
	// listed as left out, so that a user who names it learns why it is missing.
	t, isType := d.result.entity.(*schema.Type)
	mayBeType := d.result.entity == nil && d.Name.Upper() && d.Governor == nil && !d.Stray
	switch {
	case broken && (isType || mayBeType):
		s.LeftOut = append(s.LeftOut, schema.LeftOut{Name: name, Causes: d.result.unit.causes})
	case isType && t != c.invalid:
		s.Types = append(s.Types, t)
	}
}

func (c *checker) publishRequest(r request) {
	instance := schema.Instance{Text: r.text, Type: r.typ}
	if r.unit.broken {
		instance = schema.Instance{Text: r.text, Err: r.unit.causes()}
	}
	c.schema.Instances = append(c.schema.Instances, instance)
}

// finishTypes adds what codecs need to each type that is not broken. A broken one
// may lack members, or hold itself without end, so it is not safe to walk.
func (c *checker) finishTypes() {
	var valid []*schema.Type
	for i, t := range c.types {
		if !c.typeUnits[i].broken {
			valid = append(valid, t)
		}
	}

	markRecursive(valid)
	for _, t := range valid {
		precompute(t)
	}
	c.schema.HasUnsupported = slices.ContainsFunc(valid, func(t *schema.Type) bool { return t.Unsupported != nil })
}

// precompute works out once what a codec would otherwise work out for each value of t.
func precompute(t *schema.Type) {
	switch {
	case t.Kind == schema.Text:
		t.Text = wire.NewText(t.Charset, t.Size, t.Alphabet...)
		t.NonExtensibleText = wire.NewText(t.Charset, t.NonExtensibleSize, t.Alphabet...)
	case t.Elem != nil && t.Base == nil:
		for _, rule := range []asn1.Rule{asn1.UPER, asn1.APER, asn1.OER} {
			t.ElemBits[rule] = t.Elem.MinBits(rule)
		}
	}
}
