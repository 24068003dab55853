// Package dynamic decodes and encodes by a specification that is loaded at run
// time, with no generated code:
//
//	spec, err := dynamic.Load("specs/ngap")
//	t, err := spec.Type("NGAP-PDU")
//	v, err := t.Decode(asn1.APER, b)
//	err = v.Set("initiatingMessage.criticality", "ignore")
//	buf, err = t.Append(asn1.APER, buf, v)
//
// [Load] compiles ASN.1 modules into a [Spec], and [Spec.Type] finds a [Type] in it.
// A Type decodes a message into a tree of [Value], and encodes such a tree. To read
// the tree, use [Value.Get] with a path, or [Value.All]. To change it, use [Value.Set]
// and [Value.Delete]. A Value also converts to and from JSON, in the form of JER (X.697).
//
// The package accepts the same messages as generated code, and takes the same
// [asn1.Option]. Generated code is faster, and has a Go type for each ASN.1 type.
//
// A Spec and a Type are safe for concurrent use. So is a Value, as long as nothing changes it.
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

// Decode returns the value that b encodes. The value does not refer to b. With an
// [*asn1.Error], Decode also returns the part of the value that came before the error.
func (t *Type) Decode(rule asn1.Rule, b []byte, options ...asn1.Option) (*Value, error) {
	v, err := interpret.Decode(t.t, rule, b, nil, options...)
	if err == nil {
		err = interpret.CheckIEs(v, options)
	}
	return newValue(v, nil), err
}

// Append appends the encoding of v to b, and checks every constraint. After an
// error it returns b unchanged. It may write to all of b's spare capacity.
//
// A message that was decoded with [asn1.Lenient] may still have its problems when it is encoded.
func (t *Type) Append(rule asn1.Rule, b []byte, v *Value) ([]byte, error) {
	return interpret.Append(t.t, rule, b, v.held())
}

// ParseJSON returns the value whose JER is text. The options that apply are MaxDepth,
// MaxMemory, [asn1.RequireIEs] and [asn1.Lenient]. With Lenient, Append lets the
// value break its constraints.
func (t *Type) ParseJSON(text []byte, options ...asn1.Option) (*Value, error) {
	v, err := interpret.ParseJSON(t.t, text, nil, options...)
	if err == nil {
		err = interpret.CheckIEs(v, options)
	}
	return newValue(v, nil), err
}
