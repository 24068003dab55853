package csvtable

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/busyhour/busyhour/internal/compiler/spelling"
)

// headerWithin is among how many rows the header must be. Those above it are a title or comments.
const headerWithin = 30

// separators are tried in turn, unless the caller or the file names one.
var separators = []rune{',', ';', '\t', '|'}

// findHeader returns a reader that is past the header. If several separators give a header
// with all the keys, it takes the one that gives the most columns.
func (f Format) findHeader(text string, keys []string) (*reader, error) {
	candidates := separators
	if f.Separator != 0 {
		candidates = []rune{f.Separator}
	}
	lines := strings.Split(text, "\n")

	var best *reader
	var seen []string // the header, or else the names that came nearest, for a hint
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
			return nil, errorAt(1, 1, "there is no column %s%s", key, f.missingHint(key, seen, text))
		}
		if best != nil && slices.Contains(seen[slices.Index(seen, key)+1:], key) {
			return nil, errorAt(max(1, best.line), 1, "two columns are named %s; rename one", key)
		}
	}
	if best == nil {
		return nil, errorAt(1, 1, "no one line names the columns %s; put them in one header", strings.Join(keys, ", "))
	}
	return best, nil
}

// missingHint returns advice to add to the error about a missing column.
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

// skipToHeader reads up to the row that has all the keys, and makes that the header. It
// returns the names in the row that had the most keys.
func (r *reader) skipToHeader(keys []string) (nearest []string) {
	most := -1
	for range headerWithin {
		cells, err := r.next()
		if errors.Is(err, io.EOF) { // other errors are ignored, since a title may have a stray quote
			break
		}
		names := keysOf(cells)
		found := 0
		for _, key := range keys {
			if slices.Contains(names, key) {
				found++
			}
		}
		if found == len(keys) {
			r.header = names
			r.width = len(names)
			return names
		}
		if found > most {
			nearest, most = names, found
		}
	}
	return nearest
}

// isHeader reports whether a row repeats the header.
func (r *reader) isHeader(cells []string) bool {
	// With one column that cannot be told: a list of words may hold the column's name.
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
