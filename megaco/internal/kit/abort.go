// Package kit holds what the codecs of H.248 share: how they give up, their limits
// and memory, the order of each enumeration, and the rules of a command's shape.
package kit

import "fmt"

// A codec descends through some eighty rules, and the first fault ends them all.
// As in go/parser, it unwinds with a panic that never leaves the entry point.
type abort struct{ err error }

// Abort ends the call that deferred [Catch] with err.
func Abort(err error) { panic(abort{err}) }

// AbortValue returns what [Abort] panics with. The compiler knows that a panic does not
// return, so one in place of that call makes a hot function shorter.
func AbortValue(err error) any { return abort{err} }

// Abortf is Abort with a format.
func Abortf(format string, args ...any) { Abort(fmt.Errorf(format, args...)) }

// Catch stores the error of an [Abort] in *err. It must be deferred.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case abort:
		*err = r.err
	case exhausted:
		*err = TooCostly(int(r))
	default:
		panic(r)
	}
}
