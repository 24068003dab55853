package yamltree

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/busyhour/busyhour/internal/charset"
)

const maxBytes = 1 << 20

// ReadFile returns the text of a file. Errors call its content what, such as "a suite".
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

var (
	codeFence = regexp.MustCompile("(?m)^```\\w*$")
	// layout matches a line up to its value: the indent, any dashes, and the key.
	layout = regexp.MustCompile(`(?m)^[ \x{a0}-]*(?:[\w-]+:[ \x{a0}]+)?`)
)

// Tidy repairs text that was copied from Markdown or a web page. It removes code fences,
// and replaces the no-break spaces before a line's value. Lines keep their numbers.
func Tidy(text string) string {
	if strings.Contains(text, "\u00a0") {
		text = layout.ReplaceAllStringFunc(text, strings.NewReplacer("\u00a0", " ").Replace)
	}
	return codeFence.ReplaceAllString(text, "")
}

// withoutTitle turns a title that was typed without a # into a comment. A title is a first
// line without a colon, if the next line that counts is --- or has one of the keys.
func withoutTitle(text string, keys []string) string {
	title := regexp.MustCompile(`\A\s*[\pL\d][^:\n]*\n\s*(?:#.*\n\s*)*(?i:---|(?:` + strings.Join(keys, "|") + `)\s*:)`)
	if !title.MatchString(text) {
		return text
	}
	start := len(text) - len(strings.TrimLeft(text, " \t\n"))
	return text[:start] + "#" + text[start:]
}
