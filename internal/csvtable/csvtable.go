// Package csvtable reads named columns from a CSV file, as people and spreadsheets save it.
// It also writes cells that a spreadsheet will not run as formulas.
//
// The caller says which columns it wants, so neither the header nor the separator has to
// be guessed. The header is the first line that has all those columns, and the separator is
// the one that makes it so. No error quotes a cell, because a cell may hold a secret.
//
//	csvtable.go   the entry points, and the checks on each row
//	header.go     finding the header and the separator
//	reader.go     splitting text into rows
//	write.go      writing a cell
package csvtable

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/busyhour/busyhour/internal/charset"
)

const maxBytes = 64 << 20

// A Format has the options for reading a file. The zero value suits most files.
type Format struct {
	Columns    []string // the names of the columns, if the file has no header
	Separator  rune     // or 0 to find it
	AllowEmpty bool     // a wanted cell may be empty, or missing at the end of its row

	// Optional names further columns, which come after the wanted ones in [Table.Rows].
	// Their cells may be empty, and all are if the file lacks the column.
	Optional []string

	// NeedsHeader says that the user has no way to give Columns, so that no error suggests it.
	NeedsHeader bool
}

// A Table is the content of a file.
type Table struct {
	Header []string   // the keys of all the file's columns
	Rows   [][]string // at least one, each with the wanted cells in the order asked for
	Lines  []int      // the line on which each row begins
}

var notInAKey = regexp.MustCompile(`[^\pL\pM\d]+`)

// Key returns the form in which the names of columns are compared: "First Name" is first_name.
func Key(name string) string {
	return strings.Trim(notInAKey.ReplaceAllString(strings.ToLower(norm.NFC.String(name)), "_"), "_")
}

// ParseSeparator reads one character, or the word tab.
func ParseSeparator(text string) (rune, error) {
	if strings.EqualFold(text, "tab") || text == `\t` {
		return '\t', nil
	}
	r, size := utf8.DecodeRuneInString(text)
	if size != len(text) || r == utf8.RuneError || strings.ContainsRune("\"\r\n\x00", r) {
		return 0, errors.New(`a separator should be one character, such as ";", or the word tab`)
	}
	return r, nil
}

// ReadFile reads the wanted columns of a file.
func (f Format) ReadFile(path string, wanted []string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return f.Read(file, path, wanted)
}

// Read is like [Format.ReadFile], for a file that is open. The path is only for errors.
func (f Format) Read(file io.Reader, path string, wanted []string) (*Table, error) {
	const maxSaved = 2*maxBytes + 2 // the same text in UTF-16, with a byte order mark
	saved, err := io.ReadAll(io.LimitReader(file, maxSaved+1))
	if err != nil {
		return nil, err
	}
	text := charset.Decode(saved)
	if len(saved) > maxSaved || len(text) > maxBytes {
		return nil, fmt.Errorf("%s:1:1: a CSV file may have %d MiB; keep only the rows and columns that are used", path, maxBytes>>20)
	}
	table, err := f.parse(string(text), wanted)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	return table, nil
}

// errorAt returns an error that begins line:column. [Format.Read] puts the path before that.
func errorAt(line, column int, format string, args ...any) error {
	return fmt.Errorf("%d:%d: %s", line, column, fmt.Sprintf(format, args...))
}

// separatorLine matches a first line such as sep=; from which Excel takes the separator.
var separatorLine = regexp.MustCompile(`(?i)\A"?sep=([^\n"])"?[,;\t]*\n`)

// codeFence matches the lines that stand around a file that was copied from Markdown.
var codeFence = regexp.MustCompile("(?m)^```\\w*$")

// parse reads the wanted columns of a decoded text.
func (f Format) parse(text string, wanted []string) (*Table, error) {
	// Package charset drops a byte order mark at the start of a line. Files that were pasted
	// side by side also leave one at the start of a cell.
	text = strings.ReplaceAll(text, charset.ByteOrderMark, "")
	if strings.Contains(text, "\x00") {
		return nil, errorAt(1, 1, "this is not a text file; save the sheet as CSV")
	}
	if strings.HasPrefix(text, "```") {
		text = codeFence.ReplaceAllString(text, "")
	}
	if match := separatorLine.FindStringSubmatch(text); match != nil {
		text = text[len(match[0])-1:] // the line stays, so that the others keep their numbers
		if f.Separator == 0 {
			f.Separator, _ = ParseSeparator(match[1])
		}
	}

	keys := keysOf(wanted)
	r, err := f.findHeader(text, keys)
	if err != nil {
		return nil, err
	}
	return f.readRows(r, keys)
}

// readRows reads the rows below the header.
func (f Format) readRows(r *reader, keys []string) (*Table, error) {
	t := &Table{Header: r.header}
	var columns []int // -1 for an optional column that the file lacks
	for _, key := range slices.Concat(keys, keysOf(f.Optional)) {
		columns = append(columns, slices.Index(r.header, key))
	}
	for {
		cells, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if r.isHeader(cells) { // it comes again where two files were joined
			continue
		}
		row, err := f.pick(r, cells, columns)
		if err != nil {
			return nil, err
		}
		t.Rows = append(t.Rows, row)
		t.Lines = append(t.Lines, r.line)
	}
	if len(t.Rows) == 0 {
		return nil, errorAt(max(1, r.line), 1, "there are no rows below the header")
	}
	return t, nil
}

// pick returns a row's cells in the given columns. A row that does not fit the header is an
// error, since its cells may have shifted, or it may be a note or a total.
func (f Format) pick(r *reader, cells []string, columns []int) ([]string, error) {
	named := len(withoutEmptyEnd(r.header))
	if filled := len(withoutEmptyEnd(cells)); filled > named {
		return nil, errorAt(r.line, 1, "this row has %d cells, and there are %d columns; "+
			"quote a cell that holds a %q, or give the right separator", filled, named, r.csv.Comma)
	}
	if len(cells) < named && !f.AllowEmpty {
		return nil, errorAt(r.line, 1, "this row has %d cells, and there are %d columns; "+
			"remove it if it is a note, or give allow_empty: true", len(cells), named)
	}

	row := make([]string, len(columns))
	for i, column := range columns {
		if column < 0 || column >= len(cells) {
			continue
		}
		row[i] = cells[column]
		line, position := r.csv.FieldPos(column)
		if !utf8.ValidString(row[i]) {
			return nil, errorAt(line, position, "%s is not in UTF-8; save the file as CSV UTF-8", r.header[column])
		}
		isOptional := i >= len(columns)-len(f.Optional)
		if row[i] == "" && !f.AllowEmpty && !isOptional {
			return nil, errorAt(line, position, "%s is empty; fill it in, remove the row, or give allow_empty: true", r.header[column])
		}
	}
	return row, nil
}

// withoutEmptyEnd drops the empty cells at the end of a row, which spreadsheets often add.
func withoutEmptyEnd(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
