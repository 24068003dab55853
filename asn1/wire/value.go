package wire

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/busyhour/busyhour/asn1"
)

// This file finds the line of a [JSONTable] for a value of any generated type, by the type's
// package and name. So asn1.Format, asn1.Equal and asn1.MarshalJER need no method on each type. In
// a large specification, such methods would take longer to build than the codecs.

// tablesByPackage has the *JSONTable of each generated package, by its import path.
var tablesByPackage sync.Map

// Register makes the table's types known to package asn1. The example is a nil pointer to any one
// of them. A generated package calls it during initialization.
func (table *JSONTable) Register(example any) {
	tablesByPackage.Store(reflect.TypeOf(example).Elem().PkgPath(), table)
	asn1.SetEngine_(engine{})
}

// A description is a Go type's line in a table, with the type's name.
type description struct {
	table *JSONTable
	line  *jsonType
	name  string // in ASN.1, or in Go if it has none there
}

// describe returns the description of one of the table's own types, or nil.
func (table *JSONTable) describe(t reflect.Type) *description {
	return table.descriptions()[t.Name()]
}

// descriptions returns the descriptions of all the table's types, by their names in Go.
func (table *JSONTable) descriptions() map[string]*description {
	table.namesOnce.Do(func() {
		table.byGoName = map[string]*description{}
		for line := range strings.Lines(strings.TrimSpace(table.Names)) {
			words := strings.Fields(line)
			goName, asn1Name := words[1], words[len(words)-1]
			table.byGoName[goName] = &description{table, table.typeAt(parseIndex(words[0])), asn1Name}
		}
	})
	return table.byGoName
}

// tableOf returns the table of the package that declares t, or nil.
func tableOf(t reflect.Type) *JSONTable {
	found, _ := tablesByPackage.Load(t.PkgPath())
	table, _ := found.(*JSONTable)
	return table
}

// describeAny returns the description of any type that a member may have, or nil.
func describeAny(t reflect.Type) *description {
	if table := tableOf(t); table != nil {
		return table.describe(t)
	}
	if known, ok := undeclared.Load(t); ok {
		return known.(*description)
	}
	known, _ := undeclared.LoadOrStore(t, describeUndeclared(t))
	return known.(*description)
}

var (
	undeclared sync.Map  // the *description of each type that no generated package declares
	noTable    JSONTable // holds the nodes of those that have nothing generated in them
)

// describeUndeclared builds a description for a type that no generated package declares, such as
// []byte, asn1.BitString or []ngap.TAI. It returns nil if no member could have that type.
func describeUndeclared(t reflect.Type) *description {
	if line := primitiveLine(t); line != "" {
		d := &description{table: &noTable, line: new(jsonType)}
		noTable.parse(d.line, strings.Fields(line))
		return d
	}
	if t.Kind() != reflect.Slice || t.Name() != "" {
		return nil
	}
	element := describeAny(t.Elem())
	if element == nil {
		return nil
	}
	return &description{table: element.table, line: &jsonType{kind: "list", element: element.line}}
}

// primitiveLine returns the line that a table would have for a type without parts, or "".
func primitiveLine(t reflect.Type) string {
	switch t {
	case reflect.TypeFor[asn1.Int]():
		return "big"
	case reflect.TypeFor[asn1.BitString]():
		return "bits -1"
	case reflect.TypeFor[asn1.Null]():
		return "null"
	case reflect.TypeFor[asn1.OID](), reflect.TypeFor[string]():
		return "text"
	case reflect.TypeFor[[]byte]():
		return "hex"
	}
	if t.PkgPath() != "" {
		return "" // It may be an enumeration that v1.0.0 generated, and not a number.
	}
	switch t.Kind() {
	case reflect.Bool:
		return "bool"
	case reflect.Float64:
		return "real"
	case reflect.Uint64:
		return "uint"
	case reflect.Uint8, reflect.Uint16, reflect.Uint32:
		return fmt.Sprint("int 0 ", int64(1)<<t.Bits()-1)
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		least := int64(-1) << (t.Bits() - 1)
		return fmt.Sprint("int ", least, ^least)
	case reflect.Array:
		if t.Elem() == reflect.TypeFor[byte]() {
			return "array"
		}
	}
	return ""
}

// isOpt reports whether t is an instance of [asn1.Opt]. Package asn1 has a copy of it. See the note
// on sameReal there.
func isOpt(t reflect.Type) bool {
	return t.PkgPath() == reflect.TypeFor[asn1.Null]().PkgPath() && strings.HasPrefix(t.Name(), "Opt[")
}

// valueIn returns a pointer to the value in v, after it has followed any pointers, interfaces and
// an [asn1.Opt]. It reports false if the value is nil or absent.
func valueIn(v any) (pointer reflect.Value, isPresent bool) {
	value := reflect.ValueOf(v)
	for value.Kind() == reflect.Pointer || value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	if !value.IsValid() {
		return value, false
	}
	if isOpt(value.Type()) {
		if !value.Field(1).Bool() {
			return value, false
		}
		value = value.Field(0)
	}
	if value.CanAddr() {
		return value.Addr(), true
	}
	pointer = reflect.New(value.Type())
	pointer.Elem().Set(value)
	return pointer, true
}

