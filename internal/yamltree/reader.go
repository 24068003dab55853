// Package yamltree reads the YAML files that users write, as they really save
// them. Every value keeps its position, and one fault does not hide the next.
package yamltree

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/charset"
)

const maxBytes = 1 << 20

// ReadFile returns the text of a file, which should hold what, such as "a suite".
func ReadFile(path, what string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(charset.NewReader(f), maxBytes+1))
	switch {
	case err != nil:
		return "", err
	case len(text) > maxBytes:
		return "", fmt.Errorf("%s:1:1: %s may have %d MiB; split it into several", path, what, maxBytes>>20)
	case bytes.IndexByte(text, 0) >= 0:
		return "", fmt.Errorf("%s:1:1: this is not a text file, so not %s", path, what)
	}
	return string(text), nil
}

// What comes along when a file is copied out of Markdown, or out of a web page,
// whose spaces up to a line's value may be no-break ones.
var (
	codeFence = regexp.MustCompile("(?m)^```\\w*$")
	layout    = regexp.MustCompile(`(?m)^[ \x{a0}-]*(?:[\w-]+:[ \x{a0}]+)?`)
)

// Tidy removes what a text gains when it is copied from Markdown or a web page. It moves no line.
func Tidy(text string) string {
	if strings.Contains(text, "\u00a0") {
		text = layout.ReplaceAllStringFunc(text, strings.NewReplacer("\u00a0", " ").Replace)
	}
	return codeFence.ReplaceAllString(text, "")
}

// withoutTitle makes a comment of a title that was typed without a #.
func withoutTitle(text string, keys []string) string {
	title := regexp.MustCompile(`\A\s*[\pL\d][^:\n]*\n\s*(?:#.*\n\s*)*(?i:---|(?:` + strings.Join(keys, "|") + `)\s*:)`)
	if !title.MatchString(text) {
		return text
	}
	start := len(text) - len(strings.TrimLeft(text, " \t\n"))
	return text[:start] + "#" + text[start:]
}

// A Position counts from 1.
type Position struct{ Line, Column int }

// Top is where a fault of the whole file is.
var Top = Position{1, 1}

// A Reader gathers the faults of one file.
type Reader struct {
	file, what string
	faults     []fault
}

type fault struct {
	Position
	text string
}

// NewReader returns a reader of a file that should hold what, such as "a suite".
func NewReader(file, what string) *Reader { return &Reader{file: file, what: what} }

// Errorf notes a fault.
func (r *Reader) Errorf(at Position, format string, args ...any) {
	r.faults = append(r.faults, fault{at, fmt.Sprintf(format, args...)})
}

// Err returns the faults in the file's order, each on a line that starts file:line:column.
func (r *Reader) Err() error {
	slices.SortStableFunc(r.faults, func(a, b fault) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	r.faults = slices.Compact(r.faults)
	var errs []error
	for _, f := range r.faults {
		errs = append(errs, fmt.Errorf("%s:%d:%d: %s", r.file, f.Line, f.Column, f.text))
	}
	return errors.Join(errs...)
}
