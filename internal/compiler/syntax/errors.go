package syntax

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Severity says what an [Error] means for those who use the specification.
type Severity uint8

// The severities, from the worst.
const (
	Fatal     Severity = iota // the meaning of a definition is lost
	Tolerable                 // the text breaks the standard, but the meaning is clear
	Note                      // nothing is wrong, but something was skipped
)

// An Error is a problem at one place in a specification.
type Error struct {
	Pos      Pos
	Message  string
	Severity Severity
}

// Error returns the place and the message, and under them the line of the specification.
func (e *Error) Error() string {
	return e.Brief() + "\n" + e.Pos.excerpt()
}

// Brief returns the place and the message, in one line.
func (e *Error) Brief() string {
	return fmt.Sprintf("%v: %s", e.Pos, e.Message)
}

// Errors collects the errors of a run, so that one does not hide the next.
type Errors []*Error

// Addf records a [Fatal] error.
func (l *Errors) Addf(pos Pos, format string, args ...any) {
	*l = append(*l, &Error{pos, fmt.Sprintf(format, args...), Fatal})
}

// Toleratef records a [Tolerable] error.
func (l *Errors) Toleratef(pos Pos, format string, args ...any) {
	*l = append(*l, &Error{pos, fmt.Sprintf(format, args...), Tolerable})
}

// Notef records a [Note].
func (l *Errors) Notef(pos Pos, format string, args ...any) {
	*l = append(*l, &Error{pos, fmt.Sprintf(format, args...), Note})
}

// Only returns the errors of the given severities.
func (l Errors) Only(severities ...Severity) (kept Errors) {
	for _, e := range l {
		if slices.Contains(severities, e.Severity) {
			kept = append(kept, e)
		}
	}
	return kept
}

// Sorted returns the errors in order of place, and only the worst at each place.
func (l Errors) Sorted() Errors {
	sorted := slices.SortedStableFunc(slices.Values(l), func(a, b *Error) int {
		return cmp.Or(
			strings.Compare(a.Pos.File.Name, b.Pos.File.Name),
			cmp.Compare(a.Pos.Offset, b.Pos.Offset),
			cmp.Compare(a.Severity, b.Severity),
		)
	})
	// An error in a parameterized type is met once for each instance.
	return slices.CompactFunc(sorted, func(a, b *Error) bool { return a.Pos == b.Pos })
}

// Err returns all but the notes, in order of place. It returns nil if there are none.
func (l Errors) Err() error {
	errs := l.Only(Fatal, Tolerable)
	if len(errs) == 0 {
		return nil
	}
	return errs.Sorted()
}

func (l Errors) Error() string {
	lines := make([]string, len(l))
	for i, e := range l {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}
