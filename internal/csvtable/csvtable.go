// Package csvtable reads named columns from a CSV file, as people and spreadsheets save one.
// For those who write one, it has the guard against formulas (write.go).
//
// The caller says which columns it wants, so the header need not be guessed: it is
// the first line that has them all, under whichever separator makes it so. No error
// quotes a cell, which may hold a secret.
package csvtable

import (
	"encoding/csv"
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
	"github.com/busyhour/busyhour/internal/compiler/spelling"
)

const (
	maxBytes = 64 << 20
	// How far down the header may be, below a title or comments.
	headerWithin = 30
)

var separators = []rune{',', ';', '\t', '|'}

// A Format holds what a file cannot say of itself. The zero value suits most.
type Format struct {
	Columns    []string // their names, if the file has no header
	Separator  rune     // or 0 to find it
	AllowEmpty bool     // a wanted cell may be empty, or missing at the end of its row

	// Optional columns follow the wanted ones in each row. Their cells may be empty, as they are if the file lacks the column.
	Optional []string

	// NeedsHeader says that the user has no way to give Columns, so that no error suggests it.
	NeedsHeader bool
}

// A Table is what was read.
type Table struct {
	Header []string   // the keys of all the file's columns
	Rows   [][]string // at least one, each with the wanted cells in the order asked for
	Lines  []int      // where each row begins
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

// Read is ReadFile for a file that is open. The path is for errors.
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

func faultAt(line, column int, format string, args ...any) error {
	return fmt.Errorf("%d:%d: %s", line, column, fmt.Sprintf(format, args...))
}

// Excel takes the separator from a first line such as this.
var separatorLine = regexp.MustCompile(`(?i)\A"?sep=([^\n"])"?[,;\t]*\n`)

// This comes along when a file is copied out of Markdown.
var codeFence = regexp.MustCompile("(?m)^```\\w*$")

func (f Format) parse(text string, wanted []string) (*Table, error) {
	// Files that were pasted side by side leave a mark at the start of a cell, and not of a line.
	text = strings.ReplaceAll(text, charset.ByteOrderMark, "")
	if strings.Contains(text, "\x00") {
		return nil, faultAt(1, 1, "this is not a text file; save the sheet as CSV")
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
	var keys []string
	for _, name := range wanted {
		keys = append(keys, Key(name))
	}
	r, err := f.findHeader(text, keys)
	if err != nil {
		return nil, err
	}
	return f.readRows(r, keys)
}

// findHeader returns a reader that is past the header. Of the separators that give
// one, it takes that which gives the most columns.
func (f Format) findHeader(text string, keys []string) (*reader, error) {
	candidates := separators
	if f.Separator != 0 {
		candidates = []rune{f.Separator}
	}
	lines := strings.Split(text, "\n")
	var best *reader
	var seen []string
	for _, separator := range candidates {
		r := newReader(text, lines, separator)
		if f.Columns != nil {
			r.header = keysOf(f.Columns)
			first, _ := newReader(text, lines, separator).next()
			r.width = min(len(first), len(f.Columns))
		} else {
			seen = append(seen, r.skipToHeader(keys)...)
		}
		if r.header != nil && (best == nil || r.width > best.width) {
			best = r
		}
	}
	if best != nil {
		seen = best.header
	}
	for _, key := range keys {
		if !slices.Contains(seen, key) {
			return nil, faultAt(1, 1, "there is no column %s%s", key, f.missingHint(key, seen, text))
		}
		if best != nil && slices.Contains(seen[slices.Index(seen, key)+1:], key) {
			return nil, faultAt(max(1, best.line), 1, "two columns are named %s; rename one", key)
		}
	}
	if best == nil {
		return nil, faultAt(1, 1, "no one line names the columns %s; put them in one header", strings.Join(keys, ", "))
	}
	return best, nil
}

func (f Format) missingHint(key string, seen []string, text string) string {
	if !utf8.ValidString(text) {
		return "; save the file as UTF-8"
	}
	if hint := spelling.Suggest(key, seen); hint != "" {
		return hint
	}
	if f.NeedsHeader {
		return "; the first line should name the columns"
	}
	return "; if the file has no header, name its columns with columns: [...]"
}

func keysOf(names []string) []string {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = Key(name)
	}
	return keys
}

func (f Format) readRows(r *reader, keys []string) (*Table, error) {
	t := &Table{Header: r.header}
	var at []int
	for _, key := range slices.Concat(keys, keysOf(f.Optional)) {
		at = append(at, slices.Index(r.header, key))
	}
	for {
		cells, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if r.isHeader(cells) { // as where two files were joined
			continue
		}
		row, err := f.pick(r, cells, at)
		if err != nil {
			return nil, err
		}
		t.Rows, t.Lines = append(t.Rows, row), append(t.Lines, r.line)
	}
	if len(t.Rows) == 0 {
		return nil, faultAt(max(1, r.line), 1, "there are no rows below the header")
	}
	return t, nil
}

// pick returns some cells of a row. A row that does not fit the header is an error,
// since its cells may have shifted, or it may be a note or a total.
func (f Format) pick(r *reader, cells []string, at []int) ([]string, error) {
	named := len(withoutEmptyEnd(r.header))
	if filled := len(withoutEmptyEnd(cells)); filled > named {
		return nil, faultAt(r.line, 1, "this row has %d cells, and there are %d columns; quote a cell that holds a %q, or give the right separator", filled, named, r.csv.Comma)
	}
	if len(cells) < named && !f.AllowEmpty {
		return nil, faultAt(r.line, 1, "this row has %d cells, and there are %d columns; remove it if it is a note, or give allow_empty: true", len(cells), named)
	}
	row := make([]string, len(at))
	for i, column := range at {
		if column < 0 || column >= len(cells) {
			continue
		}
		row[i] = cells[column]
		line, position := r.csv.FieldPos(column)
		if !utf8.ValidString(row[i]) {
			return nil, faultAt(line, position, "%s is not in UTF-8; save the file as CSV UTF-8", r.header[column])
		}
		if row[i] == "" && !f.AllowEmpty && i < len(at)-len(f.Optional) {
			return nil, faultAt(line, position, "%s is empty; fill it in, remove the row, or give allow_empty: true", r.header[column])
		}
	}
	return row, nil
}

func withoutEmptyEnd(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// A reader gives the rows that hold something, under one separator.
type reader struct {
	csv   *csv.Reader
	lines []string
	line  int // where the last row began

	header []string // as keys
	width  int      // how many columns this separator gives
}

func newReader(text string, lines []string, separator rune) *reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord = separator, -1
	r.TrimLeadingSpace = separator != '\t' && separator != ' ' // or it would swallow empty cells
	return &reader{csv: r, lines: lines}
}

// next takes the spaces from around each cell that is not quoted.
func (r *reader) next() ([]string, error) {
	for {
		cells, err := r.csv.Read()
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, faultAt(fault.StartLine, fault.Column, `a quote is out of place; put a cell that holds one between quotes, and write it as ""`)
		}
		if err != nil {
			return nil, err
		}
		for i := range cells {
			line, column := r.csv.FieldPos(i)
			if text := r.lines[line-1]; column > len(text) || text[column-1] != '"' {
				cells[i] = strings.TrimSpace(cells[i])
			}
		}
		if len(withoutEmptyEnd(cells)) > 0 {
			r.line, _ = r.csv.FieldPos(0)
			return cells, nil
		}
	}
}

// skipToHeader looks for the line that has all the keys. It returns the names in the line that came nearest.
func (r *reader) skipToHeader(keys []string) (nearest []string) {
	most := -1
	for range headerWithin {
		cells, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		}
		names, found := keysOf(cells), 0
		for _, key := range keys {
			if slices.Contains(names, key) {
				found++
			}
		}
		if found == len(keys) {
			r.header, r.width = names, len(names)
			return names
		}
		if found > most {
			nearest, most = names, found
		}
	}
	return nearest
}

func (r *reader) isHeader(cells []string) bool {
	// One column is too little to go by: a list of words may hold its own name.
	if len(cells) != len(r.header) || len(cells) < 2 {
		return false
	}
	for i, cell := range cells {
		if Key(cell) != r.header[i] {
			return false
		}
	}
	return true
}
