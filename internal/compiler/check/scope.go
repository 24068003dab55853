package check

import (
	"maps"
	"slices"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// An entity is what a name stands for: a *schema.Type, a *schema.Value, a
// *class, an *object or an *objectSet. It is nil after a fault.
type entity any

// A scope is where notation stands.
type scope struct {
	module    *module
	params    map[string]entity
	arguments *unit          // that made the params
	enclosing []*schema.Body // the constructed types around it, outermost first
	instances int            // how many parameterized definitions led here
}

// within returns the scope of the members of body.
func (s scope) within(body *schema.Body) scope {
	s.enclosing = append(slices.Clip(s.enclosing), body)
	return s
}

// A definition is an assignment, and what it has been resolved to.
type definition struct {
	*syntax.Assignment
	module    *module
	text      *unit // has the faults of its notation, and of its module
	result    resolution
	instances map[string]*resolution // by arguments
}

func (d *definition) paramNames() (names []string) {
	for _, param := range d.Params {
		names = append(names, param.Name.Text)
	}
	return names
}

type resolution struct {
	unit          *unit
	entity        entity
	started, done bool
}

// resolve returns what a reference stands for.
func (c *checker) resolve(s scope, ref *syntax.Ref) entity {
	e := c.resolveName(s, ref)
	for _, field := range ref.Fields {
		e = c.selectField(e, field)
	}
	if e == nil {
		c.suppressedErrors++
	}
	return e
}

// resolveName is resolve without the fields.
func (c *checker) resolveName(s scope, ref *syntax.Ref) entity {
	name := ref.Name
	if e, ok := s.params[name.Text]; ok && ref.Module == "" {
		return e
	}
	d, builtin := c.find(s, ref)
	switch {
	case d == nil:
		return builtin
	case len(ref.Args) != len(d.Params):
		c.need(d.text)
		if d.Type != nil || d.Class != nil || d.Value != nil {
			c.errs.Addf(name.Pos, "%s takes %d parameters, but has %d here", name.Text, len(d.Params), len(ref.Args))
		}
		return nil
	case d.Params != nil:
		return c.instantiate(s, ref, d)
	}
	return c.define(d)
}

// find returns the definition of a name, or what it means without one.
func (c *checker) find(s scope, ref *syntax.Ref) (*definition, entity) {
	name, m := ref.Name, s.module
	if ref.Module != "" && ref.Module != m.Name.Text {
		m = c.source(&syntax.Import{From: syntax.Name{Text: ref.Module}})
		if m == nil {
			c.errs.Addf(name.Pos, "module %s is not among the files given; add its file", ref.Module)
			return nil, nil
		}
	}
	found := c.provided(m, name.Text)
	// Modules of 1988 define the later string types for themselves, and newer tools are to ignore that.
	if _, isCharset := charsets[name.Text]; isCharset && len(found) == 1 && isUniversal(found[0].Type) {
		found = nil
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		c.errs.Addf(name.Pos, "%s is imported from several modules; write %s.%[1]s or %[3]s.%[1]s",
			name.Text, found[0].module.Name.Text, found[1].module.Name.Text)
		return nil, nil
	}
	builtin := c.predefined(name)
	switch {
	case builtin != nil:
	case m.failedImports[name.Text] != nil: // which has its own error
		c.need(m.failedImports[name.Text])
	default:
		c.errs.Addf(name.Pos, "%s is not defined%s", name.Text, c.hint(name.Text, m, slices.Collect(maps.Keys(s.params))))
	}
	return nil, builtin
}

func isUniversal(t *syntax.Type) bool {
	return t != nil && t.Form == syntax.Tagged && t.Tag.Class == "UNIVERSAL"
}

// defines reports whether a name means anything in s, without complaint if not.
func (c *checker) defines(s scope, name string) bool {
	_, isParam := s.params[name]
	return isParam || s.module.definitions[name] != nil || s.module.imports[name] != nil
}

// define resolves a definition that has no parameters.
func (c *checker) define(d *definition) entity {
	if d.result.unit == nil {
		d.result.unit = c.newUnit(d.text)
	}
	return c.resolveOnce(&d.result, d, scope{module: d.module}, nil)
}

func (c *checker) resolveOnce(r *resolution, d *definition, s scope, args []schema.Arg) entity {
	c.need(r.unit)
	if r.done {
		return r.entity
	}
	if r.started {
		c.errs.Addf(d.Name.Pos, "%s is defined in terms of itself", d.Name.Text)
		return nil
	}
	entered := c.enter(d.Name.Pos)
	if !entered {
		return nil
	}
	r.started = true
	c.as(r.unit, func() { r.entity = c.assignment(s, d, args) })
	r.done = true
	c.depth--
	return r.entity
}

func (c *checker) assignment(s scope, d *definition, args []schema.Arg) (e entity) {
	switch {
	case d.Class != nil:
		return c.newClass(s, d.Name.Text, d.Class)
	case d.Type != nil:
		e = c.typeOrClass(s, d.Type)
	case d.Value != nil:
		e = c.governed(s, c.typeOrClass(s, d.Governor), d.Name, d.Value)
	}
	switch e := e.(type) {
	case *schema.Type:
		if e == c.invalid {
			return nil
		}
		t := c.derive(e)
		t.Name, t.Module, t.Args, t.Source = d.Name.Text, d.module.Name.Text, args, d.Source
		return t
	case *schema.Value:
		c.checkValueLast(d.Value.Pos, e, c.errs.Addf)
	case *object:
		if e.name == "" {
			e.name = d.Name.Text
		}
	case *objectSet:
		return &objectSet{name: d.Name.Text, objects: e.objects}
	}
	return e
}

// governed resolves notation whose meaning follows from its governor, and
// from whether the name that it is given to begins with a capital (X.683 8.3).
func (c *checker) governed(s scope, governor entity, name syntax.Name, v *syntax.Value) entity {
	switch g := governor.(type) {
	case *class:
		if name.Upper() {
			return c.objectSet(s, g, v)
		}
		if o := c.object(s, g, v); o != nil {
			return o
		}
	case *schema.Type:
		if !name.Upper() {
			if value := c.value(s, g, v); value != nil {
				return value
			}
		} else if set := c.parseSet(v); set != nil {
			return c.constrained(s, g, []*syntax.Set{set})
		}
	}
	return nil
}

func (c *checker) parseSet(v *syntax.Value) *syntax.Set {
	if v.Form != syntax.Braced {
		c.errs.Addf(v.Pos, "expected a set, in braces")
		return nil
	}
	if set, ok := v.Braces.Set(c.errs); ok {
		return set
	}
	return nil
}

// describe names the sort of an entity, for an error.
func describe(e entity) string {
	switch e.(type) {
	case *schema.Type:
		return "a type"
	case *schema.Value:
		return "a value"
	case *class:
		return "a class"
	case *object:
		return "an object"
	}
	return "an object set"
}

// resolveAs resolves a reference that must be of one sort. It returns nil after a fault.
func resolveAs[T *schema.Type | *schema.Value | *class | *object](c *checker, s scope, ref *syntax.Ref) T {
	e := c.resolve(s, ref)
	want, ok := e.(T)
	if !ok && e != nil {
		c.errs.Addf(ref.Name.Pos, "%s is %s, where %s is needed", ref.Name.Text, describe(e), describe(want))
	}
	return want
}
