package check

import (
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// maxInstances stops a parameterized type that makes ever more of itself.
const maxInstances = 100_000

// instantiate resolves a parameterized definition (X.683 9). The same
// arguments give the same instance, which also ends a recursion.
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
	defer func() { c.depth-- }()

	inner := scope{module: d.module, params: map[string]entity{}, instances: s.instances + 1, arguments: c.newUnit()}
	if s.arguments != nil {
		inner.arguments.needs = []*unit{s.arguments}
	}
	c.need(inner.arguments)
	complete := false
	c.as(inner.arguments, func() { complete = c.bind(s, inner, d, ref) })
	if !complete {
		return nil
	}

	var args []schema.Arg
	var key strings.Builder
	for _, param := range d.Params {
		e := inner.params[param.Name.Text]
		args = append(args, nameArg(e))
		key.WriteString(identity(e) + ";")
	}
	if d.instances == nil {
		d.instances = map[string]*resolution{}
	}
	r := d.instances[key.String()]
	if r == nil {
		r = &resolution{unit: c.newUnit(d.text, inner.arguments)}
		d.instances[key.String()] = r
	}
	return c.resolveOnce(r, d, inner, args)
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

func (c *checker) argument(outer, inner scope, param syntax.Param, actual *syntax.Fragment) entity {
	if param.Governor == nil {
		t, ok := actual.Type(c.errs)
		if !ok {
			return nil
		}
		return c.typeOrClass(outer, t)
	}
	governor := c.typeOrClass(inner, param.Governor)
	v := &syntax.Value{Pos: actual.Pos, Form: syntax.Braced, Braces: actual}
	// A set belongs in braces of its own, but published modules pass a bare name too.
	if actual.IsBraced() || !param.Name.Upper() {
		var ok bool
		v, ok = actual.Value(c.errs)
		if !ok {
			return nil
		}
	}
	return c.governed(outer, governor, param.Name, v)
}

func identity(e entity) string {
	if v, ok := e.(*schema.Value); ok && v.Items() == nil {
		return fmt.Sprintf("%d,%q", v.N(), v.Data())
	}
	return fmt.Sprintf("%p", e)
}

func nameArg(e entity) schema.Arg {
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

// checkTemplate finds the undefined names in a parameterized definition, which may have no instance.
func (c *checker) checkTemplate(d *definition) {
	s := scope{module: d.module, params: map[string]entity{}}
	for _, param := range d.Params {
		if _, twice := s.params[param.Name.Text]; twice {
			c.as(d.text, func() { c.errs.Addf(param.Name.Pos, "two parameters are called %s", param.Name.Text) })
		}
		s.params[param.Name.Text] = nil
	}
	for _, name := range d.Uses {
		if !c.defines(s, name.Text) {
			c.find(s, &syntax.Ref{Name: name})
		}
	}
}
