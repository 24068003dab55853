package wire

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/busyhour/busyhour/asn1"
)

// maxJSONDepth is how deeply a text may nest. It is the same limit as encoding/json has.
const maxJSONDepth = 10_000

// A jsonChecker checks the syntax of a text (RFC 8259), and builds its index, in one pass. It has
// one method for each rule of the grammar. Each consumes its part of the text, and reports false
// after an error.
type jsonChecker struct {
	jsonIndex
	firstError
	at      int // the offset of the next octet
	covered int // how many octets so far lie within a span
}

// checkJSON checks that text is exactly one JSON value, and returns its index.
func checkJSON(text []byte) (jsonIndex, *asn1.Error) {
	c := jsonChecker{jsonIndex: jsonIndex{text: text}}
	isValue := c.value(0)
	if !isValue {
		return jsonIndex{}, c.err
	}

	c.at = c.skipSpace(c.at)
	switch {
	case c.at < len(c.text):
		c.invalid("more after the value, " + c.position())
	case !utf8.Valid(c.text):
		c.invalid("text that is not UTF-8")
	}
	if c.err != nil {
		return jsonIndex{}, c.err
	}

	// A span is added when its container ends, so inner ones came first.
	slices.SortFunc(c.spans, func(a, b jsonSpan) int { return cmp.Compare(a.start, b.start) })
	return c.jsonIndex, nil
}

// isJSONNumber reports whether text is a number and nothing else.
func isJSONNumber(text []byte) bool {
	c := jsonChecker{jsonIndex: jsonIndex{text: text}}
	return c.number() && c.at == len(text)
}

func (c *jsonChecker) invalid(found string) {
	c.record(asn1.ErrInvalid, noOffset, &mismatch{"JSON", found})
}

// misplaced records that the next character is not what the grammar wants, and returns false.
func (c *jsonChecker) misplaced(wanted string) bool {
	if c.at >= len(c.text) {
		c.record(asn1.ErrTruncated, noOffset, &mismatch{"JSON", "the end of the text"})
		return false
	}
	character, _ := utf8.DecodeRune(c.text[c.at:])
	c.invalid(fmt.Sprintf("%q in place of %s, %s", character, wanted, c.position()))
	return false
}

// position says where the next character is. Past the first line, it gives the line and column too.
func (c *jsonChecker) position() string {
	before := c.text[:c.at]
	lineStart := bytes.LastIndexByte(before, '\n') + 1
	if lineStart == 0 {
		return fmt.Sprintf("near octet %d", c.at)
	}
	line := 1 + bytes.Count(before, []byte("\n"))
	column := 1 + utf8.RuneCount(before[lineStart:])
	return fmt.Sprintf("near octet %d (line %d, column %d of the value)", c.at, line, column)
}

// accept consumes the next octet if it is the given one, and reports whether it did.
func (c *jsonChecker) accept(octet byte) bool {
	if c.octet(c.at) != octet {
		return false
	}
	c.at++
	return true
}

// value checks one value, which is nested in depth objects and arrays.
func (c *jsonChecker) value(depth int) bool {
	c.at = c.skipSpace(c.at)
	switch first := c.octet(c.at); {
	case first == '{', first == '[':
		return c.container(depth)
	case first == '"':
		return c.string()
	case first == 't':
		return c.literal("true")
	case first == 'f':
		return c.literal("false")
	case first == 'n':
		return c.literal("null")
	case first == '-', '0' <= first && first <= '9':
		return c.number()
	}
	return c.misplaced("a value")
}

// container checks an object or an array, and gives it a span if it needs one.
func (c *jsonChecker) container(depth int) bool {
	start, coveredBefore := c.at, c.covered
	c.at++
	if depth >= maxJSONDepth {
		c.text = c.text[:c.at]
		c.isTooDeep = true
		return true
	}
	if !c.contents(c.text[start] == '{', depth) {
		return false
	}

	uncovered := c.at - start - (c.covered - coveredBefore)
	if uncovered >= minSpan {
		c.spans = append(c.spans, jsonSpan{start, c.at})
		c.covered += uncovered
	}
	return true
}

// contents checks what follows an opening bracket, up to the closing one.
func (c *jsonChecker) contents(isObject bool, depth int) bool {
	closing, wanted := byte(']'), "',' or ']'"
	if isObject {
		closing, wanted = '}', "',' or '}'"
	}
	c.at = c.skipSpace(c.at)
	if c.accept(closing) {
		return true
	}
	for {
		if isObject && !c.memberName() {
			return false
		}
		if !c.value(depth + 1) {
			return false
		}
		c.at = c.skipSpace(c.at)
		if c.isTooDeep || c.accept(closing) {
			return true
		}
		if !c.accept(',') {
			return c.misplaced(wanted)
		}
	}
}

// memberName checks a name and the colon after it.
func (c *jsonChecker) memberName() bool {
	c.at = c.skipSpace(c.at)
	if c.octet(c.at) != '"' {
		return c.misplaced("a member's name in double quotes")
	}
	if !c.string() {
		return false
	}
	c.at = c.skipSpace(c.at)
	return c.accept(':') || c.misplaced("':'")
}

// string checks a string, from its opening quote. The caller checks that the text is UTF-8.
func (c *jsonChecker) string() bool {
	c.at++
	for {
		// Local copies keep this loop in registers.
		text, at := c.text, c.at
		for at < len(text) && text[at] >= ' ' && text[at] != '"' && text[at] != '\\' {
			at++
		}
		c.at = at
		if c.accept('"') {
			return true
		}
		if !c.accept('\\') {
			return c.misplaced(`an escape or the closing '"'`)
		}
		if !c.escape() {
			return false
		}
	}
}

// escape checks what follows a backslash.
func (c *jsonChecker) escape() bool {
	if strings.IndexByte(escapeLetters, c.octet(c.at)) >= 0 {
		c.at++
		return true
	}
	if !c.accept('u') {
		return c.misplaced("the letter of an escape")
	}
	for range 4 {
		if strings.IndexByte("0123456789abcdefABCDEF", c.octet(c.at)) < 0 {
			return c.misplaced("a hex digit")
		}
		c.at++
	}
	return true
}

// literal checks true, false or null.
func (c *jsonChecker) literal(word string) bool {
	for i := range len(word) {
		if !c.accept(word[i]) {
			return c.misplaced("the rest of " + word)
		}
	}
	return true
}

// number checks a number: a sign, an integer, a fraction and an exponent, of which only the integer
// is required.
func (c *jsonChecker) number() bool {
	c.accept('-')
	if !c.accept('0') && !c.digits() {
		return false
	}
	if c.accept('.') && !c.digits() {
		return false
	}
	if !c.accept('e') && !c.accept('E') {
		return true
	}
	if !c.accept('+') {
		c.accept('-')
	}
	return c.digits()
}

// digits checks one digit or more.
func (c *jsonChecker) digits() bool {
	start := c.at
	for '0' <= c.octet(c.at) && c.octet(c.at) <= '9' {
		c.at++
	}
	return c.at > start || c.misplaced("a digit")
}
