package asn1

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unsafe"
)

// An engine knows the generated types of a program, by their packages' tables.
// That is in package wire, which imports this one, and so has to announce itself.
type engine interface {
	IsGenerated(t reflect.Type) bool
	Equal(a, b reflect.Value) bool // of one generated type
	Format(v any) string
	MarshalJER(v any) ([]byte, error)
	UnmarshalJER(text []byte, pointer any) error
}

// tables is nil in a program that has no generated code, or only that of v1.0.0.
var tables engine

// SetEngine_ is for package wire, which calls it while generated packages are initialized.
func SetEngine_(e engine) {
	tables = e
}

func isGenerated(t reflect.Type) bool {
	return tables != nil && tables.IsGenerated(t)
}

// Format returns a generated value as one line for a person to read, with the
// specification's names:
//
//	Cause{nas: deregister}
//
// It also takes a pointer to such a value, an [Opt] or a slice of them. It never
// fails: a value that is incomplete or breaks a constraint is shown as it is.
// Anything else is printed as by %+v. The text may change between releases.
func Format(v any) string {
	if tables == nil {
		return fmt.Sprintf("%+v", v)
	}
	return tables.Format(v)
}

// MarshalJER returns the JSON (X.697) of a generated value. It also takes a pointer
// to one, an [Opt] or a slice of values. A nil pointer and an absent Opt are null.
// So is the value of NULL, which in a pointer or an Opt of its own is thus read back as absent.
//
// For any other type the error wraps [errors.ErrUnsupported].
func MarshalJER(v any) ([]byte, error) {
	if tables == nil {
		return nil, noTables(v)
	}
	return tables.MarshalJER(v)
}

// UnmarshalJER is the inverse of [MarshalJER]. It replaces the value that pointer points to.
func UnmarshalJER(text []byte, pointer any) error {
	if tables == nil {
		return noTables(pointer)
	}
	return tables.UnmarshalJER(text, pointer)
}

func noTables(v any) error {
	return fmt.Errorf("%w: %T is not generated, or was by v1.0.0 and must be generated again", errors.ErrUnsupported, v)
}

// An opaque value has hidden parts that reflection would get wrong, and so copies
// and compares itself. It is a *wire.Unknown or a *dynamic.Value, and may be nil.
type opaque interface {
	Clone_() any
	Equal_(other any) bool
}

// isOpaque reports whether t is one of those. A struct that embeds one only has its methods.
func isOpaque(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && isOurs(t.Elem()) && t.Implements(reflect.TypeFor[opaque]())
}

// isOurs reports whether t is declared in this package or one below it.
func isOurs(t reflect.Type) bool {
	return strings.HasPrefix(t.PkgPath(), importPath)
}

var importPath = reflect.TypeFor[Null]().PkgPath()

// field returns a field of an addressable struct, in a form that may be read and set even if it is not exported.
func field(v reflect.Value, i int) reflect.Value {
	f := v.Field(i)
	if f.CanSet() {
		return f
	}
	return reflect.NewAt(f.Type(), f.Addr().UnsafePointer()).Elem()
}

// addressableCopy returns a new variable that holds v.
func addressableCopy(v reflect.Value) reflect.Value {
	variable := reflect.New(v.Type()).Elem()
	variable.Set(v)
	return variable
}

// A reference identifies what a pointer, a slice or a map refers to, so that a walk does not go round a cycle.
type reference struct {
	goType  reflect.Type
	address unsafe.Pointer
	length  int
}

func referenceOf(v reflect.Value) reference {
	r := reference{goType: v.Type(), address: v.UnsafePointer()}
	if v.Kind() == reflect.Slice {
		r.length = v.Len()
	}
	return r
}
