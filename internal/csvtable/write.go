package csvtable

import (
	"bytes"
	"regexp"
)

// Inert puts an apostrophe before text that a spreadsheet would run as a formula.
func Inert(cell string) string {
	if IsFormula([]byte(cell)) {
		return "'" + cell
	}
	return cell
}

var negativeNumber = regexp.MustCompile(`^-\d+(\.\d+)?$`)

// IsFormula reports whether a spreadsheet would work a cell out, and not show it as it is.
func IsFormula(cell []byte) bool {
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
