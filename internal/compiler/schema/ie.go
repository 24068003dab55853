package schema

import (
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1/wire"
)

// IEField returns the SEQUENCE of id, criticality and value if t is one, or a
// container of them, in the manner of S1AP. Otherwise it returns nil.
//
// A container is a parameterized list whose element is directly that
// SEQUENCE. A list of single containers looks the same on the wire, but is
// meant to repeat its elements, and so is no container.
func (t *Type) IEField() *Type {
	switch {
	case t.isIEField():
		return t
	case t.Kind == SequenceOf && t.takesOneSet() && t.Elem.isIEField() && t.Elem.Definition().Base.Definition() == nil:
		return t.Elem
	}
	return nil
}

// takesOneSet reports whether the definition that spells t out has an object set as its only parameter.
func (t *Type) takesOneSet() bool {
	var innermost *Type
	for d := t.Definition(); d != nil; d = d.Base.Definition() {
		innermost = d
	}
	return innermost != nil && len(innermost.Args) == 1 && innermost.Args[0].Set
}

func (t *Type) isIEField() bool {
	if t.Kind != Sequence || t.Extensible || len(t.Fields) != 3 || t.Checks != nil || !t.takesOneSet() ||
		slices.ContainsFunc(t.Fields, func(f *Field) bool { return f.Optional || f.Type.Table == nil || f.Type.Checks != nil }) {
		return false
	}
	id, criticality, value := t.Fields[0].Type, t.Fields[1].Type, t.Fields[2].Type
	keyedByID := func(t *Type) bool {
		keys := t.Table.Keys
		return len(keys) == 1 && len(keys[0].Path) == 1 && keys[0].Path[0].Type == id
	}
	_, leastFits := id.Range.Min.Int64()
	_, mostFits := id.Range.Max.Int64()
	return id.Kind == Integer && id.Range.HasMin && id.Range.HasMax && leastFits && mostFits &&
		criticality.Kind == Enumerated && keyedByID(criticality) &&
		value.Kind == Open && keyedByID(value) && len(value.Table.Rows) <= wire.MaxIEs &&
		!slices.ContainsFunc(criticality.Table.Rows, func(r Row) bool { return r.Value == nil })
}

// IEName names an IE after its identifier, id-Name, or else after its type.
func (r Row) IEName(idColumn string) string {
	if ref := r.Object.Refs[idColumn]; ref != "" {
		if name := strings.TrimPrefix(ref, "id-"); name[0] > '9' {
			return name
		}
		return ref
	}
	if d := r.Type.Definition(); d != nil {
		return d.Name
	}
	return "IE-" + r.Keys[0].Int().String()
}

// IsMandatory reports whether the row is that of an IE which its container must hold.
func (r Row) IsMandatory() bool {
	presence := r.Object.Values["&presence"]
	return presence != nil && presence.Type.Kind == Enumerated && presence.Type.Enum.Name(presence.N()) == "mandatory"
}
