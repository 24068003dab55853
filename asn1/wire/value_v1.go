package wire

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/busyhour/busyhour/asn1"
)

// In v1.0.0 only entry points had JSON methods, so package json wrote the Go
// fields of any other type. That was sound for many, and programs stored it:
//
//	{"PLMNIdentity":[0,241,16],"TAC":[0,0,1],"Unknown_":null}

// readGoFields sets v if text is in that form, and reports whether it did.
func readGoFields(text []byte, v reflect.Value) bool {
	if v.Type().ConvertibleTo(reflect.TypeFor[asn1.Int]()) {
		return string(text) == "{}" // it has no exported field
	}
	if !beginsWithGoField(text) {
		return false
	}
	plain := reflect.New(withoutMethods(v.Type()))
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if decoder.Decode(plain.Interface()) != nil {
		return false
	}
	v.Set(plain.Elem().Convert(v.Type()))
	return true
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

// beginsWithGoField reports whether the first key in text has a capital, as no member of JER does.
func beginsWithGoField(text []byte) bool {
	key, isString := bytes.CutPrefix(bytes.TrimLeft(text, "[{ \t\r\n"), []byte(`"`))
	isInObject := bytes.Contains(text[:len(text)-len(key)], []byte("{"))
	return isString && isInObject && len(key) > 0 && 'A' <= key[0] && key[0] <= 'Z'
}
