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

// A parser descends through the grammar with no stream of tokens, since what a
// word is depends on where it stands. Between any two calls, pos is past white
// space and comments. The model's strings are slices of src.
type parser struct {
	src             string
	pos             int
	depth, maxDepth int

	memory kit.Memory
}

// peek returns the next character, or 0 at the end.
func (p *parser) peek() byte {
	if uint(p.pos) < uint(len(p.src)) {
		return p.src[p.pos]
	}
	return 0
}

// advance moves to the first character at or after i that is no white space or comment.
func (p *parser) advance(i int) {
	p.pos = i
	if i < len(p.src) && spaces[p.src[i]] {
		p.skipSpace()
	}
}

func (p *parser) skipSpace() {
	const eightTabs = 0x0909090909090909
	src, i := p.src, p.pos
	for i < len(src) && spaces[src[i]] {
		c := src[i]
		i++
		switch {
		case c == '\n' && i+8 <= len(src): // indentation, without a guess at where it ends
			i += bits.TrailingZeros64(binary.LittleEndian.Uint64([]byte(src[i:i+8]))^eightTabs) / 8
		case c == ';':
			for i < len(src) && src[i] != '\n' && src[i] != '\r' {
				i++
			}
		}
	}
	p.pos = i
}

var spaces = [256]bool{' ': true, '\t': true, '\n': true, '\r': true, ';': true}

// accept passes c if it is next.
func (p *parser) accept(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.advance(p.pos + 1)
	return true
}

func (p *parser) expect(c byte) {
	if p.peek() != c {
		p.expected(p.pos, `"`+string(c)+`"`)
	}
	p.advance(p.pos + 1)
}

// open passes "{", and reports whether an item follows. If not, it passes "}" too.
// With more, it reads any list:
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

// mustOpen is open for a list that cannot be empty.
func (p *parser) mustOpen() bool {
	p.expect('{')
	p.depth++
	return true
}

// mayOpen is open for a list that need not be there.
func (p *parser) mayOpen() bool { return p.peek() == '{' && p.open() }

// more passes "," and reports true, or passes the "}" that ends the list.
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

// word passes a run of safe characters, which may be empty.
func (p *parser) word() string {
	src, start := p.src, p.pos
	i := start
	for uint(i) < uint(len(src)) && kit.Safe[src[i]] {
		i++
	}
	p.advance(i)
	return src[start:i]
}

// keyword passes a word, and returns where it began and which keyword it is.
func (p *parser) keyword() (at int, k keyword) {
	at = p.pos
	return at, keywordOf(p.word())
}

// itemOrKeyword passes a word, which is a package's item or else perhaps a keyword.
func (p *parser) itemOrKeyword() (at int, k keyword, item string) {
	at = p.pos
	word := p.word()
	k = keywordOf(word)
	if k == notKeyword && isItemName(word) {
		item = p.memory.Lower(word)
	}
	return at, k, item
}

// item passes a name of the form package/item.
func (p *parser) item(what string) string {
	at := p.pos
	word := p.word()
	if !isItemName(word) {
		p.expected(at, what+" as package/name")
	}
	return p.memory.Lower(word)
}

func isItemName(word string) bool {
	slash := strings.IndexByte(word, '/')
	return slash > 0 && slash < len(word)-1
}

// name passes any word.
func (p *parser) name(what string) string {
	word := p.word()
	if word == "" {
		p.expected(p.pos, what)
	}
	return word
}

// digits passes a number of at most limit, but not the space after it.
func (p *parser) digits(limit uint32, what string) uint32 {
	src, start := p.src, p.pos
	i, n := start, uint64(0)
	for ; i < len(src) && kit.IsDigit(src[i]) && n <= uint64(limit); i++ {
		n = n*10 + uint64(src[i]-'0')
	}
	if i == start || n > uint64(limit) {
		p.expected(start, fmt.Sprintf("%s from 0 to %d", what, limit))
	}
	p.pos = i
	return uint32(n)
}

func (p *parser) number(limit uint32, what string) uint32 {
	n := p.digits(limit, what)
	p.advance(p.pos)
	return n
}

// uint16 passes "=" and a number.
func (p *parser) uint16(what string) megaco.Opt[uint16] {
	p.expect('=')
	return megaco.Some(uint16(p.number(math.MaxUint16, what)))
}

// onOff passes "=" and ON or OFF.
func (p *parser) onOff() megaco.Opt[bool] {
	p.expect('=')
	at, k := p.keyword()
	if k != kwOn && k != kwOff {
		p.expected(at, "ON or OFF")
	}
	return megaco.Some(k == kwOn)
}

// quoted passes a string, and returns it with its quotes.
func (p *parser) quoted() megaco.Value {
	start := p.pos
	length := strings.IndexByte(p.src[start+1:], '"')
	if length < 0 {
		p.fail(start, "this string has no closing quote")
	}
	p.advance(start + length + 2)
	return megaco.Value(p.src[start : start+length+2])
}

// among returns the item of an enumeration that k spells, or "".
func among[T ~string](all []T, k keyword) T {
	if v := T(spellings[k].long); slices.Contains(all, v) {
		return v
	}
	return ""
}

// oneOf passes an item of an enumeration.
func oneOf[T ~string](p *parser, all []T) T {
	at, k := p.keyword()
	v := among(all, k)
	if v == "" {
		names := make([]string, len(all))
		for i, item := range all {
			names[i] = string(item)
		}
		p.expected(at, strings.Join(names[:len(all)-1], ", ")+" or "+names[len(all)-1])
	}
	return v
}

// oneOfOrExtension passes an item of an enumeration, or a word such as X-Foo.
func oneOfOrExtension[T ~string](p *parser, all []T) T {
	if kit.IsExtension(p.src[p.pos:]) {
		return T(p.word())
	}
	return oneOf(p, all)
}

// once refuses the word at at if the model already holds what it would set.
func (p *parser) once(at int, already bool) {
	if already {
		p.fail(at, p.found(at)+" may be given only once here")
	}
}

func (p *parser) expected(at int, what string) {
	p.fail(at, "expected "+what+", found "+p.found(at))
}

func (p *parser) found(at int) string {
	if at >= len(p.src) {
		return "the end of the message"
	}
	end := at
	for end < len(p.src) && end < at+40 && kit.Safe[p.src[end]] {
		end++
	}
	return fmt.Sprintf("%q", p.src[at:max(end, at+1)])
}

func (p *parser) fail(at int, problem string) {
	before := p.src[:at]
	lines := strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	column := utf8.RuneCountInString(before[strings.LastIndexAny(before, "\r\n")+1:])
	kit.Abort(&SyntaxError{Line: lines + 1, Column: column + 1, Problem: problem})
}
