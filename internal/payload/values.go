package payload

import (
	"slices"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/valuepath"
)

// These helpers read the values around a payload. Each accepts nil, and returns a zero
// value for what is absent, so calls can be nested without checks.

// member returns a record's member, or a CHOICE's alternative if it is the one chosen.
func member(v *schema.Value, name string) *schema.Value {
	if !v.Present() || v.Type.Field(name) == nil {
		return nil
	}
	return valuepath.Held(v.Member(v.Type.Field(name)))
}

// alternative returns what a CHOICE holds.
func alternative(v *schema.Value) *schema.Value {
	return member(v, alternativeName(v))
}

func alternativeName(v *schema.Value) string {
	if !v.Present() || v.Type.Kind != schema.Choice || v.N() < 0 {
		return ""
	}
	return v.Type.Fields[v.N()].Name
}

// elements returns the elements of a list.
func elements(v *schema.Value) []schema.Value {
	if !v.Present() || !v.Type.Kind.IsList() {
		return nil
	}
	return v.Items()
}

// number returns the value of an INTEGER, if it fits an int64.
func number(v *schema.Value) (n int64, isPresent bool) {
	if !v.Present() || v.Type.Kind != schema.Integer {
		return 0, false
	}
	return v.SmallInt()
}

// text returns the characters or octets of a string, or the name of an ENUMERATED's item.
func text(v *schema.Value) string {
	switch {
	case !v.Present():
		return ""
	case v.Type.Kind == schema.Enumerated:
		return v.Type.Enum.Name(v.N())
	}
	return v.Data()
}

func typeNameOf(v *schema.Value) string {
	if !v.Present() || v.Type.Definition() == nil {
		return ""
	}
	return v.Type.Definition().Name
}

// holder returns the value that directly holds the end of a trail.
func holder(trail interpret.Trail) *schema.Value {
	if len(trail) < 2 {
		return nil
	}
	return trail[len(trail)-2].Value
}

// These are the indexes of an IE's id and value among its members.
const ieID, ieValue = 0, 2

// isMessage reports whether t is that of a message with IEs, such as HandoverRequired.
func isMessage(t *schema.Type) bool {
	return t.Kind == schema.Sequence && len(t.Fields) > 0 && t.Fields[0].Name == "protocolIEs"
}

// messageAround returns the innermost message on a trail.
func messageAround(trail interpret.Trail) *schema.Value {
	for _, at := range slices.Backward(trail) {
		if at.Value.Present() && isMessage(at.Value.Type) {
			return at.Value
		}
	}
	return nil
}

// ie returns the value of a message's IE.
func ie(message *schema.Value, id int64) *schema.Value {
	// No message has so many different IEs. Without a limit, a message that repeats
	// an IE with a payload would take quadratic time.
	const maxIEs = 256
	ies := elements(member(message, "protocolIEs"))
	for i := range min(len(ies), maxIEs) {
		if n, isPresent := number(member(&ies[i], "id")); isPresent && n == id {
			return member(&ies[i], "value")
		}
	}
	return nil
}

// idAround returns the id of the innermost IE on a trail, or -1.
func idAround(trail interpret.Trail) int64 {
	for _, at := range slices.Backward(trail) {
		if id, isPresent := number(member(at.Value, "id")); isPresent {
			return id
		}
	}
	return -1
}
