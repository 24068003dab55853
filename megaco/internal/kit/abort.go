package kit

import "fmt"

// An abort is the value of the panic by which a codec stops at its first error. A codec descends
// through some eighty productions, and an error ends them all. As in go/parser, the panic never leaves
// the entry point.
type abort struct{ err error }

// Abort stops the codec. The function that deferred [Catch] then returns err.
func Abort(err error) { panic(abort{err}) }

// AbortValue returns the value that [Abort] panics with. A hot function writes panic(AbortValue(err))
// instead of calling Abort. The compiler then knows that the branch does not return, and makes shorter code.
func AbortValue(err error) any { return abort{err} }

// Abortf calls [Abort] with a formatted error.
func Abortf(format string, args ...any) { Abort(fmt.Errorf(format, args...)) }

// Catch recovers from an [Abort], and stores its error in *err. It must be deferred. Any other panic continues.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case abort:
		*err = r.err
	case outOfMemory:
		*err = TooMuchMemory(int(r))
	default:
		panic(r)
	}
}
