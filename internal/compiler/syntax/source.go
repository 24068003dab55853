package syntax

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// MaxDepth bounds the nesting of types, values, constraints and braces.
const MaxDepth = 256

// A File is the text of one or more modules, in UTF-8 with "\n" line ends.
type File struct {
	Name string
	Text string

	// The lines are indexed only when an error needs its position, since most files have no errors.
	indexLines sync.Once
	lineStarts []int
}

// A Pos is a position in a file.
type Pos struct {
	File   *File
	Offset int // in bytes
}

// LineColumn returns the line and column, counted from 1 and in characters.
func (p Pos) LineColumn() (line, column int) {
	f := p.File
	f.indexLines.Do(func() {
		f.lineStarts = []int{0}
		for i := range len(f.Text) {
			if f.Text[i] == '\n' {
				f.lineStarts = append(f.lineStarts, i+1)
			}
		}
	})
	line, _ = slices.BinarySearch(f.lineStarts, p.Offset+1)
	return line, utf8.RuneCountInString(f.Text[f.lineStarts[line-1]:p.Offset]) + 1
}

// String returns the position as file:line:column.
func (p Pos) String() string {
	line, column := p.LineColumn()
	return fmt.Sprintf("%s:%d:%d", p.File.Name, line, column)
}

// maxExcerptSide is how many characters an excerpt shows on either side of a position.
const maxExcerptSide = 100

// excerpt returns the line that holds p, and under it a caret that points at p.
func (p Pos) excerpt() string {
	const maxBytes = utf8.UTFMax * maxExcerptSide
	text := p.File.Text

	before := text[max(p.Offset-maxBytes, 0):p.Offset]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	left := printable(before)
	left = left[max(len(left)-maxExcerptSide, 0):]

	after, _, _ := strings.Cut(text[p.Offset:min(p.Offset+maxBytes, len(text))], "\n")
	right := printable(after)
	right = right[:min(len(right), maxExcerptSide)]

	const indent = "    "
	start := strings.TrimLeft(string(left), " ")
	line := start + strings.TrimRight(string(right), " ")
	caret := strings.Repeat(" ", utf8.RuneCountInString(start)) + "^"
	return indent + line + "\n" + indent + caret
}

// printable returns text with a space for each tab or control character, so that the
// caret lines up and no escape sequence reaches the terminal.
func printable(text string) []rune {
	runes := []rune(text)
	for i, r := range runes {
		if !unicode.IsPrint(r) {
			runes[i] = ' '
		}
	}
	return runes
}
