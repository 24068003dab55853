// Package yamltree reads the YAML files that users write: suites and scenarios.
//
// It does not fill a struct, as most YAML libraries do. It gives a tree in which every value
// has its position and its text as written, so that the caller can report each mistake at
// its place. Reading a file takes three steps:
//
//  1. [ReadFile] returns the text, and [Tidy] repairs what copying did to it (text.go).
//  2. [Reader.Parse] turns the text into a tree of [Node] (node.go).
//  3. The caller walks the tree with [Reader.Fields], [Reader.Scalar] and the like (access.go).
//
// No step of the walk fails. It records an error in the [Reader] and returns an empty result,
// so that one mistake does not hide the next. At the end, [Reader.Err] returns them all.
package yamltree

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// A Position is a place in a file. Both numbers count from 1.
type Position struct{ Line, Column int }

// Top is the position for an error about the whole file.
var Top = Position{1, 1}

// A Reader collects the errors of one file.
type Reader struct {
	file, what string
	errs       []placedError
}

type placedError struct {
	Position
	text string
}

// NewReader returns a reader for the named file. Errors call its content what, such as "a suite".
func NewReader(file, what string) *Reader { return &Reader{file: file, what: what} }

// Errorf records an error.
func (r *Reader) Errorf(at Position, format string, args ...any) {
	r.errs = append(r.errs, placedError{at, fmt.Sprintf(format, args...)})
}

// Err returns the errors in order of place, or nil. Each is a line that starts file:line:column.
func (r *Reader) Err() error {
	slices.SortStableFunc(r.errs, func(a, b placedError) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	r.errs = slices.Compact(r.errs) // an alias leads to the same node again

	var errs []error
	for _, e := range r.errs {
		errs = append(errs, fmt.Errorf("%s:%d:%d: %s", r.file, e.Line, e.Column, e.text))
	}
	return errors.Join(errs...)
}
