package asn1

import (
	"cmp"
	"reflect"
	"strings"
)

// Clone returns a deep copy of v on the heap. It shares nothing with v, not even
// its strings, so it outlives the [Arena] that v was decoded in. Unknown content
// is copied too, and the copy encodes to the same octets.
//
// V may be any generated value, a *dynamic.Value, or a pointer, slice, map or
// struct of your own that holds them. In such a struct Clone follows every
// exported field but an error. It follows the unexported ones too, but not into
// another package's type that has no ASN.1 values, such as a time.Time or a net.Conn.
func Clone[T any](v T) T {
	var c cloner
	c.detach(reflect.ValueOf(&v).Elem())
	return v
}

type cloner struct {
	copies map[reference]reflect.Value

	// The packages whose structs were found to hold ASN.1 values. Their other types may hold decoded strings.
	callersPackages map[string]bool
}

// detach replaces all that the variable v refers to with copies.
func (c *cloner) detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(strings.Clone(v.String()))
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[Arena]() {
			v.SetZero() // two copies would give out the same memory
		}
		c.detachFields(v)
	case reflect.Array:
		c.detachElements(v)
	case reflect.Interface:
		if !v.IsNil() && v.Type() != reflect.TypeFor[error]() { // errors.Is goes by identity
			held := addressableCopy(v.Elem())
			c.detach(held)
			v.Set(held)
		}
	case reflect.Pointer, reflect.Slice, reflect.Map:
		if !v.IsNil() {
			v.Set(c.copyOf(v))
		}
	}
}

func (c *cloner) detachFields(v reflect.Value) {
	for i := range v.NumField() {
		f := v.Field(i)
		if f.IsZero() { // as most members of most messages are
			continue
		}
		if f.CanSet() || c.followsUnexported(v.Type(), i, f) {
			c.detach(field(v, i))
		}
	}
}

// followsUnexported reports whether f, which is field i of owner, may point into an arena.
// The inner workings of other packages do not, and a copy of them may not work.
func (c *cloner) followsUnexported(owner reflect.Type, i int, f reflect.Value) bool {
	if f.Kind() == reflect.Interface {
		f = f.Elem()
	}
	t := innermost(f.Type())
	isPredeclared := t.PkgPath() == "" && t.Name() != ""
	if isPredeclared || t == reflect.TypeFor[any]() || isValue(t) {
		return true
	}
	pkg := owner.Field(i).PkgPath
	if !c.callersPackages[pkg] && holdsValues(owner, pkg, map[reflect.Type]bool{}) {
		if c.callersPackages == nil {
			c.callersPackages = map[string]bool{}
		}
		c.callersPackages[pkg] = true
	}
	isCallers := c.callersPackages[cmp.Or(t.PkgPath(), pkg)]
	return isCallers || holdsValues(t, pkg, map[reflect.Type]bool{})
}

// innermost returns the type of the elements of t, if t is spelled as *T, []T, [N]T or map[K]T, and so on down.
func innermost(t reflect.Type) reflect.Type {
	for t.Name() == "" && hasElements(t) {
		t = t.Elem()
	}
	return t
}

func hasElements(t reflect.Type) bool {
	kind := t.Kind()
	return kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map
}

// isValue reports whether t is a type that is made for ASN.1 values.
func isValue(t reflect.Type) bool {
	return t.PkgPath() == importPath || isGenerated(t) || isOurs(t) && isOpaque(reflect.PointerTo(t))
}

// holdsValues reports whether t leads to an ASN.1 value, by the fields that package pkg can see.
func holdsValues(t reflect.Type, pkg string, seen map[reflect.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch {
	case isValue(t):
		return true
	case hasElements(t):
		return holdsValues(t.Elem(), pkg, seen)
	case t.Kind() != reflect.Struct:
		return false
	}
	for f := range t.Fields() {
		isVisible := f.IsExported() || f.PkgPath == pkg
		if isVisible && holdsValues(f.Type, pkg, seen) {
			return true
		}
	}
	return false
}

func (c *cloner) detachElements(list reflect.Value) {
	if isNumber(list.Type().Elem()) {
		return
	}
	for i := range list.Len() {
		c.detach(list.Index(i))
	}
}

func isNumber(t reflect.Type) bool {
	return t.Kind() <= reflect.Complex128
}

// copyOf returns a deep copy of a pointer, a slice or a map.
func (c *cloner) copyOf(v reflect.Value) reflect.Value {
	t := v.Type()
	switch {
	case isOpaque(t):
		return reflect.ValueOf(v.Interface().(opaque).Clone_())
	case t.Kind() == reflect.Pointer && isOurs(t.Elem()) && !isValue(t.Elem()), t == reflect.TypeFor[*Arena]():
		return v // a specification or an arena is no part of the value
	case t.Kind() == reflect.Slice && v.Cap() == 0:
		return v // it has nothing to share, and its address may say that a sender left it empty
	case t.Kind() == reflect.Slice && isNumber(t.Elem()):
		return copyOfSlice(v)
	}
	if copied, ok := c.copies[referenceOf(v)]; ok {
		return copied
	}
	switch t.Kind() {
	case reflect.Pointer:
		copied := c.remember(v, addressableCopy(v.Elem()).Addr())
		c.detach(copied.Elem())
		return copied
	case reflect.Slice:
		copied := c.remember(v, copyOfSlice(v))
		c.detachElements(copied)
		return copied
	}
	return c.copyOfMap(v)
}

// remember notes the copy of v before its parts are copied, since one of them may lead back to v.
func (c *cloner) remember(v, copied reflect.Value) reflect.Value {
	if c.copies == nil {
		c.copies = map[reference]reflect.Value{}
	}
	c.copies[referenceOf(v)] = copied
	return copied
}

func copyOfSlice(v reflect.Value) reflect.Value {
	copied := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
	reflect.Copy(copied, v)
	return copied
}

func (c *cloner) copyOfMap(v reflect.Value) reflect.Value {
	copied := c.remember(v, reflect.MakeMapWithSize(v.Type(), v.Len()))
	for key, element := range v.Seq2() {
		key, element = addressableCopy(key), addressableCopy(element)
		c.detach(key)
		c.detach(element)
		copied.SetMapIndex(key, element)
	}
	return copied
}
