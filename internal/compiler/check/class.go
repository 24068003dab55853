package check

import (
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/compiler/spelling"
	"github.com/busyhour/busyhour/internal/compiler/syntax"
)

// A class is an information object class (X.681 9). Its maps are by field name, with the &.
type class struct {
	*syntax.Class
	name      string
	scope     scope            // of its definition
	governors map[string]*lazy // the type or the class of each field that has one
	defaults  map[string]*lazy
}

// A lazy is an entity that is resolved when it is first needed.
//
// The parts of classes and objects are lazy because they may name each other: an
// operation lists its linked operations, and those may list it in turn.
type lazy struct {
	task   *task
	entity entity
}

// newLazy returns an entity that resolve will give. It has a unit of its own, so that an
// error in one setting of an object breaks only what reads that setting.
func (c *checker) newLazy(pos syntax.Pos, resolve func() entity) *lazy {
	l := new(lazy)
	l.task = c.postpone(pos, func() { l.entity = resolve() })
	l.task.unit = c.newUnit(c.unit)
	return l
}

// get returns the entity of l, and makes the current unit depend on it. It returns nil
// if l is nil or has an error.
func (c *checker) get(l *lazy) entity {
	if l == nil {
		return nil
	}
	c.dependOn(l.task.unit)
	c.force(l.task)
	return l.entity
}

func (c *checker) newClass(s scope, name string, node *syntax.Class) *class {
	cl := &class{Class: node, name: name, scope: s, governors: map[string]*lazy{}, defaults: map[string]*lazy{}}
	for _, f := range node.Fields {
		if f.Governor != nil {
			cl.governors[f.Name.Text] = c.newLazy(f.Name.Pos, func() entity { return c.typeOrClass(s, f.Governor) })
		}
		// If another field gives this one's type, the default is resolved for each object instead.
		if f.Default != nil && f.TypeField == nil {
			cl.defaults[f.Name.Text] = c.setting(s, &object{class: cl}, f, f.Default)
		}
	}
	return cl
}

// selectField resolves e.&field (X.681 14, 15).
func (c *checker) selectField(e entity, name syntax.Name) entity {
	switch e := e.(type) {
	case nil:
	case *class:
		return c.fieldOfClass(e, name)
	case *object:
		return c.fieldOfObject(e, name)
	case *objectSet:
		return c.fieldOfSet(e, name)
	default:
		c.errs.Addf(name.Pos, "%s has no field %s", describe(e), name.Text)
	}
	return nil
}

// classField returns a field by name, or reports that there is none.
func (c *checker) classField(cl *class, name syntax.Name) *syntax.ClassField {
	f := cl.Field(name.Text)
	if f == nil {
		var names []string
		for _, f := range cl.Fields {
			names = append(names, f.Name.Text)
		}
		c.errs.Addf(name.Pos, "class %s has no field %s%s", cl.name, name.Text, spelling.Suggest(name.Text, names))
	}
	return f
}

// fieldOfClass resolves CLASS.&field. For a field that holds objects, that is their class.
// For any other it is a new type that remembers its column, ready for a table constraint.
// The type is open unless the class fixes it.
func (c *checker) fieldOfClass(cl *class, name syntax.Name) entity {
	f := c.classField(cl, name)
	if f == nil {
		return nil
	}
	governor := c.get(cl.governors[name.Text])
	if f.Governor == nil {
		governor = c.newType(schema.Open)
	}

	base, isType := governor.(*schema.Type)
	if !isType {
		return governor
	}
	t := c.derive(base)
	t.Column = name.Text
	return t
}

// fieldOfObject resolves object.&field, which is the object's setting. If an optional
// field that holds objects is not set, that is the empty set.
func (c *checker) fieldOfObject(o *object, name syntax.Name) entity {
	f := c.classField(o.class, name)
	if f == nil {
		return nil
	}
	if setting := o.settings[name.Text]; setting != nil {
		return c.get(setting)
	}

	governor := c.get(o.class.governors[name.Text])
	if _, holdsObjects := governor.(*class); holdsObjects {
		return &objectSet{}
	}
	c.errs.Addf(name.Pos, "the object does not set %s", name.Text)
	return nil
}

// fieldOfSet resolves Set.&field. For a field that holds objects, that is the set of all
// those objects. For any other it is the type of the column, as for the class.
func (c *checker) fieldOfSet(set *objectSet, name syntax.Name) entity {
	if len(set.objects) == 0 {
		return set
	}
	column := c.fieldOfClass(set.objects[0].class, name)
	if _, holdsObjects := column.(*class); !holdsObjects {
		return column
	}

	var objects []*object
	for _, o := range set.objects {
		setting := c.get(o.settings[name.Text])
		switch setting := setting.(type) {
		case *object:
			objects = append(objects, setting)
		case *objectSet:
			objects = append(objects, setting.objects...)
		}
	}
	return &objectSet{objects: withoutDuplicates(objects)}
}
