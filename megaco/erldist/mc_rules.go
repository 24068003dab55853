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

// byNumber lets the reader find a numbered form. Forms with the same number are linked by form.next.
// loadRules fills it in.
var byNumber [greatestNumber + 1]*form

// greatestNumber is the largest number of a rule in mc_rules.txt.
const greatestNumber = 1104

// loadRules compiles the rules, and gives each symbol its forms. It runs for the first message and not
// at start-up, so that programs that never use this package do not pay for it.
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

// addPlainForms makes the plain form of s for each version, and the words by which the reader recognises it.
func (s *symbol) addPlainForms() {
	atom := string([]byte{tagAtom, 0, byte(len(s.name))}) + s.name

	head := string([]byte{tagTuple, 0}) + atom // the size is left 0, because it depends on the version
	if len(head) >= wordSize && len(head) <= wordSize*len(s.headWords) {
		lastAt := len(head) - wordSize
		s.headLength = len(head)
		s.middleAt = min(wordSize, lastAt)
		s.headWords = [...]uint64{kit.Load64(head), kit.Load64(head[s.middleAt:]), kit.Load64(head[lastAt:])}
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

// newForm returns a form of s that has the given number of fields, all as plain terms. Any later field is omitted.
func newForm(s *symbol, fields int) *form {
	f := &form{symbol: s, fields: fields}
	for i := fields; i < maxFields; i++ {
		f.field[i] = omitted
	}
	return f
}

// addRule compiles one rule. left is its number and its holes, and pattern is the term that it replaces.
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
	f.symbol.addNumberedForm(f)
}

// addNumberedForm makes the numbered form f available to the writer. Unless f implies a constant, that is only
// for the versions in which the record has as many fields as f.
func (s *symbol) addNumberedForm(f *form) {
	if f.inner == nil && f.constants != [2]string{} { // for writer.namedRecord
		if s.named == nil {
			s.named = new([initials][]*form)
		}
		initial := initialOf(f.name())
		s.named[initial] = append(s.named[initial], f)
		return
	}

	for version := range versions {
		switch inner := f.inner; {
		case inner == nil: // for writer.record
			if f.fields == s.fields[version] {
				s.numbered[version] = append(s.numbered[version], f)
			}
		case inner.symbol == recMessage && inner.field[0] == constant && inner.number(0) != version+1:
			// The form implies the number of another version.
		case inner.fields == inner.symbol.fields[version]: // for writer.combinedRecords
			s.outer[version] = append(s.outer[version], f)
		}
	}
}

// name returns the first constant that f implies.
func (f *form) name() string {
	if f.constants[0] != "" {
		return f.constants[0]
	}
	return f.constants[1]
}

// spaceBrackets puts spaces around brackets, so that strings.Fields can split a pattern into tokens.
var spaceBrackets = strings.NewReplacer("{", " { ", "}", " } ", "[", " [ ", "]", " ] ")

// A patternParser compiles the right side of a rule to a form. It does not check the syntax, because
// the rules are built in.
type patternParser struct {
	tokens    []string // those that are still to be parsed
	holes     []string // the variables on the left of the rule, with their marks, such as "=A"
	plainSize int      // the bytes that the pattern takes as a plain term, not counting its holes
}

// next consumes one token, and returns it.
func (p *patternParser) next() string {
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

// symbol returns the symbol for an atom of the pattern, and adds the atom's size to plainSize.
func (p *patternParser) symbol(name string) *symbol {
	p.plainSize += textOverhead + len(name)
	if s := symbols[name]; s != nil {
		return s
	}
	// Two names are only in the rules: asn1_NOVALUE, and the record TerminationID, which the reader
	// refuses. The writer never looks them up, so they need not be in the table.
	return &symbol{name: name}
}

// form parses an atom or a tuple.
func (p *patternParser) form() *form {
	token := p.next()
	if token == "-" {
		token = noValue
	}
	if token != "{" {
		return newForm(p.symbol(token), 0)
	}

	p.plainSize += tupleOverhead
	f := newForm(p.symbol(p.next()), 0)
	for p.tokens[0] != "}" {
		f.field[f.fields] = p.field(f, f.fields, 0)
		f.fields++
	}
	p.next() // the "}"
	return f
}

// field parses field i of f, and returns its slot. It also records in f what a record must be like for
// the form to fit. If depth is above 0, it parses an item that many lists deep in that field.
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
		p.plainSize += smallIntegerSize
		return constant
	}
	return p.hole(f, i, token)
}

// list parses a list, after its "[". A list in a pattern has no item or one.
func (p *patternParser) list(f *form, i, depth int) slot {
	if p.tokens[0] == "]" {
		p.next()
		p.plainSize++ // for tagNil
		f.require(missing(i, true), true)
		return empty
	}
	p.plainSize += listOverhead
	f.require(single(i+depth, 1), true)
	item := p.field(f, i, depth+1)
	p.next() // the "]"
	if item == constant {
		return constant
	}
	return singleton | item<<slotBits
}

// hole returns the slot for the variable letter in field i of f. The slot depends on the variable's
// mark, which the top of mc_rules.txt explains.
func (p *patternParser) hole(f *form, i int, letter string) slot {
	index := slices.IndexFunc(p.holes, func(hole string) bool { return strings.HasSuffix(hole, letter) })
	switch mark := strings.TrimSuffix(p.holes[index], letter); mark {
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
