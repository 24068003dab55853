package extract

import "strings"

// An outline follows the structure of a module through its lines of code, without parsing
// them. It knows where the module ends, and whether a line lies between two statements.
// A statement is an assignment, or the list of imports or exports.
type outline struct {
	begun       bool // the header's "::=" or BEGIN has been seen
	ended       bool
	macros      int  // open definitions of X.208 macros, which have an END of their own
	depth       int  // of braces and parentheses
	inList      bool // of imports or exports
	afterAssign bool // the last line ended in "::=", so its right-hand side is still to come
}

func (o *outline) isBetweenStatements() bool {
	return o.depth <= 0 && o.macros == 0 && !o.inList && !o.afterAssign
}

// read takes the next line of trimmed code.
func (o *outline) read(code string) {
	if code != "" {
		o.afterAssign = strings.HasSuffix(code, "::=")
	}
	for i := 0; i < len(code); i++ {
		b := code[i]
		switch {
		case !maybeStructural[b]:
		case b == '{' || b == '(':
			o.depth++
		case b == '}' || b == ')':
			o.depth = max(o.depth-1, 0)
		case b == ';':
			o.inList = false
		case b == ':':
			o.begun = o.begun || strings.HasPrefix(code[i:], "::=")
		case i == 0 || !isNameByte(code[i-1]):
			start := i
			for i+1 < len(code) && isNameByte(code[i+1]) {
				i++
			}
			o.keyword(code[start : i+1])
		}
	}
}

// maybeStructural has the punctuation that read looks for, and the first letters of its keywords.
var maybeStructural = func() (table [256]bool) {
	for _, b := range []byte("{}();:BDEIM") {
		table[b] = true
	}
	return table
}()

// keyword takes a word, which may be one of those that matter to the outline.
func (o *outline) keyword(word string) {
	switch word {
	case keywordDefinitions: // another module starts on the line where one ends
		*o = outline{}
	case "BEGIN":
		o.begun = true
	case "IMPORTS", "EXPORTS":
		o.inList = true
	case "MACRO":
		if o.isBetweenStatements() || o.afterAssign && o.depth == 0 {
			o.macros++
		}
	case "END":
		if o.macros > 0 {
			o.macros--
		} else {
			o.ended = true
		}
	}
}
