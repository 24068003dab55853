package check

import (
	"slices"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// An object is an information object: one row of the table that its class describes
// (X.681 11). Its maps are by field name, with the &.
type object struct {
	name     string // empty if it is written in place, within a set
	pos      syntax.Pos
	class    *class
	settings map[string]*lazy  // with the class's defaults
	refs     map[string]string // for [schema.Object.Refs]
	exported *schema.Object    // made when a table first needs it
}

// An objectSet is a list of distinct objects of one class (X.681 12).
//
// It does not record whether it is extensible. Codecs treat every set as if it were,
// and keep a value with an unknown key as octets.
type objectSet struct {
	name    string // empty if it is written in place
	objects []*object
}

// object resolves an object, by name or written out. It returns nil after an error.
func (c *checker) object(s scope, cl *class, node *syntax.Value) *object {
	switch node.Form {
	case syntax.Braced:
		return c.newObject(s, cl, node)
	case syntax.Named:
		o := resolveAs[*object](c, s, node.Ref)
		if o == nil {
			return nil
		}
		ok := c.checkClass(node.Pos, o, cl)
		if !ok {
			return nil
		}
		return o
	}
	c.errs.Addf(node.Pos, "expected an object of class %s", cl.name)
	return nil
}

// newObject resolves an object in braces. Only now can they be parsed, since the class
// defines their syntax.
func (c *checker) newObject(s scope, cl *class, node *syntax.Value) *object {
	settings, ok := node.Braces.Object(cl.Class, c.errs)
	if !ok {
		return nil
	}

	o := &object{pos: node.Pos, class: cl, settings: map[string]*lazy{}, refs: map[string]string{}}
	for _, f := range cl.Fields {
		name := f.Name.Text
		given := settings[name]
		switch {
		case given != nil:
			o.settings[name] = c.setting(s, o, f, given)
			if v := given.Value; v != nil && v.Form == syntax.Named && v.Ref.Fields == nil {
				o.refs[name] = v.Ref.Name.Text
			}
		case f.Default != nil && f.TypeField != nil:
			o.settings[name] = c.setting(cl.scope, o, f, f.Default)
		case f.Default != nil:
			o.settings[name] = cl.defaults[name]
		case !f.Optional:
			c.errs.Addf(node.Pos, "this object does not set %s, which class %s requires", name, cl.name)
		}
	}
	return o
}

// setting returns what o gives for the field f.
func (c *checker) setting(s scope, o *object, f *syntax.ClassField, node *syntax.Setting) *lazy {
	s.enclosing = nil // an @key in a setting cannot name a member of the type in whose constraint the object stands
	if node.Type != nil {
		return c.newLazy(node.Type.Pos, func() entity { return c.typ(s, node.Type) })
	}

	return c.newLazy(node.Value.Pos, func() entity {
		e := c.governed(s, c.governorOf(o, f), f.Name, node.Value)
		if v, ok := e.(*schema.Value); ok {
			c.checkValueAtEnd(node.Value.Pos, v, c.errs.Addf)
		}
		return e
	})
}

// governorOf returns the type or the class of a field. The class usually fixes it, but
// for a field such as "&default &Type" it is what the object itself gives for &Type.
func (c *checker) governorOf(o *object, f *syntax.ClassField) entity {
	if f.TypeField == nil {
		return c.get(o.class.governors[f.Name.Text])
	}
	var governor entity = o
	for _, name := range f.TypeField {
		governor = c.selectField(governor, name)
	}
	return governor
}

// checkClass reports whether o is of class cl, and adds an error if it is not. It compares
// the notation, so all instances of a parameterized class count as one class.
func (c *checker) checkClass(pos syntax.Pos, o *object, cl *class) bool {
	if o.class.Class != cl.Class {
		c.errs.Addf(pos, "this is of class %s, where class %s is needed", o.class.name, cl.name)
		return false
	}
	return true
}

// objectSet resolves a set in its braces. After an error it returns the objects that it could resolve.
func (c *checker) objectSet(s scope, cl *class, node *syntax.Value) *objectSet {
	set := c.parseSet(node)
	if set == nil {
		return &objectSet{}
	}
	// {Set} is Set itself, and no copy. So it keeps its name, and as an argument it
	// gives the same instance each time.
	if e := set.Root; e != nil && set.Additions == nil && isSetReference(e) {
		return c.namedObjects(s, cl, e.Type.Ref)
	}
	return &objectSet{objects: c.objectsOfSet(s, cl, set)}
}

// isSetReference reports whether e names an object set. The parser takes such a name for a type's.
func isSetReference(e *syntax.Element) bool {
	return e.Form == syntax.Included && e.Type.Form == syntax.Reference
}

// objectsOfSet returns the objects on both sides of the extension marker.
func (c *checker) objectsOfSet(s scope, cl *class, set *syntax.Set) []*object {
	root := c.objectsOfElement(s, cl, set.Root)
	additions := c.objectsOfElement(s, cl, set.Additions)
	return withoutDuplicates(slices.Concat(root, additions))
}

// objectsOfElement returns the objects of one term. The result may be a named set's own
// list, so callers must copy it before they change it.
func (c *checker) objectsOfElement(s scope, cl *class, e *syntax.Element) (list []*object) {
	switch {
	case e == nil:
	case e.Form == syntax.Union:
		for _, operand := range e.Operands {
			list = append(list, c.objectsOfElement(s, cl, operand)...)
		}
	case e.Form == syntax.Intersection, e.Form == syntax.Except && e.Operands[0] != nil:
		keepCommon := e.Form == syntax.Intersection
		list = slices.Clone(c.objectsOfElement(s, cl, e.Operands[0]))
		for _, operand := range e.Operands[1:] {
			other := c.objectsOfElement(s, cl, operand)
			list = slices.DeleteFunc(list, func(o *object) bool { return slices.Contains(other, o) != keepCommon })
		}
	case e.Form == syntax.Parenthesized:
		return c.objectsOfSet(s, cl, e.Inner)
	case isSetReference(e):
		return c.namedObjects(s, cl, e.Type.Ref).objects
	case e.Form == syntax.Single && e.Value.Form == syntax.Named:
		return c.namedObjects(s, cl, e.Value.Ref).objects
	case e.Form == syntax.Single:
		if o := c.object(s, cl, e.Value); o != nil {
			return []*object{o}
		}
	default:
		c.errs.Addf(e.Pos, "expected an object or an object set of class %s", cl.name)
	}
	return list
}

// namedObjects resolves a reference to an object or a set, as a set. After an error that is empty.
func (c *checker) namedObjects(s scope, cl *class, ref *syntax.Ref) *objectSet {
	set := &objectSet{}
	e := c.resolve(s, ref)
	switch e := e.(type) {
	case nil:
	case *object:
		set.objects = []*object{e}
	case *objectSet:
		set = e
	default:
		c.errs.Addf(ref.Name.Pos, "%s is %s, where objects of class %s are needed", ref.Name.Text, describe(e), cl.name)
	}
	if len(set.objects) == 0 {
		return set
	}

	ok := c.checkClass(ref.Name.Pos, set.objects[0], cl) // the others are of the same class
	if !ok {
		return &objectSet{}
	}
	return set
}

// withoutDuplicates removes, in place, each object that has come before.
func withoutDuplicates(objects []*object) []*object {
	seen := map[*object]bool{}
	return slices.DeleteFunc(objects, func(o *object) bool {
		again := seen[o]
		seen[o] = true
		return again
	})
}
