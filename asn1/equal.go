package asn1

import (
	"bytes"
	"math"
	"reflect"
	"strings"
)

// Equal reports whether a and b are the same ASN.1 value, however Go represents them. So a message
// that was built by hand equals the result of encoding and decoding it. These differences are
// ignored:
//
//   - whether a member with a DEFAULT is absent, or has that value;
//   - whether a procedure code or a criticality is unset, or is the one in the object set;
//   - whether a mandatory list or string is nil, or empty;
//   - the bits past a BitString's Len, and its trailing zeros if its bits have names;
//   - the order of a SET OF.
//
// Unknown content is compared. So are the order and the criticalities with which IEs would be sent.
//
// Equal accepts the same kinds of value as [Clone]. One argument may be a pointer to the type of
// the other. Values of different types are never equal.
func Equal(a, b any) bool {
	x, y := reflect.ValueOf(a), reflect.ValueOf(b)
	if !x.IsValid() || !y.IsValid() || x.Type() != y.Type() {
		x, y = pointee(x), pointee(y)
	}
	var c comparer
	return c.equalCopies(x, y)
}

// pointee follows all the pointers from v. After a nil one it returns the zero Value.
func pointee(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Pointer {
		v = v.Elem()
	}
	return v
}

// A comparer walks through the caller's own types. It hands each generated value to the engine.
type comparer struct {
	visited map[[2]reference]bool // the pairs that have been reached, so that a cycle ends
}

// equalCopies is like equal, for values that may be invalid, unaddressable or of different types.
func (c *comparer) equalCopies(x, y reflect.Value) bool {
	if !x.IsValid() || !y.IsValid() {
		return x.IsValid() == y.IsValid()
	}
	return x.Type() == y.Type() && c.equal(addressableCopy(x), addressableCopy(y))
}

// equal compares two variables of one type.
func (c *comparer) equal(x, y reflect.Value) bool {
	t := x.Type()
	switch {
	case isGenerated(t) && t.Kind() != reflect.Interface:
		return registeredEngine.Equal(x, y)
	case isOpaque(t):
		return x.Interface().(opaque).Equal_(y.Interface())
	}
	switch t.Kind() {
	case reflect.Float32, reflect.Float64:
		return sameReal(x.Float(), y.Float())
	case reflect.Struct:
		return c.equalStructs(x, y)
	case reflect.Interface:
		return c.equalCopies(x.Elem(), y.Elem())
	case reflect.Pointer:
		if x.IsNil() || y.IsNil() || x.Equal(y) {
			return x.Equal(y)
		}
		isNew := c.firstVisit(x, y)
		return !isNew || c.equal(x.Elem(), y.Elem())
	case reflect.Array, reflect.Slice:
		return x.Len() == y.Len() && c.equalElements(x, y)
	case reflect.Map:
		return x.Len() == y.Len() && c.equalEntries(x, y)
	case reflect.Func:
		return x.IsNil() && y.IsNil()
	}
	return x.Equal(y)
}

// sameReal compares two values of a REAL. It tells 0 from -0, as the encodings do, and takes NaN to equal NaN.
//
// Package wire has its own copies of this function and of isOpt. This package cannot import wire,
// which imports it, and cannot use the engine, which a program without generated code lacks.
// Sharing them the other way would mean exporting them for ever, or linking a third package into
// every program.
func sameReal(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

// firstVisit marks the pair x and y as visited, and reports whether it was new. If it was not, the
// earlier comparison decides the result.
func (c *comparer) firstVisit(x, y reflect.Value) bool {
	pair := [2]reference{referenceOf(x), referenceOf(y)}
	if c.visited[pair] {
		return false
	}
	if c.visited == nil {
		c.visited = map[[2]reference]bool{}
	}
	c.visited[pair] = true
	return true
}

// equalStructs compares two structs field by field. It ignores the value in an absent Opt.
func (c *comparer) equalStructs(x, y reflect.Value) bool {
	if s, ok := reflect.TypeAssert[BitString](x); ok {
		return s.equal(y.Interface().(BitString))
	}
	if isOpt(x.Type()) && !x.Field(1).Bool() {
		return !y.Field(1).Bool()
	}
	for i := range x.NumField() {
		if !c.equal(field(x, i), field(y, i)) {
			return false
		}
	}
	return true
}

// isOpt reports whether t is an instance of [Opt]. Its fields are V at index 0, and OK at index 1.
func isOpt(t reflect.Type) bool {
	return isInThisTree(t) && strings.HasPrefix(t.Name(), "Opt[")
}

// equal compares the first Len bits. Any that Bytes is too short to hold count as zero.
func (s BitString) equal(other BitString) bool {
	if s.Len != other.Len {
		return false
	}
	held := 8 * max(len(s.Bytes), len(other.Bytes))
	for i := range min(s.Len, held) {
		if s.At(i) != other.At(i) {
			return false
		}
	}
	return true
}

func (c *comparer) equalElements(x, y reflect.Value) bool {
	if x.Type().Elem().Kind() == reflect.Uint8 {
		return bytes.Equal(x.Bytes(), y.Bytes())
	}
	if x.Kind() == reflect.Slice {
		isNew := c.firstVisit(x, y)
		if !isNew {
			return true
		}
	}
	for i := range x.Len() {
		if !c.equal(x.Index(i), y.Index(i)) {
			return false
		}
	}
	return true
}

func (c *comparer) equalEntries(x, y reflect.Value) bool {
	isNew := c.firstVisit(x, y)
	if !isNew {
		return true
	}
	for key, element := range x.Seq2() {
		if !c.equalCopies(element, y.MapIndex(key)) {
			return false
		}
	}
	return true
}
