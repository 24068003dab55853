package asn1

import (
	"bytes"
	"math"
	"reflect"
	"strings"
)

// Equal reports whether a and b are the same ASN.1 value, however Go holds them.
// A message that was built by hand thus equals its decoded self. These make no difference:
//
//   - whether a member with a DEFAULT is absent, or has that value;
//   - whether a procedure code or a criticality is unset, or is the object set's;
//   - whether a mandatory list or string is nil, or empty;
//   - the bits past a BitString's Len, and zeros at its end if its bits have names;
//   - the order of a SET OF.
//
// Unknown content counts, and so do the order and the criticalities in which IEs would be sent.
//
// Equal takes what [Clone] does. Either may be a pointer to the other's type.
// Values of different types are never equal.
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

// A comparer walks through what is not generated, and gives the rest to the engine.
type comparer struct {
	begun map[[2]reference]bool
}

// equalCopies is equal for values that need not be addressable, valid or of one type.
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
		return tables.Equal(x, y)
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
		return !c.begin(x, y) || c.equal(x.Elem(), y.Elem())
	case reflect.Array, reflect.Slice:
		return x.Len() == y.Len() && c.equalElements(x, y)
	case reflect.Map:
		return x.Len() == y.Len() && c.equalEntries(x, y)
	case reflect.Func:
		return x.IsNil() && y.IsNil()
	}
	return x.Equal(y)
}

// sameReal tells 0 from -0, as the encodings do, and takes NaN for NaN.
func sameReal(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

// begin reports whether x and y are met for the first time. If not, the first comparison decides.
func (c *comparer) begin(x, y reflect.Value) bool {
	pair := [2]reference{referenceOf(x), referenceOf(y)}
	if c.begun[pair] {
		return false
	}
	if c.begun == nil {
		c.begun = map[[2]reference]bool{}
	}
	c.begun[pair] = true
	return true
}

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

func isOpt(t reflect.Type) bool {
	return isOurs(t) && strings.HasPrefix(t.Name(), "Opt[")
}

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
	if x.Kind() == reflect.Slice && !c.begin(x, y) {
		return true
	}
	for i := range x.Len() {
		if !c.equal(x.Index(i), y.Index(i)) {
			return false
		}
	}
	return true
}

func (c *comparer) equalEntries(x, y reflect.Value) bool {
	if !c.begin(x, y) {
		return true
	}
	for key, element := range x.Seq2() {
		if !c.equalCopies(element, y.MapIndex(key)) {
			return false
		}
	}
	return true
}
