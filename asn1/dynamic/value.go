package dynamic

import (
	"iter"
	"strconv"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/valuepath"
)

// A Value is a message, or any part of one.
//
// A nil *Value is an absent value, and every method may be called on it. A getter
// that does not suit the value's [Kind] returns the zero value. So a chain of calls
// needs no checks on the way.
//
// An open type has no Value of its own if its type is known. It appears as the value
// in it, as it does in JSON.
type Value struct {
	v      *schema.Value
	parent *Value // Set looks through the parents for the key of an open type
}

// newValue returns the Value for v, or for what v holds if it is an open type. It returns nil if v is absent.
func newValue(v *schema.Value, parent *Value) *Value {
	v = valuepath.Held(v)
	if !v.Present() {
		return nil
	}
	return &Value{v, parent}
}

// held returns the engine's value, or nil if v is nil.
func (v *Value) held() *schema.Value {
	if v == nil {
		return nil
	}
	return v.v
}

// A Kind says what sort of ASN.1 value a Value is.
type Kind uint8

// These are the kinds of Value. Beside each are the getters that apply to it.
const (
	Absent     Kind = iota
	Boolean         // Bool
	Integer         // Int
	Enumerated      // Text, Int
	Real            // Float
	Null
	BitString   // Bits
	OctetString // Bytes
	OID         // Text; a RELATIVE-OID too
	Text        // Text; a character string or a time
	Sequence    // Get, All; a SET too
	Choice      // Get, All
	List        // Get, All, Len; SEQUENCE OF or SET OF
	Raw         // Bytes; an open type whose type is not known
)

var kindNames = [...]string{
	"Absent", "Boolean", "Integer", "Enumerated", "Real", "Null", "BitString",
	"OctetString", "OID", "Text", "Sequence", "Choice", "List", "Raw",
}

// String returns the name of the kind's constant.
func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		return "Kind(" + strconv.Itoa(int(k)) + ")"
	}
	return kindNames[k]
}

// kinds maps the schema's kinds to the public ones.
var kinds = [...]Kind{
	schema.Boolean:     Boolean,
	schema.Integer:     Integer,
	schema.Enumerated:  Enumerated,
	schema.Real:        Real,
	schema.Null:        Null,
	schema.BitString:   BitString,
	schema.OctetString: OctetString,
	schema.OID:         OID,
	schema.RelativeOID: OID,
	schema.Text:        Text,
	schema.Sequence:    Sequence,
	schema.Set:         Sequence,
	schema.Choice:      Choice,
	schema.SequenceOf:  List,
	schema.SetOf:       List,
	schema.Open:        Raw,
}

// Kind returns the value's kind.
func (v *Value) Kind() Kind {
	if v == nil {
		return Absent
	}
	return kinds[v.v.Type.Kind]
}

// TypeName returns the name of the value's type, if it has one.
func (v *Value) TypeName() string {
	if v == nil || v.v.Type.Definition() == nil {
		return ""
	}
	return v.v.Type.Definition().Name
}

// Bool returns a Boolean.
func (v *Value) Bool() bool {
	return v.Kind() == Boolean && v.v.N() != 0
}

// Int returns an Integer, or an Enumerated's number.
func (v *Value) Int() asn1.Int {
	switch v.Kind() {
	case Integer:
		return v.v.Int()
	case Enumerated:
		return asn1.NewInt(v.v.N())
	}
	return asn1.Int{}
}

// Float returns a Real.
func (v *Value) Float() float64 {
	if v.Kind() != Real {
		return 0
	}
	return v.v.Float()
}

// Bits returns a copy of a BitString.
func (v *Value) Bits() asn1.BitString {
	if v.Kind() != BitString {
		return asn1.BitString{}
	}
	return v.v.Bits()
}

// Bytes returns a copy of an OctetString, or the encoding of a Raw.
func (v *Value) Bytes() []byte {
	if kind := v.Kind(); kind != OctetString && kind != Raw {
		return nil
	}
	return []byte(v.v.Data())
}

// Text returns a Text, an OID in dotted form, or an Enumerated's name.
func (v *Value) Text() string {
	switch v.Kind() {
	case Text, OID:
		return v.v.Data()
	case Enumerated:
		return v.v.Type.Enum.Name(v.v.N())
	}
	return ""
}

// Len returns the length of a List.
func (v *Value) Len() int {
	if v.Kind() != List {
		return 0
	}
	return len(v.v.Items())
}

// All yields the values directly within v, each with the step of a path that leads to it.
// They are the members that are present, the chosen alternative, or the elements as "[0]", "[1]" and so on.
func (v *Value) All() iter.Seq2[string, *Value] {
	return func(yield func(string, *Value) bool) {
		if v == nil {
			return
		}
		for _, f := range v.v.Type.Fields {
			if member := newValue(v.v.Member(f), v); member != nil && !yield(f.Name, member) {
				return
			}
		}
		for i := 0; i < v.Len(); i++ {
			if !yield("["+strconv.Itoa(i)+"]", newValue(&v.v.Items()[i], v)) {
				return
			}
		}
	}
}

// Clone_ returns a deep copy of v that is part of no message, for [asn1.Clone].
func (v *Value) Clone_() any {
	if v == nil {
		return v
	}
	return &Value{v: new(interpret.Clone(v.v))}
}

// Equal_ reports whether other is the same value, for [asn1.Equal].
func (v *Value) Equal_(other any) bool {
	w, _ := other.(*Value)
	if v == nil || w == nil {
		return v == w
	}
	return interpret.Equal(v.v, w.v)
}

// MarshalJSON returns the JER of v.
func (v *Value) MarshalJSON() ([]byte, error) {
	if v == nil {
		return []byte("null"), nil
	}
	return interpret.MarshalJSON(v.v)
}

// String returns the JER of v. If that fails, it returns the text of the error.
func (v *Value) String() string {
	text, err := v.MarshalJSON()
	if err != nil {
		return err.Error()
	}
	return string(text)
}
