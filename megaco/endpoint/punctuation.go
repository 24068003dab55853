package endpoint

import (
	"bytes"
	"errors"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/busyhour/busyhour/megaco/internal/kit"
	"github.com/busyhour/busyhour/megaco/text"
)

// This file finds the structure of text that does not parse, from its punctuation alone.

// offsetOf converts the line and column of a syntax error to an offset in b. For any other error it returns 0.
func offsetOf(err error, b []byte) int {
	syntax, ok := errors.AsType[*text.SyntaxError](err)
	if !ok {
		return 0
	}
	at := len(b) - len(bytes.TrimPrefix(b, []byte(kit.ByteOrderMark)))
	for range syntax.Line - 1 {
		at += bytes.IndexAny(b[at:], "\r\n") + 1
		if bytes.HasPrefix(b[max(at-1, 0):], []byte("\r\n")) {
			at++
		}
	}
	for range syntax.Column - 1 {
		_, size := utf8.DecodeRune(b[at:])
		at += size
	}
	return at
}

// transactionsIn splits text after each brace that closes a transaction. The message header stays with
// the first piece.
func transactionsIn(b []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, depth := 0, 0
		for i, c := range punctuation(b) {
			depth = max(depth+nesting(c), 0)
			if c != '}' || depth > 0 {
				continue
			}
			if !yield(b[start : i+1]) {
				return
			}
			start = i + 1
		}
		if start < len(b) {
			yield(b[start:])
		}
	}
}

// nesting returns how c changes the number of open braces.
func nesting(c byte) int {
	switch c {
	case '{':
		return 1
	case '}':
		return -1
	}
	return 0
}

// punctuation yields the marks that give text its structure, with their offsets: braces, square
// brackets, "=" and ",". It skips comments, quoted strings, SDP and MTP addresses.
func punctuation(b []byte) iter.Seq2[int, byte] {
	return func(yield func(int, byte) bool) {
		var word []byte // the last word, if it came after the last mark
		var mark byte   // the last mark
		for i := 0; i < len(b); i++ {
			switch c := b[i]; {
			case c == ';':
				i = indexFrom(b, i, "\r\n")
			case c == '"':
				i = indexFrom(b, i+1, `"`)
			case c == '{' && mark != '=' && opensRawText(word):
				i = indexFrom(b, i, "}")
				for i < len(b) && b[i-1] == '\\' {
					i = indexFrom(b, i+1, "}")
				}
				word = nil
			case strings.IndexByte("{}[]=,", c) >= 0:
				if !yield(i, c) {
					return
				}
				word, mark = nil, c
			case kit.SafeChars[c]:
				start := i
				for i+1 < len(b) && kit.SafeChars[b[i+1]] {
					i++
				}
				word = b[start : i+1]
			}
		}
	}
}

// opensRawText reports whether word is a keyword whose braces hold SDP or an MTP address.
func opensRawText(word []byte) bool {
	for _, keyword := range []string{"L", "Local", "R", "Remote", "MTP"} {
		if bytes.EqualFold(word, []byte(keyword)) {
			return true
		}
	}
	return false
}

// indexFrom returns the index of the first of chars at or after start, or else len(b).
func indexFrom(b []byte, start int, chars string) int {
	if i := bytes.IndexAny(b[start:], chars); i >= 0 {
		return start + i
	}
	return len(b)
}
