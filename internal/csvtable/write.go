package csvtable

import (
	"bytes"
	"regexp"
)

// needsQuotes has the characters for which RFC 4180 quotes a cell, and the other separators that spreadsheets split at.
var needsQuotes = [256]bool{',': true, '"': true, '\n': true, '\r': true, ';': true, '\t': true}

// AppendCell appends text as a cell of CSV. It puts an apostrophe before text that a
// spreadsheet would run as a formula.
func AppendCell(line, text []byte) []byte {
	isQuoted := false
	for _, c := range text {
		if needsQuotes[c] {
			isQuoted = true
			break
		}
	}
	if isQuoted {
		line = append(line, '"')
	}
	if isFormula(text) {
		line = append(line, '\'')
	}
	if !isQuoted {
		return append(line, text...)
	}
	return append(appendWithinQuotes(line, text), '"')
}

// appendWithinQuotes appends the text of a quoted cell.
//
// Quotes count only at the start of a cell. So a spreadsheet that splits at semicolons
// or tabs, and not at commas, does not see them, and would make =x in a;=x a cell of
// its own. So a formula gets an apostrophe wherever such a cell could begin.
func appendWithinQuotes(line, text []byte) []byte {
	mayBeginCell := false
	for _, c := range text {
		switch c {
		case ';', '\t', '\n', '\r':
			mayBeginCell = true
		case ' ': // which a spreadsheet may trim
		case '"':
			line = append(line, '"')
		case '=', '+', '-', '@':
			if mayBeginCell {
				line = append(line, '\'')
			}
			mayBeginCell = false
		default:
			mayBeginCell = false
		}
		line = append(line, c)
	}
	return line
}

var negativeNumber = regexp.MustCompile(`^-\d+(\.\d+)?$`)

// isFormula reports whether a spreadsheet would evaluate a cell, and not show it as it is.
func isFormula(cell []byte) bool {
	if len(cell) == 0 {
		return false
	}
	if cell[0] == '\t' || cell[0] == '\r' {
		return true
	}
	text := bytes.TrimSpace(cell)
	if len(text) == 0 {
		return false
	}
	return text[0] == '=' || text[0] == '+' || text[0] == '@' || text[0] == '-' && !negativeNumber.Match(cell)
}
