// Package syntax parses the notation of X.680 to X.683.
//
// What braces mean in ASN.1 depends on names that may be defined later or
// elsewhere: {a b} can be a SEQUENCE value, an OBJECT IDENTIFIER, or an object
// in its class's own syntax. So [Parse] leaves such text as a [Fragment], and
// package check parses that once it knows what to expect.
package syntax

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxDepth bounds the nesting of types, values, constraints and braces.
const MaxDepth = 256

// A File is the text of one or more modules.
type File struct {
	Name string
	Text string

	lineStarts []int // made on the first error
}

// A Pos is a place in a file.
type Pos struct {
	File   *File
	Offset int
}

// LineColumn returns the line and column, counted from 1 and in characters.
func (p Pos) LineColumn() (line, column int) {
	f := p.File
	if f.lineStarts == nil {
		f.lineStarts = []int{0}
		for i := range len(f.Text) {
			if f.Text[i] == '\n' {
				f.lineStarts = append(f.lineStarts, i+1)
			}
		}
	}
	line, _ = slices.BinarySearch(f.lineStarts, p.Offset+1)
	return line, utf8.RuneCountInString(f.Text[f.lineStarts[line-1]:p.Offset]) + 1
}

func (p Pos) String() string {
	line, column := p.LineColumn()
	return fmt.Sprintf("%s:%d:%d", p.File.Name, line, column)
}

// excerpt returns the line that holds p, and under it a caret that points at p.
func (p Pos) excerpt() string {
	const reach = 100 // characters shown on either side
	text := p.File.Text
	before := []rune(text[max(p.Offset-4*reach, 0):p.Offset])
	after := []rune(text[p.Offset:min(p.Offset+4*reach, len(text))])
	for i, r := range slices.Backward(before) {
		if r == '\n' || len(before)-i > reach {
			before = before[i+1:]
			break
		}
	}
	if i := slices.Index(after, '\n'); i >= 0 {
		after = after[:i]
	}
	printable := func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}
	left := strings.TrimLeft(strings.Map(printable, string(before)), " ")
	right := strings.TrimRight(strings.Map(printable, string(after[:min(len(after), reach)])), " ")
	return "    " + left + right + "\n    " + strings.Repeat(" ", utf8.RuneCountInString(left)) + "^"
}

// An Error is a fault in a specification.
type Error struct {
	Pos     Pos
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%v: %s\n%s", e.Pos, e.Message, e.Pos.excerpt())
}

// Errors collects the faults of a run, so that one does not hide the next.
type Errors []*Error

// Addf records a fault.
func (l *Errors) Addf(pos Pos, format string, args ...any) {
	*l = append(*l, &Error{pos, fmt.Sprintf(format, args...)})
}

// Err returns the faults in order of place, each once, or nil if there are none.
func (l Errors) Err() error {
	if len(l) == 0 {
		return nil
	}
	slices.SortStableFunc(l, func(a, b *Error) int {
		return cmp.Or(strings.Compare(a.Pos.File.Name, b.Pos.File.Name), a.Pos.Offset-b.Pos.Offset)
	})
	// A fault in a parameterized type is met once for each instance.
	return slices.CompactFunc(l, func(a, b *Error) bool { return a.Pos == b.Pos })
}

func (l Errors) Error() string {
	lines := make([]string, len(l))
	for i, e := range l {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}
