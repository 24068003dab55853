package erldist

import (
	_ "embed" // for the rules
	"encoding/binary"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

//go:embed mc_rules.txt
var ruleText string

// A rule of megaco_compressed is held as bytes with holes, so that both
// directions copy and compare runs of bytes and never build a tree:
//
//	short:  head hole hole ...
//	plain:  text[0] hole text[1] hole ... text[n]
type rule struct {
	head  string
	holes []hole
	text  []string
}

// A candidate is a rule with the last eight bytes of its text[0], which is where
// the rules for one record mostly differ. There are 50 for PropertyParm.
type candidate struct {
	rule     *rule
	probe    uint64
	probeEnd int // 0 if text[0] is shorter
}

func (c candidate) mayMatch(term []byte) bool {
	return c.probeEnd == 0 || c.probeEnd <= len(term) && binary.LittleEndian.Uint64(term[c.probeEnd-8:]) == c.probe
}

// A hole says what becomes of the term in it.
type hole struct {
	copied   bool // it stays as it is
	lists    int  // else it is rewritten, or the items so many lists down are
	onlyList bool // anything but a list makes the rule fail
}

var holeMarks = map[string]hole{"": {}, "=": {copied: true}, "*": {lists: 1}, "+": {lists: 1, onlyList: true}, "**": {lists: 2}}

type ruleTable struct {
	byNumber [][]*rule // several if they differ in their number of holes
	byHead   [512][]candidate
}

// headHash reads the first atom of a term in our own encoding. It reports false
// for terms that are neither an atom nor a tuple that begins with one.
func headHash(term []byte) (uint, bool) {
	arity := uint(0)
	if term[0] == tagTuple {
		arity, term = uint(term[1]), term[2:]
	}
	if term[0] != tagAtom {
		return 0, false
	}
	n := uint(term[2])
	return (arity*101 + n*31 + uint(term[3])*7 + uint(term[3+n/2])) % 512, true
}

var rules = sync.OnceValue(func() *ruleTable {
	table := new(ruleTable)
	for line := range strings.Lines(ruleText) {
		short, plain, isRule := strings.Cut(strings.TrimSpace(line), " : ")
		if !isRule || short[0] == '#' {
			continue
		}
		fields := strings.Fields(short)
		number, err := strconv.Atoi(fields[0])
		if err != nil {
			panic(fmt.Sprintf("mc_rules.txt: %q: %v", line, err))
		}
		r := &rule{head: string(appendInteger([]byte{tagTuple, byte(len(fields))}, uint32(number)))}
		for _, field := range fields[1:] {
			r.holes = append(r.holes, holeMarks[field[:len(field)-1]])
		}
		pattern, _ := encodePattern(patternToken.FindAllString(plain, -1))
		r.text = strings.Split(string(pattern), holeInPattern)
		c := candidate{rule: r}
		if first := []byte(r.text[0]); len(first) >= 8 {
			c.probe, c.probeEnd = binary.LittleEndian.Uint64(first[len(first)-8:]), len(first)
		}

		for len(table.byNumber) <= number {
			table.byNumber = append(table.byNumber, nil)
		}
		table.byNumber[number] = append(table.byNumber[number], r)
		h, _ := headHash(pattern)
		table.byHead[h] = append(table.byHead[h], c)
	}
	return table
})

var patternToken = regexp.MustCompile(`"[^"]*"|[][{}]|[^][{} ]+`)

const holeInPattern = "\xff" // no other byte of a pattern is this

// encodePattern encodes the first term of tokens, and returns those after it.
func encodePattern(tokens []string) (term []byte, rest []string) {
	token, rest := tokens[0], tokens[1:]
	number, notNumber := strconv.Atoi(token)
	switch {
	case token == "{" || token == "[":
		var items []byte
		n := 0
		for ; rest[0] != "}" && rest[0] != "]"; n++ {
			term, rest = encodePattern(rest)
			items = append(items, term...)
		}
		if token == "{" {
			return append([]byte{tagTuple, byte(n)}, items...), rest[1:]
		}
		return append(append(appendListHeader(nil, n), items...), tagNil), rest[1:]
	case token[0] == '"':
		return appendString(nil, strings.Trim(token, `"`)), rest
	case notNumber == nil:
		return appendInteger(nil, uint32(number)), rest
	case token == "-":
		return []byte(encodedNoValue), rest
	case len(token) == 1:
		return []byte(holeInPattern), rest
	}
	return appendAtom(nil, token), rest
}
