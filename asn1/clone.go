package asn1

import (
	"cmp"
	"reflect"
	"strings"
)

// Clone returns a deep copy of v on the heap. The copy shares nothing with v, not even its strings,
// so it outlives the [Arena] that v was decoded in. Unknown content is copied too, so the copy
// encodes to the same octets.
//
// The argument may be any generated value or a *dynamic.Value. It may also be a pointer, slice, map
// or struct of your own that holds such values. In a struct of your own:
//
//   - Exported fields are copied deeply, except those of type error.
//   - Unexported fields are copied deeply too, unless their type is from another package and holds
//     no ASN.1 values. So an unexported time.Time or net.Conn is left as it is.
func Clone[T any](v T) T {
	var c cloner
	c.copyInPlace(reflect.ValueOf(&v).Elem())
	return v
}

// A cloner is the state of one call of Clone.
type cloner struct {
	copies map[reference]reflect.Value // what has been copied, so that cycles and sharing are preserved

	// callersPackages has the packages whose structs were found to hold ASN.1 values. They are taken
	// to be the caller's own, so their other types may hold decoded strings too.
	callersPackages map[string]bool
}

// copyInPlace replaces everything that the variable v refers to with copies.
func (c *cloner) copyInPlace(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(strings.Clone(v.String()))
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[Arena]() {
			v.SetZero() // Two copies of an arena would allocate the same memory.
		}
		c.copyFields(v)
	case reflect.Array:
		c.copyElements(v)
	case reflect.Interface:
		if !v.IsNil() && v.Type() != reflect.TypeFor[error]() { // A copy of an error would not match in errors.Is.
			held := addressableCopy(v.Elem())
			c.copyInPlace(held)
			v.Set(held)
		}
	case reflect.Pointer, reflect.Slice, reflect.Map:
		if !v.IsNil() {
			v.Set(c.copyOf(v))
		}
	}
}

// copyFields calls copyInPlace on each field of a struct that Clone follows.
func (c *cloner) copyFields(v reflect.Value) {
	for i := range v.NumField() {
		f := v.Field(i)
		if f.IsZero() { // Most members of most messages are absent.
			continue
		}
		if f.CanSet() || c.followsUnexported(v.Type(), i, f) {
			c.copyInPlace(field(v, i))
		}
	}
}

// followsUnexported reports whether to copy f, the unexported field i of owner, because it may
// point into an arena. The internals of other packages do not, and a copy of them might not work.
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

// innermost strips pointers, slices, arrays and maps from t, until it reaches a named type or one
// without elements.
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

// isValue reports whether t is a type for ASN.1 values: one of this package's, a generated one, or
// an opaque one.
func isValue(t reflect.Type) bool {
	return t.PkgPath() == importPath || isGenerated(t) || isInThisTree(t) && isOpaque(reflect.PointerTo(t))
}

// holdsValues reports whether an ASN.1 value can be reached from t, through the fields that package
// pkg can see.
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

func (c *cloner) copyElements(list reflect.Value) {
	if isNumber(list.Type().Elem()) {
		return
	}
	for i := range list.Len() {
		c.copyInPlace(list.Index(i))
	}
}

// isNumber reports whether t is a number or a bool, and so refers to nothing.
func isNumber(t reflect.Type) bool {
	return t.Kind() <= reflect.Complex128
}

// copyOf returns a deep copy of a pointer, a slice or a map.
func (c *cloner) copyOf(v reflect.Value) reflect.Value {
	t := v.Type()
	switch {
	case isOpaque(t):
		return reflect.ValueOf(v.Interface().(opaque).Clone_())
	case t.Kind() == reflect.Pointer && isInThisTree(t.Elem()) && !isValue(t.Elem()), t == reflect.TypeFor[*Arena]():
		return v // A specification or an arena is not a part of the value.
	case t.Kind() == reflect.Slice && v.Cap() == 0:
		return v // It shares nothing, and its address may be the mark of wire.CameEmpty.
	case t.Kind() == reflect.Slice && isNumber(t.Elem()):
		return copyOfSlice(v)
	}

	if copied, ok := c.copies[referenceOf(v)]; ok {
		return copied
	}
	switch t.Kind() {
	case reflect.Pointer:
		copied := c.remember(v, addressableCopy(v.Elem()).Addr())
		c.copyInPlace(copied.Elem())
		return copied
	case reflect.Slice:
		copied := c.remember(v, copyOfSlice(v))
		c.copyElements(copied)
		return copied
	}
	return c.copyOfMap(v)
}

// remember records the copy of v, and returns it. That must happen before v's parts are copied,
// since one of them may lead back to v.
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
		c.copyInPlace(key)
		c.copyInPlace(element)
		copied.SetMapIndex(key, element)
	}
	return copied
}