// Format implements the String method of one of the table's types.
//
//go:noinline
func (table *JSONTable) Format(v any) string {
	pointer, _ := valueIn(v)
	return table.describe(pointer.Type().Elem()).format(pointer)
}

// MarshalValue implements the MarshalJSON method of a type that is not an entry point.
//
// A zero value that has no JER, such as a CHOICE with no alternative, is written as null. So a
// user's struct can be written while some of its fields are unset.
//
//go:noinline
func (table *JSONTable) MarshalValue(v any) ([]byte, error) {
	pointer, _ := valueIn(v)
	d := table.describe(pointer.Type().Elem())
	if d.isCodePageText(pointer.Type().Elem()) {
		return d.marshalCodePageText(pointer)
	}
	text, err := d.marshal(pointer.Interface())
	if err != nil && pointer.Elem().IsZero() {
		return []byte(jsonNull), nil
	}
	return text, err
}

// UnmarshalValue is the inverse of MarshalValue. As usual in package json, null changes nothing.
//
//go:noinline
func (table *JSONTable) UnmarshalValue(text []byte, pointer any) error {
	if isNull(text) {
		return nil
	}
	t := reflect.TypeOf(pointer).Elem()
	d := table.describe(t)
	if d.isCodePageText(t) {
		return d.unmarshalCodePageText(text, pointer)
	}
	err := d.unmarshal(text, pointer)
	if err == nil {
		return nil
	}

	isV1Form := readGoFields(text, reflect.ValueOf(pointer).Elem())
	if isV1Form {
		return nil
	}
	return err
}

const jsonNull = "null"

func isNull(text []byte) bool {
	return string(bytes.TrimSpace(text)) == jsonNull
}

// engine implements Format, Equal, MarshalJER and UnmarshalJER for package asn1, which cannot import this one.
type engine struct{}

func (engine) IsGenerated(t reflect.Type) bool {
	table := tableOf(t)
	// The interface of an open type is generated, but has no line. A type that a user
	// has added to the package has no line either, and is not generated.
	return table != nil && (t.Kind() == reflect.Interface || table.describe(t) != nil)
}

func (engine) Equal(a, b reflect.Value) bool {
	return describeAny(a.Type()).equal(a.Addr(), b.Addr())
}

func (e engine) Format(v any) string {
	pointer, isPresent := valueIn(v)
	if !isPresent {
		return absentText
	}
	t := pointer.Type().Elem()
	if d := describeAny(t); d != nil {
		return d.format(pointer)
	}
	switch {
	case isRaw(t):
		var w printer
		w.raw(*pointerAs[asn1.Raw](pointer.Elem()))
		return string(w.text)
	case t.Kind() == reflect.Slice && pointsToGenerated(t.Elem()):
		return e.formatPointers(pointer.Elem())
	}
	return fmt.Sprintf("%+v", v)
}

// isRaw reports whether t is asn1.Raw, or a generated package's name for it.
func isRaw(t reflect.Type) bool {
	return t == reflect.TypeFor[asn1.Raw]() || t.Name() == "Raw_" && tableOf(t) != nil
}

func pointsToGenerated(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && tableOf(t.Elem()) != nil
}

// formatPointers formats a slice of pointers to generated values, which no table describes.
func (e engine) formatPointers(list reflect.Value) string {
	texts := make([]string, list.Len())
	for i := range texts {
		texts[i] = e.Format(list.Index(i).Interface())
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func (engine) MarshalJER(v any) ([]byte, error) {
	pointer, isPresent := valueIn(v)
	if !isPresent {
		return []byte(jsonNull), nil
	}
	if isRaw(pointer.Type().Elem()) {
		var w JERWriter
		w.Raw(*pointerAs[asn1.Raw](pointer.Elem()))
		return w.Finish("")
	}
	d := describeAny(pointer.Type().Elem())
	if d == nil {
		return nil, notGenerated(pointer.Type().Elem())
	}
	return d.marshal(pointer.Interface())
}

func (e engine) UnmarshalJER(text []byte, pointer any) error {
	p := reflect.ValueOf(pointer)
	if p.Kind() != reflect.Pointer || p.IsNil() {
		return fmt.Errorf("asn1.UnmarshalJER needs a pointer that is not nil, and was given %T", pointer)
	}
	v := p.Elem()
	mayBeAbsent := v.Kind() == reflect.Pointer || isOpt(v.Type())
	switch {
	case mayBeAbsent && isNull(text):
		v.SetZero()
		return nil
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return e.UnmarshalJER(text, v.Interface())
	case mayBeAbsent:
		v.Field(1).SetBool(true)
		return e.UnmarshalJER(text, v.Field(0).Addr().Interface())
	case isRaw(v.Type()):
		j := ParseJSON(text)
		*pointerAs[asn1.Raw](v) = j.NeedRaw()
		return j.Finish("")
	}
	d := describeAny(v.Type())
	if d == nil {
		return notGenerated(v.Type())
	}
	return d.unmarshal(text, pointer)
}

// notGenerated returns the error for a type that has no JER.
func notGenerated(t reflect.Type) error {
	if t.Name() == "" {
		return fmt.Errorf("%w: %v has no JER; use package json for your own collections of values", errors.ErrUnsupported, t)
	}
	return fmt.Errorf("%w: %v is not generated, or was by v1.0.0 and must be generated again", errors.ErrUnsupported, t)
}
