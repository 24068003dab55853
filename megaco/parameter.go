package megaco

import (
	"strconv"
	"strings"
)

// A Parameter is a property or statistic, such as "nt/jit", or a parameter of
// an event or signal, such as "strict".
type Parameter struct {
	Name     string   `json:"name"`
	Relation Relation `json:"relation,omitzero"`
	Values   []Value  `json:"values,omitzero"`
}

// Set returns the parameter name=value.
func Set(name string, value Value) Parameter {
	return Parameter{Name: name, Values: []Value{value}}
}

// Get returns the first value of the parameter of that name, or "".
func Get(list []Parameter, name string) Value {
	for _, p := range list {
		if len(p.Values) > 0 && strings.EqualFold(p.Name, name) {
			return p.Values[0]
		}
	}
	return ""
}

// A Relation says how a parameter relates to its values.
type Relation string

// The relations.
const (
	Equal    Relation = ""        // =a
	Greater  Relation = "greater" // >a
	Less     Relation = "less"    // <a
	NotEqual Relation = "unequal" // #a
	Range    Relation = "range"   // =[a:b]
	AllOf    Relation = "allOf"   // =[a,b,c]
	OneOf    Relation = "oneOf"   // ={a,b,c}
)

// A Value is a value as the text encoding spells it. It is a word, such as 40, on or $, or it is a
// string with its quotes. Letter case matters only inside quotes. The type of a value is known only
// from the definition of its package.
//
// A binary value of unknown type is given as its octets, in the form '020128'h.
type Value string

// Quote returns s as a string value.
func Quote(s string) Value { return Value(`"` + s + `"`) }

// Int returns n as a value.
func Int(n int64) Value { return Value(strconv.FormatInt(n, 10)) }

// Quoted reports whether v is in quotes.
func (v Value) Quoted() bool { return len(v) >= 2 && v[0] == '"' && v[len(v)-1] == '"' }

// Text returns v without its quotes.
func (v Value) Text() string {
	if v.Quoted() {
		return string(v[1 : len(v)-1])
	}
	return string(v)
}

// Int returns v as a number, which is decimal, or hexadecimal after "0x".
func (v Value) Int() (int64, error) {
	s := v.Text()
	if len(s) > 2 && s[0] == '0' && (s[1] == 'x' || s[1] == 'X') {
		return strconv.ParseInt(s[2:], 16, 64)
	}
	return strconv.ParseInt(s, 10, 64)
}

// Bool returns v as a truth value, and whether it is one: on, off, true or false.
func (v Value) Bool() (value, ok bool) {
	switch s := v.Text(); {
	case strings.EqualFold(s, "on"), strings.EqualFold(s, "true"):
		return true, true
	case strings.EqualFold(s, "off"), strings.EqualFold(s, "false"):
		return false, true
	}
	return false, false
}

// Opt is an optional number or truth value. The zero value is absent.
type Opt[T any] struct {
	V  T
	OK bool // whether V is present
}

// Some returns v as a present value.
func Some[T any](v T) Opt[T] { return Opt[T]{v, true} }

// Octets are bytes that JSON shows in hex.
type Octets []byte
