package measure

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/charset"
)

// MaxLine is the limit on the length of a record, in bytes.
const MaxLine = 64 << 20

// Results are the contents of a result file.
type Results struct {
	Path     string
	Records  []Record
	Lines    [][]byte // each record as it was written, including fields that we do not know
	Warnings []string // about lines that were left out
}

// Load reads a result folder, or a file of records.
func Load(path string) (*Results, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, ResultsFile)
	}
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w; name a result folder, as made by 'busyhour run --out DIR'", path, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	defer f.Close()
	results, err := read(path, f)
	if err != nil {
		return nil, err
	}
	return results.withDrafts(), nil
}

// read parses a result file. Path is only for messages.
//
// A damaged last line is left out with a warning, because a killed run leaves one. A damaged
// line with a record after it is an error.
func read(path string, r io.Reader) (*Results, error) {
	results := &Results{Path: path}
	lines := bufio.NewScanner(charset.NewReader(r))
	lines.Buffer(nil, MaxLine)

	var torn error // set by a damaged line
	n := 1
	for ; lines.Scan(); n++ {
		line := bytes.Trim(lines.Bytes(), " \t\x00") // a crash can leave NULs
		if len(line) == 0 {
			continue
		}
		if !bytes.ContainsAny(line, "{}") {
			results.warnf("%s:%d:1: left out this line, which is not a record", path, n)
			continue
		}
		if torn != nil {
			return nil, fmt.Errorf("%w; mend or delete this line to read the rest", torn)
		}

		rec, err := parseStored(line)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			torn = fmt.Errorf("%s:%d:%d: the record is cut short or damaged (%w)", path, n, syntax.Offset, err)
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d:1: %w", path, n, err)
		}
		results.append(rec, bytes.Clone(line))
	}

	err := lines.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		return nil, fmt.Errorf("%s:%d:1: the line is longer than a record may be, %d MiB", path, n, MaxLine>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if torn != nil {
		results.warnf("%v; left out this last line", torn)
	}
	return results, nil
}

// warnf adds a warning. After the first few it adds one that stands for all the rest.
func (r *Results) warnf(format string, args ...any) {
	const maxWarnings = 5
	if len(r.Warnings) < maxWarnings {
		r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
	} else if len(r.Warnings) == maxWarnings {
		r.Warnings = append(r.Warnings, r.Path+": left out more lines")
	}
}

// parseStored is Parse for a line of a result file, which must have the required fields.
func parseStored(line []byte) (Record, error) {
	r, err := Parse(line)
	if err == nil && (r.Format < 1 || r.Bench == "" || r.Status == "") {
		err = errors.New(`not a result record: it needs "format", "bench" and "status"`)
	}
	return r, err
}

// Parse reads one record. Any field may be missing, as in the output of a user's command.
func Parse(line []byte) (Record, error) {
	var r Record
	loose := struct {
		*Record
		Time string `json:"time"`
	}{Record: &r}
	err := json.Unmarshal(line, &loose)
	if err != nil {
		// A newer format may change any other field, so read the format's number by itself.
		_ = json.Unmarshal(line, &struct{ Format *int }{&r.Format})
	}
	if r.Format > Format {
		return r, fmt.Errorf("the record has format %d, and this busyhour reads up to format %d; use a newer busyhour",
			r.Format, Format)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return r, fmt.Errorf("found a JSON %s, where each line should be one object", wrong.Value)
		}
		return r, fmt.Errorf("%q cannot be a JSON %s", strings.TrimPrefix(wrong.Field, "Record."), wrong.Value)
	}
	if err != nil {
		return r, err
	}

	r.Status = Status(strings.ToLower(strings.TrimSpace(string(r.Status))))
	if r.Status != "" && r.Status != OK && r.Status != Failed && r.Status != Skipped {
		return r, fmt.Errorf("the status is %q, and should be ok, failed or skipped", r.Status)
	}
	if loose.Time != "" {
		r.Time, err = ParseTime(loose.Time)
	}
	return r, err
}

// ParseTime reads RFC 3339, also as Python and date(1) print it.
func ParseTime(text string) (time.Time, error) {
	withT := strings.Replace(text, " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700"} {
		t, err := time.Parse(layout, withT)
		// JSON cannot write a year of more than four digits.
		if year := t.UTC().Year(); err == nil && year > 0 && year < 10000 {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("the time is %q, and should have a zone, as in 2026-01-31T12:00:00Z", text)
}
