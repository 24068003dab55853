// Package dynamic decodes and encodes by a specification that is loaded at run
// time, with no generated code:
//
//	spec, err := dynamic.Load("specs/ngap")
//	t, err := spec.Type("NGAP-PDU")
//	v, err := t.Decode(asn1.APER, b)
//	err = v.Set("initiatingMessage.criticality", "ignore")
//	buf, err = t.Append(asn1.APER, buf, v)
//
// A [Spec] and a [Type] are safe for concurrent use. A [Value] is as long as nothing changes it.
package dynamic

import (
	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
)

// A Type is a type of a specification.
type Type struct {
	t *schema.Type
}

// Name returns the type's name.
func (t *Type) Name() string {
	return t.t.Name
}

// Decode returns the value that b encodes, and copies what it keeps. With an
// [*asn1.Error] it returns what came before the fault.
func (t *Type) Decode(rule asn1.Rule, b []byte, options ...asn1.Option) (*Value, error) {
	v, err := interpret.Decode(t.t, rule, b, nil, options...)
	if err == nil {
		err = interpret.CheckIEs(v, options)
	}
	return newValue(v, nil), err
}

// Append appends the encoding of v to b, and checks every constraint. After a
// fault it returns b as it was. It may use all of b's spare capacity.
//
// A message that was decoded in spite of problems is written with them.
func (t *Type) Append(rule asn1.Rule, b []byte, v *Value) ([]byte, error) {
	return interpret.Append(t.t, rule, b, v.held())
}

// ParseJSON returns the value whose JER is text. Of the options it heeds MaxDepth,
// MaxMemory, [asn1.RequireIEs], and [asn1.Lenient], after which Append lets the value break its constraints.
func (t *Type) ParseJSON(text []byte, options ...asn1.Option) (*Value, error) {
	v, err := interpret.ParseJSON(t.t, text, nil, options...)
	if err == nil {
		err = interpret.CheckIEs(v, options)
	}
	return newValue(v, nil), err
}
