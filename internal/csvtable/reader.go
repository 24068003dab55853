package csvtable

import (
	"encoding/csv"
	"errors"
	"strings"
)

// A reader splits a text into rows, with one separator.
type reader struct {
	csv   *csv.Reader
	lines []string // of the text, to see which cells were quoted
	line  int      // where the last row began

	header []string // as keys
	width  int      // how many columns this separator gives
}

func newReader(text string, lines []string, separator rune) *reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = separator
	r.FieldsPerRecord = -1                                     // any number
	r.TrimLeadingSpace = separator != '\t' && separator != ' ' // or it would swallow empty cells
	return &reader{csv: r, lines: lines}
}

// next returns the next row that is not empty, or [io.EOF]. It trims the cells that are not quoted.
func (r *reader) next() ([]string, error) {
	for {
		cells, err := r.csv.Read()
		if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, errorAt(parseErr.StartLine, parseErr.Column,
				`a quote is out of place; put a cell that holds one between quotes, and write it as ""`)
		}
		if err != nil {
			return nil, err
		}
		for i := range cells {
			line, column := r.csv.FieldPos(i)
			text := r.lines[line-1]
			isQuoted := column <= len(text) && text[column-1] == '"'
			if !isQuoted {
				cells[i] = strings.TrimSpace(cells[i])
			}
		}
		if len(withoutEmptyEnd(cells)) > 0 {
			r.line, _ = r.csv.FieldPos(0)
			return cells, nil
		}
	}
}
