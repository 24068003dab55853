package text

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A parser holds the state of one call of Unmarshal. Between any two calls of its methods, pos is past
// white space and comments. To look ahead, a method saves pos and later restores it.
//
// Parameters named at are offsets in src, for errors. Those named what describe the expected text,
// also for errors.
type parser struct {
	src      string
	pos      int // of the next character in src
	depth    int // how many lists in braces are open
	maxDepth int

	memory kit.Memory
}

// peek returns the next character, or 0 at the end.
func (p *parser) peek() byte {
	if uint(p.pos) < uint(len(p.src)) {
		return p.src[p.pos]
	}
	return 0
}

// advance moves to offset i, and then skips any white space and comments.
func (p *parser) advance(i int) {
	p.pos = i
	if i < len(p.src) && spaces[p.src[i]] {
		p.skipSpace()
	}
}

// skipSpace skips white space and comments (LWSP). It is separate from advance, so that advance can be inlined.
func (p *parser) skipSpace() {
	const eightTabs = 0x0909090909090909
	src, i := p.src, p.pos
	for i < len(src) && spaces[src[i]] {
		c := src[i]
		i++
		switch {
		case c == '\n' && i+8 <= len(src):
			// Skip up to eight tabs of indentation at once. A loop would end in a branch that is hard to predict.
			i += bits.TrailingZeros64(binary.LittleEndian.Uint64([]byte(src[i:i+8]))^eightTabs) / 8
		case c == ';':
			for i < len(src) && src[i] != '\n' && src[i] != '\r' {
				i++
			}
		}
	}
	p.pos = i
}

// spaces marks the characters that begin white space or a comment.
var spaces = [256]bool{' ': true, '\t': true, '\n': true, '\r': true, ';': true}

// accept consumes c if it is next, and reports whether it did.
func (p *parser) accept(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.advance(p.pos + 1)
	return true
}

// expect consumes c, and fails if something else is next.
func (p *parser) expect(c byte) {
	if p.peek() != c {
		p.expected(p.pos, `"`+string(c)+`"`)
	}
	p.advance(p.pos + 1)
}

// open consumes "{", and reports whether an item follows. If none does, it consumes the "}" too.
// Together with more, it reads any list in braces:
//
//	for ok := p.open(); ok; ok = p.more() { ... }
func (p *parser) open() bool {
	p.expect('{')
	if p.accept('}') {
		return false
	}
	p.depth++
	if p.depth > p.maxDepth {
		kit.Abort(kit.TooDeep(p.maxDepth))
	}
	return true
}

// mustOpen is like open, for a list that cannot be empty. It always returns true, so the caller
// reports a missing item. Only the outermost lists use it, so it does not check the depth.
func (p *parser) mustOpen() bool {
	p.expect('{')
	p.depth++
	return true
}

// mayOpen is like open, for a list that may be left out together with its braces.
func (p *parser) mayOpen() bool { return p.peek() == '{' && p.open() }

// more consumes what follows an item of a list. It returns true for ",", and false for the closing "}".
func (p *parser) more() bool {
	switch p.peek() {
	case ',':
		p.advance(p.pos + 1)
		return true
	case '}':
		p.advance(p.pos + 1)
		p.depth--
	default:
		p.expected(p.pos, `"," or "}"`)
	}
	return false
}

// word consumes a run of safe characters (SafeChar) and returns it. The run may be empty.
func (p *parser) word() string {
	src, start := p.src, p.pos
	i := start
	for uint(i) < uint(len(src)) && kit.SafeChars[src[i]] {
		i++
	}
	p.advance(i)
	return src[start:i]
}

// keyword consumes a word. It returns where the word began, and its keyword or notKeyword.
func (p *parser) keyword() (at int, k keyword) {
	at = p.pos
	return at, keywordOf(p.word())
}

// itemOrKeyword consumes a word, where the grammar allows both a pkgdName and a keyword. If the word
// has the form package/item, item is the word in lower case. Otherwise item is empty.
func (p *parser) itemOrKeyword() (at int, k keyword, item string) {
	at = p.pos
	word := p.word()
	k = keywordOf(word)
	if k == notKeyword && isItemName(word) {
		item = p.memory.Lower(word)
	}
	return at, k, item
}

// itemName parses a pkgdName, which has the form package/item, and returns it in lower case.
func (p *parser) itemName(what string) string {
	at := p.pos
	word := p.word()
	if !isItemName(word) {
		p.expected(at, what+" as package/name")
	}
	return p.memory.Lower(word)
}

