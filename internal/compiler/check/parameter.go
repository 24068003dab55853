package check

import (
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// maxInstances stops a parameterized type that makes ever more instances of itself.
const maxInstances = 100_000

// instantiate resolves a reference, in scope s, to the parameterized definition d (X.683 9).
// The same arguments give the same instance, which also ends a recursion.
func (c *checker) instantiate(s scope, ref *syntax.Ref, d *definition) entity {
	c.instances++
	if s.instances >= syntax.MaxDepth || c.instances > maxInstances {
		c.errs.Addf(d.Name.Pos, "%s expands without end: past %d levels, or %d instances", d.Name.Text, syntax.MaxDepth, maxInstances)
		return nil
	}
	entered := c.enter(ref.Name.Pos)
	if !entered {
		return nil
	}
	defer c.leave()

	inner, ok := c.instanceScope(s, ref, d)
	if !ok {
		return nil
	}
	var args []schema.Arg
	var key strings.Builder
	for _, param := range d.Params {
		e := inner.params[param.Name.Text]
		args = append(args, describeArg(e))
		key.WriteString(instanceKey(e) + ";")
	}

	if d.instances == nil {
		d.instances = map[string]*resolution{}
	}
	r := d.instances[key.String()]
	if r == nil {
		r = &resolution{unit: c.newUnit(d.text, inner.arguments), params: inner.params}
		d.instances[key.String()] = r
	}
	return c.resolveOnce(r, d, inner, args)
}

// instanceScope returns the scope for the body of d, with the arguments of ref.
//
// The arguments have a unit of their own, which both the reference and the instance depend on.
// So an error in an argument breaks this instance, but not the others of d.
func (c *checker) instanceScope(outer scope, ref *syntax.Ref, d *definition) (inner scope, ok bool) {
	inner = scope{module: d.module, params: map[string]entity{}, instances: outer.instances + 1, arguments: c.newUnit()}
	if outer.arguments != nil { // an argument may pass on a parameter of the outer instance
		inner.arguments.deps = []*unit{outer.arguments}
	}
	c.dependOn(inner.arguments)
	c.inUnit(inner.arguments, func() { ok = c.bind(outer, inner, d, ref) })
	return inner, ok
}

// bind gives each of d's parameters its argument in inner, and reports whether it could.
func (c *checker) bind(outer, inner scope, d *definition, ref *syntax.Ref) bool {
	// A governor may be a parameter too, so those without one come first.
	for _, governed := range []bool{false, true} {
		for i, param := range d.Params {
			if governed != (param.Governor != nil) {
				continue
			}
			e := c.argument(outer, inner, param, ref.Args[i])
			if e == nil {
				return false
			}
			inner.params[param.Name.Text] = e
		}
	}
	return true
}

// argument resolves one actual parameter. Its notation belongs to the outer scope, and its
// governor to the inner one. It returns nil after an error.
func (c *checker) argument(outer, inner scope, param syntax.Param, actual *syntax.Fragment) entity {
	if param.Governor == nil {
		t, ok := actual.Type(c.errs)
		if !ok {
			return nil
		}
		return c.typeOrClass(outer, t)
	}

	governor := c.typeOrClass(inner, param.Governor)
	if param.Name.Upper() && !actual.IsBraced() {
		// A set belongs in braces of its own, but published modules pass a bare name too.
		asIfBraced := &syntax.Value{Pos: actual.Pos, Form: syntax.Braced, Braces: actual}
		return c.governed(outer, governor, param.Name, asIfBraced)
	}
	v, ok := actual.Value(c.errs)
	if !ok {
		return nil
	}
	return c.governed(outer, governor, param.Name, v)
}

// instanceKey returns a text that is equal for arguments that give the same instance.
//
// A simple value goes by its content, since each reference to it makes a copy. Any other
// entity goes by its address. So a type that is written out twice gives two instances,
// which are alike.
func instanceKey(e entity) string {
	if v, ok := e.(*schema.Value); ok && v.Items() == nil {
		return fmt.Sprintf("%d,%q", v.N(), v.Data())
	}
	return fmt.Sprintf("%p", e)
}

// describeArg returns what the schema keeps of an argument, to name the instance by.
func describeArg(e entity) schema.Arg {
	switch e := e.(type) {
	case *schema.Type:
		return schema.Arg{Type: e}
	case *schema.Value:
		if e.Type.Kind == schema.Integer {
			return schema.Arg{Text: e.Int().String()}
		}
	case *object:
		return schema.Arg{Text: e.name}
	case *objectSet:
		return schema.Arg{Text: e.name, Set: true}
	}
	return schema.Arg{}
}

// checkTemplate reports undefined names in a parameterized definition. Other errors show
// only in an instance, and it may have none.
func (c *checker) checkTemplate(d *definition) {
	s := scope{module: d.module, params: map[string]entity{}}
	for _, param := range d.Params {
		if _, twice := s.params[param.Name.Text]; twice {
			c.errorIn(d.text, param.Name.Pos, "two parameters are called %s", param.Name.Text)
		}
		s.params[param.Name.Text] = nil
	}

	for _, name := range d.Uses {
		if !c.defines(s, name.Text) {
			c.find(s, &syntax.Ref{Name: name}) // reports it, unless it is built in
		}
	}
}
