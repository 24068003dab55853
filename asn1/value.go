package asn1

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unsafe"
)

// An engine works on the generated types of a program, using the tables in their packages. Package
// wire implements it. That package imports this one, so it has to register itself.
type engine interface {
	IsGenerated(t reflect.Type) bool
	Equal(a, b reflect.Value) bool // of one generated type
	Format(v any) string
	MarshalJER(v any) ([]byte, error)
	UnmarshalJER(text []byte, pointer any) error
}

// registeredEngine is nil in a program that has no generated code, or only code that v1.0.0 generated.
var registeredEngine engine

// SetEngine_ is not for programs to call. Package wire calls it while generated packages are initialized.
func SetEngine_(e engine) {
	registeredEngine = e
}

// isGenerated reports whether a generated package declares t.
func isGenerated(t reflect.Type) bool {
	return registeredEngine != nil && registeredEngine.IsGenerated(t)
}

// Format returns a generated value as one line for a person to read, using the specification's names:
//
//	Cause{nas: deregister}
//
// It also accepts a pointer to such a value, an [Opt], or a slice of them. Anything else is printed
// as with %+v.
//
// Format never fails: a value that is incomplete, or violates a constraint, is shown as it is. The
// text may change between releases.
func Format(v any) string {
	if registeredEngine == nil {
		return fmt.Sprintf("%+v", v)
	}
	return registeredEngine.Format(v)
}

// MarshalJER returns the JSON (X.697) of a generated value. It also accepts a pointer to one, an
// [Opt], or a slice of values. For any other type the error wraps [errors.ErrUnsupported].
//
// A nil pointer and an absent Opt are written as null. The value of NULL is null too. So a pointer
// to a NULL, or an Opt of one, is read back as absent when it is passed here on its own.
func MarshalJER(v any) ([]byte, error) {
	if registeredEngine == nil {
		return nil, notGeneratedError(v)
	}
	return registeredEngine.MarshalJER(v)
}

// UnmarshalJER is the inverse of [MarshalJER]. It replaces the value that pointer points to.
func UnmarshalJER(text []byte, pointer any) error {
	if registeredEngine == nil {
		return notGeneratedError(pointer)
	}
	return registeredEngine.UnmarshalJER(text, pointer)
}

func notGeneratedError(v any) error {
	return fmt.Errorf("%w: %T is not generated, or was by v1.0.0 and must be generated again", errors.ErrUnsupported, v)
}

// An opaque value copies and compares itself, because it has hidden parts that reflection would get
// wrong. It is a *wire.Unknown or a *dynamic.Value, and may be nil.
type opaque interface {
	Clone_() any
	Equal_(other any) bool
}

// isOpaque reports whether t is one of the opaque types. A struct that embeds one has the same
// methods, but is not opaque.
func isOpaque(t reflect.Type) bool {
	return t.Kind() == reflect.Pointer && isInThisTree(t.Elem()) && t.Implements(reflect.TypeFor[opaque]())
}

// isInThisTree reports whether t is declared in this package or one below it.
func isInThisTree(t reflect.Type) bool {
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

// A reference identifies what a pointer, a slice or a map refers to, so that a walk can detect a cycle.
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