// isItemName reports whether word has the form package/item.
func isItemName(word string) bool {
	slash := strings.IndexByte(word, '/')
	return slash > 0 && slash < len(word)-1
}

// name consumes a word that must not be empty.
func (p *parser) name(what string) string {
	word := p.word()
	if word == "" {
		p.expected(p.pos, what)
	}
	return word
}

// digits consumes a decimal number of at most limit, but not the white space after it.
func (p *parser) digits(limit uint32, what string) uint32 {
	src, start := p.src, p.pos
	i := start
	n := uint64(0)
	for ; i < len(src) && kit.IsDigit(src[i]) && n <= uint64(limit); i++ {
		n = n*10 + uint64(src[i]-'0')
	}
	if i == start || n > uint64(limit) {
		p.expected(start, fmt.Sprintf("%s from 0 to %d", what, limit))
	}
	p.pos = i
	return uint32(n)
}

// number consumes a decimal number of at most limit.
func (p *parser) number(limit uint32, what string) uint32 {
	n := p.digits(limit, what)
	p.advance(p.pos)
	return n
}

// uint16 parses "=" and a UINT16. The result is always present; it is an Opt because most fields of the model are.
func (p *parser) uint16(what string) megaco.Opt[uint16] {
	p.expect('=')
	return megaco.Some(uint16(p.number(math.MaxUint16, what)))
}

// onOff parses "=" and then ON or OFF.
func (p *parser) onOff() megaco.Opt[bool] {
	p.expect('=')
	at, k := p.keyword()
	if k != kwOn && k != kwOff {
		p.expected(at, "ON or OFF")
	}
	return megaco.Some(k == kwOn)
}

// quoted parses a quotedString, and returns it with its quotes. The opening quote must be next.
func (p *parser) quoted() megaco.Value {
	start := p.pos
	length := strings.IndexByte(p.src[start+1:], '"')
	if length < 0 {
		p.fail(start, "this string has no closing quote")
	}
	p.advance(start + length + 2)
	return megaco.Value(p.src[start : start+length+2])
}

// enumValue returns the value of the enumeration all that k spells, or "" if there is none.
func enumValue[T ~string](all []T, k keyword) T {
	if v := T(spellings[k].long); slices.Contains(all, v) {
		return v
	}
	return ""
}

// parseEnum parses a keyword that must be a value of the enumeration all.
func parseEnum[T ~string](p *parser, all []T) T {
	at, k := p.keyword()
	v := enumValue(all, k)
	if v == "" {
		names := make([]string, len(all))
		for i, item := range all {
			names[i] = string(item)
		}
		p.expected(at, strings.Join(names[:len(all)-1], ", ")+" or "+names[len(all)-1])
	}
	return v
}

// parseEnumOrExtension parses a value of the enumeration all, or an extensionParameter such as X-Foo.
func parseEnumOrExtension[T ~string](p *parser, all []T) T {
	if kit.IsExtension(p.src[p.pos:]) {
		return T(p.word())
	}
	return parseEnum(p, all)
}

// checkOnce fails if the keyword at offset at is repeated, which the caller knows from its field being set
// already. The second value would otherwise replace the first without notice.
func (p *parser) checkOnce(at int, already bool) {
	if already {
		p.fail(at, p.describe(at)+" may be given only once here")
	}
}

// expected fails with an error that says what should be at offset at, and what is there instead.
func (p *parser) expected(at int, what string) {
	p.fail(at, "expected "+what+", found "+p.describe(at))
}

// describe quotes the text at offset at, for an error: a word, or else one character.
func (p *parser) describe(at int) string {
	if at >= len(p.src) {
		return "the end of the message"
	}
	const maxLength = 40
	end := at
	for end < len(p.src) && end < at+maxLength && kit.SafeChars[p.src[end]] {
		end++
	}
	return fmt.Sprintf("%q", p.src[at:max(end, at+1)])
}

// fail aborts with a SyntaxError at offset at. Lines and columns are counted only here, so a valid
// message does not pay for them. CR, LF and CRLF each end a line.
func (p *parser) fail(at int, problem string) {
	before := p.src[:at]
	lines := strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	column := utf8.RuneCountInString(before[strings.LastIndexAny(before, "\r\n")+1:])
	kit.Abort(&SyntaxError{Line: lines + 1, Column: column + 1, Problem: problem})
}
