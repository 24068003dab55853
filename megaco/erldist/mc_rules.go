package erldist

import (
	_ "embed" // for the rules
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/busyhour/busyhour/megaco/internal/kit"
)

//go:embed mc_rules.txt
var ruleText string

// byNumber has the numbered forms, once loadRules has run.
var byNumber [greatestNumber + 1]*form

const greatestNumber = 1104 // in mc_rules.txt

// loadRules gives each symbol its forms. It waits for the first message, so that other programs start without it.
var loadRules = sync.OnceFunc(func() {
	for _, s := range symbols {
		s.addPlainForms()
	}
	for line := range strings.Lines(ruleText) {
		left, right, isRule := strings.Cut(line, " : ")
		if isRule && line[0] != '#' {
			addRule(strings.Fields(left), right)
		}
	}
})

func (s *symbol) addPlainForms() {
	atom := string([]byte{tagAtom, 0, byte(len(s.name))}) + s.name
	if head := string([]byte{tagTuple, 0}) + atom; len(head) >= 8 && len(head) <= 8*len(s.headWords) {
		s.headLength = len(head)
		s.middleAt = min(8, len(head)-8)
		s.headWords = [...]uint64{kit.Word(head), kit.Word(head[s.middleAt:]), kit.Word(head[len(head)-8:])}
	}
	for version, fields := range s.fields {
		f := newForm(s, fields)
		f.head = atom
		if fields > 0 {
			f.size = byte(1 + fields)
			f.head = string([]byte{tagTuple, f.size}) + atom
		}
		s.plain[version] = f
	}
}

func newForm(s *symbol, fields int) *form {
	f := &form{symbol: s, fields: fields}
	for i := fields; i < maxFields; i++ {
		f.at[i] = omitted
	}
	return f
}

// addRule takes the words on the left of a rule, and the pattern on its right.
func addRule(left []string, pattern string) {
	number, err := strconv.Atoi(left[0])
	if err != nil {
		panic(fmt.Sprintf("mc_rules.txt: %q: %v", left, err))
	}
	p := patternParser{tokens: strings.Fields(spaceBrackets.Replace(pattern)), holes: left[1:]}
	f := p.form()
	head := writer{b: []byte{tagTuple, byte(len(left))}}
	head.integer(uint32(number))
	f.head = string(head.b)
	f.size = byte(len(left))
	f.saved = int64(p.plainSize - len(f.head))
	f.next = byNumber[number]
	byNumber[number] = f
	f.symbol.offer(f)
}

// offer lets the writer pick f, in the versions that have as many fields.
func (s *symbol) offer(f *form) {
	if f.inner == nil && f.constants != [2]string{} {
		if s.named == nil {
			s.named = new([initials][]*form)
		}
		initial := initialOf(f.name())
		s.named[initial] = append(s.named[initial], f)
		return
	}
	for version := range versions {
		switch inner := f.inner; {
		case inner == nil:
			if f.fields == s.fields[version] {
				s.numbered[version] = append(s.numbered[version], f)
			}
		case inner.symbol == recMessage && inner.at[0] == constant && inner.number(0) != version+1:
			// The form implies another version.
		case inner.fields == inner.symbol.fields[version]:
			s.outer[version] = append(s.outer[version], f)
		}
	}
}

// name returns the first string that f implies.
func (f *form) name() string {
	if f.constants[0] != "" {
		return f.constants[0]
	}
	return f.constants[1]
}

var spaceBrackets = strings.NewReplacer("{", " { ", "}", " } ", "[", " [ ", "]", " ] ")

// A patternParser turns the right side of a rule into a form.
type patternParser struct {
	tokens    []string
	holes     []string // with their marks
	plainSize int      // of the pattern as a plain term, without its holes
}

// The bytes that a plain term takes beside its content.
const (
	tupleOverhead   = 2
	textOverhead    = 3 // of an atom or a string
	listOverhead    = 6
	smallNumberSize = 2
)

func (p *patternParser) next() string {
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func (p *patternParser) symbol(name string) *symbol {
	p.plainSize += textOverhead + len(name)
	if s := symbols[name]; s != nil {
		return s
	}
	// The writer needs no symbol for asn1_NOVALUE, or for the record TerminationID, which the reader refuses.
	return &symbol{name: name}
}

func (p *patternParser) form() *form {
	switch token := p.next(); token {
	case "-":
		return newForm(p.symbol(noValue), 0)
	case "{":
	default:
		return newForm(p.symbol(token), 0)
	}
	p.plainSize += tupleOverhead
	f := newForm(p.symbol(p.next()), 0)
	for ; p.tokens[0] != "}"; f.fields++ {
		f.at[f.fields] = p.field(f, f.fields, 0)
	}
	p.next()
	return f
}

// field parses field i of f or, at a depth above 0, an item so many lists down in it.
func (p *patternParser) field(f *form, i, depth int) slot {
	if p.tokens[0] == "{" {
		f.inner = p.form()
		return nested
	}
	token := p.next()
	switch {
	case token == "[":
		return p.list(f, i, depth)
	case token == "-":
		p.plainSize += len(plainNoValue)
		f.require(missing(i, true), true)
		return omitted
	case token == "NULL":
		p.symbol(token)
		f.require(missing(i, true), false)
		return isNull
	case token == "true" || token == "false":
		p.symbol(token)
		f.require(missing(i, true), token == "false")
		return constant
	case token[0] == '"':
		f.constants[i] = strings.Trim(token, `"`)
		p.plainSize += textOverhead + len(f.constants[i])
		return constant
	case token == "1" || token == "2": // the only numbers that a rule implies
		f.constants[i] = token
		p.plainSize += smallNumberSize
		return constant
	}
	return p.hole(f, i, token)
}

func (p *patternParser) list(f *form, i, depth int) slot {
	if p.tokens[0] == "]" {
		p.next()
		p.plainSize++
		f.require(missing(i, true), true)
		return empty
	}
	p.plainSize += listOverhead
	f.require(single(i+depth, 1), true)
	item := p.field(f, i, depth+1)
	p.next()
	if item == constant {
		return constant
	}
	return sole | item<<slotBits
}

func (p *patternParser) hole(f *form, i int, letter string) slot {
	hole := p.holes[slices.IndexFunc(p.holes, func(hole string) bool { return strings.HasSuffix(hole, letter) })]
	switch strings.TrimSuffix(hole, letter) {
	case "=":
		return copied
	case "+":
		f.require(missing(i, true), false)
		return rewritten << slotBits
	case "*":
		return rewritten << slotBits
	case "**":
		return rewritten << (2 * slotBits)
	}
	return rewritten
}
