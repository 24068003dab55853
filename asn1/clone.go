package asn1

import (
	"reflect"
	"strings"
)

// Clone returns a deep copy of v on the heap. It shares nothing with v, not even
// its strings, so it outlives the [Arena] that v was decoded in. Unknown content
// is copied too, and the copy encodes to the same octets.
//
// V may be any generated value, a *dynamic.Value, or a pointer, slice, map or
// struct of your own that holds them. In your own structs Clone follows every
// exported field but an error. It follows an unexported one only if that is a string,
// octets or of a generated type, so that a time.Time or a netip.Addr stays what it is.
func Clone[T any](v T) T {
	var c cloner
	c.detach(reflect.ValueOf(&v).Elem())
	return v
}

type cloner struct {
	copies map[reference]reflect.Value
}

// detach replaces all that the variable v refers to with copies.
func (c *cloner) detach(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(strings.Clone(v.String()))
	case reflect.Struct:
		for i := range v.NumField() {
			switch f := v.Field(i); {
			case f.IsZero(): // as most members of most messages are
			case f.CanSet():
				c.detach(f)
			case mayBeDecoded(f.Type()):
				c.detach(field(v, i))
			}
		}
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

// mayBeDecoded reports whether a decoder gives values of type t.
func mayBeDecoded(t reflect.Type) bool {
	switch {
	case t.Kind() == reflect.String, t == reflect.TypeFor[[]byte](), isOurs(t), isGenerated(t):
		return true
	case t.Name() != "":
		return false
	}
	kind := t.Kind()
	hasElement := kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map
	return hasElement && mayBeDecoded(t.Elem())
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
	case t == reflect.TypeFor[*Arena]():
		return v // two copies would give out the same memory
	case isOpaque(t):
		return reflect.ValueOf(v.Interface().(opaque).Clone_())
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
