// Package kit holds what the codecs of H.248 share: how they give up, their
// limits, the order of each enumeration, and the rules of a command's shape.
package kit

import (
	"fmt"

	"github.com/busyhour/busyhour/megaco"
)

// A codec descends through some eighty rules, and the first fault ends them all.
// As in go/parser, it unwinds with a panic that never leaves the entry point.
type abort struct{ err error }

// Abort ends the call that deferred [Catch] with err.
func Abort(err error) { panic(abort{err}) }

// Abortf is Abort with a format.
func Abortf(format string, args ...any) { Abort(fmt.Errorf(format, args...)) }

// Catch stores the error of an [Abort] in *err. It must be deferred.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case abort:
		*err = r.err
	default:
		panic(r)
	}
}

// Limits returns the limits that a caller gave, over the defaults.
func Limits(given ...megaco.Limits) megaco.Limits {
	l := megaco.Limits{MaxSize: megaco.DefaultMaxSize, MaxDepth: megaco.DefaultMaxDepth}
	for _, g := range given {
		if g.MaxSize != 0 {
			l.MaxSize = g.MaxSize
		}
		if g.MaxDepth != 0 {
			l.MaxDepth = g.MaxDepth
		}
	}
	return l
}

// TooLarge is the error about a message of more than limit bytes.
func TooLarge(limit int) error {
	return fmt.Errorf("%w: the message is larger than %d bytes (MaxSize)", megaco.ErrLimit, limit)
}

// TooDeep is the error about a message that nests more than limit levels.
func TooDeep(limit int) error {
	return fmt.Errorf("%w: the message is nested deeper than %d levels (MaxDepth)", megaco.ErrLimit, limit)
}
