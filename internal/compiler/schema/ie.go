package schema

import (
	"slices"
	"strings"

	"github.com/busyhour/busyhour/asn1/wire"
)

// S1AP, NGAP and their relatives build each message from information elements (IEs):
//
//	Container { IES : Set } ::= SEQUENCE (SIZE (0..max)) OF Field {{Set}}
//	Field { IES : Set } ::= SEQUENCE {
//		id          IES.&id          ({Set}),
//		criticality IES.&criticality ({Set}{@id}),
//		value       IES.&Value       ({Set}{@id})
//	}
//
// This file recognises that pattern by its structure, whatever its types are called.

// IEField returns the type Field if t is such a field, or a container of them. Otherwise it returns nil.
//
// The element of a container must name Field directly. Specifications also have lists of
// "single containers", which are another name for Field. Those look the same on the
// wire, but are meant to repeat one IE, and so do not count.
func (t *Type) IEField() *Type {
	if t.isIEField() {
		return t
	}
	if t.Kind != SequenceOf || !t.takesOneSet() || !t.Elem.isIEField() {
		return nil
	}
	if isSingleContainer := t.Elem.Definition().Base.Definition() != nil; isSingleContainer {
		return nil
	}
	return t.Elem
}

// takesOneSet reports whether the definition that gives t its structure has an object set
// as its only parameter.
func (t *Type) takesOneSet() bool {
	var innermost *Type
	for d := t.Definition(); d != nil; d = d.Base.Definition() {
		innermost = d
	}
	return innermost != nil && len(innermost.Args) == 1 && innermost.Args[0].Set
}

// isIEField reports whether t is a Field, with nothing more that a codec would have to handle.
func (t *Type) isIEField() bool {
	if t.Kind != Sequence || t.Extensible || len(t.Fields) != 3 || t.Checks != nil || !t.takesOneSet() {
		return false
	}
	for _, f := range t.Fields {
		if f.Optional || f.Type.Table == nil || f.Type.Checks != nil {
			return false
		}
	}

	id, criticality, value := t.Fields[0].Type, t.Fields[1].Type, t.Fields[2].Type
	lacksCriticality := slices.ContainsFunc(criticality.Table.Rows, func(r Row) bool { return r.Value == nil })
	return id.isBoundedInt64() &&
		criticality.Kind == Enumerated && criticality.Table.isKeyedBy(id) && !lacksCriticality &&
		value.Kind == Open && value.Table.isKeyedBy(id) && len(value.Table.Rows) <= wire.MaxIEs
}

// isBoundedInt64 reports whether t is an INTEGER with two bounds that fit an int64.
func (t *Type) isBoundedInt64() bool {
	_, minFits := t.Range.Min.Int64()
	_, maxFits := t.Range.Max.Int64()
	return t.Kind == Integer && t.Range.HasMin && t.Range.HasMax && minFits && maxFits
}

// isKeyedBy reports whether the table's only key is a member of its owner, and has the given type.
func (t *Table) isKeyedBy(key *Type) bool {
	return len(t.Keys) == 1 && len(t.Keys[0].Path) == 1 && t.Keys[0].Path[0].Type == key
}

// IEName returns a name for the IE in the row. It is the first of these that exists: the
// name of its identifier without "id-", the name of its type, and "IE-" with its number.
func (r Row) IEName(idColumn string) string {
	if ref := r.Object.Refs[idColumn]; ref != "" {
		name := strings.TrimPrefix(ref, "id-")
		if beginsWithDigit := name[0] <= '9'; beginsWithDigit {
			return ref
		}
		return name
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
