package wire

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/busyhour/busyhour/asn1"
)

// This file keeps JSON that was stored with v1.0.0 readable. In that release only entry points had
// JSON methods. For any other type, package json wrote the Go fields. That worked for many types,
// and programs stored the result:
//
//	{"PLMNIdentity":[0,241,16],"TAC":[0,0,1],"Unknown_":null}

// readGoFields sets v if text is in the form that v1.0.0 wrote, and reports whether it did.
func readGoFields(text []byte, v reflect.Value) bool {
	if v.Type().ConvertibleTo(reflect.TypeFor[asn1.Int]()) {
		return string(text) == "{}" // it has no exported field
	}
	if !beginsWithGoField(text) {
		return false
	}
	return readWithoutMethods(text, v) == nil
}

// readWithoutMethods sets v as package json would if its type had no methods.
func readWithoutMethods(text []byte, v reflect.Value) error {
	plain := reflect.New(withoutMethods(v.Type()))
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(plain.Interface()); err != nil {
		return err
	}
	v.Set(plain.Elem().Convert(v.Type()))
	return nil
}

// withoutMethods returns the underlying type of a struct, a list or a string.
func withoutMethods(t reflect.Type) reflect.Type {
	switch t.Kind() {
	case reflect.Struct:
		return reflect.StructOf(slices.Collect(t.Fields()))
	case reflect.Slice:
		return reflect.SliceOf(t.Elem())
	}
	return reflect.TypeFor[string]()
}

// beginsWithGoField reports whether the first key in text starts with a capital letter. No member's
// name in JER does.
func beginsWithGoField(text []byte) bool {
	key, isString := bytes.CutPrefix(bytes.TrimLeft(text, "[{ \t\r\n"), []byte(`"`))
	isInObject := bytes.Contains(text[:len(text)-len(key)], []byte("{"))
	return isString && isInObject && len(key) > 0 && 'A' <= key[0] && key[0] <= 'Z'
}

// isCodePageText reports whether t, which d describes, is a TeletexString or a similar type, or a
// list of them.
//
// JER writes such a string in hex, but v1.0.0 wrote it as text, and "1234" could be either. So the
// JSON methods go on using text. Only a string that is not UTF-8, which text cannot carry, is
// written as a [wrappedJER].
func (d *description) isCodePageText(t reflect.Type) bool {
	line := d.line
	var seen []*jsonType // a list may be of itself
	for line.kind == "list" && t.Kind() == reflect.Slice && !slices.Contains(seen, line) {
		seen = append(seen, line)
		line, t = line.element, t.Elem()
	}
	return line.kind == "hex" && t.Kind() == reflect.String
}

// A wrappedJER is JER inside an object, so that it cannot be mistaken for text.
type wrappedJER struct {
	JER json.RawMessage `json:"jer"`
}

// marshalCodePageText writes the value as text if it is UTF-8, and otherwise as a [wrappedJER].
func (d *description) marshalCodePageText(pointer reflect.Value) ([]byte, error) {
	if v := pointer.Elem(); isUTF8(v) {
		return json.Marshal(v.Convert(withoutMethods(v.Type())).Interface())
	}
	jer, err := d.marshal(pointer.Interface())
	if err != nil {
		return nil, err
	}
	return json.Marshal(wrappedJER{jer})
}

// unmarshalCodePageText reads either form that marshalCodePageText writes.
func (d *description) unmarshalCodePageText(text []byte, pointer any) error {
	var wrapped wrappedJER
	if json.Unmarshal(text, &wrapped) == nil && wrapped.JER != nil {
		return d.unmarshal(wrapped.JER, pointer)
	}
	return readWithoutMethods(text, reflect.ValueOf(pointer).Elem())
}

// isUTF8 reports whether a string, or every string of a list, is valid UTF-8.
func isUTF8(v reflect.Value) bool {
	if v.Kind() == reflect.String {
		return utf8.ValidString(v.String())
	}
	for _, element := range v.Seq2() {
		if !isUTF8(element) {
			return false
		}
	}
	return true
}
