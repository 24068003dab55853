package check

import (
	"maps"
	"slices"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// An entity is what a name stands for: a *schema.Type, a *schema.Value, a *class, an
// *object or an *objectSet. A set of values is a type. After an error an entity is nil,
// and never a nil pointer of one of those types.
type entity any

// A scope is the context in which notation is resolved. It is passed by value, so a task
// keeps the scope that it was made in.
type scope struct {
	module    *module
	enclosing []*schema.Body // the constructed types around the notation, outermost first, for @key

	// These are set within an instance of a parameterized definition.
	params    map[string]entity // each parameter's argument
	arguments *unit             // has the errors in those arguments
	instances int               // how many instances, one within another, led here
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
	text      *unit                  // has its syntax errors, and depends on its module's header
	result    resolution             // if it has no parameters
	instances map[string]*resolution // if it has, by the keys of the arguments
}

func (d *definition) paramNames() (names []string) {
	for _, param := range d.Params {
		names = append(names, param.Name.Text)
	}
	return names
}

// A resolution is the remembered result of a definition, or of one instance of it.
type resolution struct {
	unit          *unit
	entity        entity
	started, done bool // a reference to one that is started but not done is a cycle

	// params keeps the arguments of an instance alive. The instance is found by their
	// addresses, which the garbage collector would otherwise give to other arguments.
	params map[string]entity
}

// resolve returns what a reference stands for, or nil after an error.
func (c *checker) resolve(s scope, ref *syntax.Ref) entity {
	e := c.resolveName(s, ref)
	for _, field := range ref.Fields {
		e = c.selectField(e, field)
	}
	if e == nil {
		c.suppressedErrors++ // the cause may have been reported earlier
	}
	return e
}

// resolveName is like resolve, but ignores the .&field parts of the reference.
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
		c.dependOn(d.text)
		// A definition with a syntax error has lost its parameters, and has been reported.
		if d.Type != nil || d.Class != nil || d.Value != nil {
			c.errs.Addf(name.Pos, "%s takes %d parameters, but has %d here", name.Text, len(d.Params), len(ref.Args))
		}
		return nil
	case d.Params != nil:
		return c.instantiate(s, ref, d)
	}
	return c.define(d)
}

// find returns the definition of a name, or else the built-in entity of that name.
// If there is neither, it reports that and returns two nils.
func (c *checker) find(s scope, ref *syntax.Ref) (*definition, entity) {
	name, m := ref.Name, s.module
	if ref.Module != "" && ref.Module != m.Name.Text {
		m = c.importedModule(&syntax.Import{From: syntax.Name{Text: ref.Module}})
		if m == nil {
			c.errs.Addf(name.Pos, "module %s is not among the files given; add its file", ref.Module)
			return nil, nil
		}
	}

	found := c.definitionsOf(m, name.Text)
	// Modules of 1988 define the later string types for themselves, and newer tools are to ignore that.
	if _, isCharset := charsets[name.Text]; isCharset && len(found) == 1 && hasUniversalTag(found[0].Type) {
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
		c.dependOn(m.failedImports[name.Text])
	default:
		hint := c.hint(name.Text, m, slices.Collect(maps.Keys(s.params)))
		c.errs.Addf(name.Pos, "%s is not defined%s", name.Text, hint)
	}
	return nil, builtin
}

func hasUniversalTag(t *syntax.Type) bool {
	return t != nil && t.Form == syntax.Tagged && t.Tag.Class == "UNIVERSAL"
}

// defines reports whether a name is a parameter, a definition or an import in s. It adds no error.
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

// resolveOnce resolves d in scope s, unless r already has the result. Either way the
// current unit comes to depend on it. For an instance, args describes the arguments.
func (c *checker) resolveOnce(r *resolution, d *definition, s scope, args []schema.Arg) entity {
	c.dependOn(r.unit)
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
	defer c.leave()

	r.started = true
	c.inUnit(r.unit, func() { r.entity = c.assignment(s, d, args) })
	r.done = true
	return r.entity
}

// assignment resolves the right-hand side of d, and gives the result its name.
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
		// The name goes on a new type, because e may be another definition, as in A ::= B.
		t := c.derive(e)
		t.Name = d.Name.Text
		t.Module = d.module.Name.Text
		t.Args = args
		t.Source = d.Source
		return t
	case *schema.Value:
		c.checkValueAtEnd(d.Value.Pos, e, c.errs.Addf)
	case *object:
		if e.name == "" { // an object keeps its first name
			e.name = d.Name.Text
		}
	case *objectSet:
		return &objectSet{name: d.Name.Text, objects: e.objects}
	}
	return e
}

// governed resolves notation that is given to a name under a governor (X.683 8.3). What
// it means depends on the governor, and on the first letter of the name:
//
//	          lower case    capital
//	type      a value       a set of values, which is a type
//	class     an object     an object set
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
		if name.Upper() {
			return c.valueSet(s, g, v)
		}
		if value := c.value(s, g, v); value != nil {
			return value
		}
	}
	return nil
}

// valueSet resolves a set of values of t, as t constrained to those values.
func (c *checker) valueSet(s scope, t *schema.Type, v *syntax.Value) entity {
	set := c.parseSet(v)
	if set == nil {
		return nil
	}
	return c.constrained(s, t, []*syntax.Set{set})
}

// parseSet parses the braces of a value set or an object set. It returns nil after an error.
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

// describe names the kind of an entity, for an error.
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

// resolveAs resolves a reference that must be a T. It returns nil after an error.
func resolveAs[T *schema.Type | *schema.Value | *class | *object](c *checker, s scope, ref *syntax.Ref) T {
	e := c.resolve(s, ref)
	want, ok := e.(T)
	if !ok && e != nil {
		c.errs.Addf(ref.Name.Pos, "%s is %s, where %s is needed", ref.Name.Text, describe(e), describe(want))
	}
	return want
}
