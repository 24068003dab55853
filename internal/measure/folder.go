package measure

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// The files of a result folder.
const (
	ResultsFile = "results.jsonl"
	ReportFile  = "report.html"
)

// A Folder is a result folder that is open for adding to.
type Folder struct {
	Results // what it held, and what has been added
	file    *os.File
	untidy  []byte // the file's text, if it is not just Lines, each ended by a newline
}

// Open opens a result folder, and makes it if need be. It changes nothing that
// is there until something is added.
func Open(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the result folder: %w", err)
	}
	path := filepath.Join(dir, ResultsFile)
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	f := &Folder{file: file}
	if err := f.load(path); err != nil {
		file.Close()
		return nil, err
	}
	return f, nil
}

func (f *Folder) load(path string) error {
	text, err := io.ReadAll(f.file)
	if err != nil {
		return err
	}
	results, err := read(path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	f.Results = *results
	if !bytes.Equal(text, joinLines(results.Lines)) {
		f.untidy = text
	}
	return nil
}

// Add appends records in one write, so that a kill tears one line at most.
func (f *Folder) Add(records ...Record) error {
	more := Results{Records: records}
	for _, r := range records {
		line, err := json.Marshal(r)
		if err != nil {
			return err
		}
		more.Lines = append(more.Lines, line)
	}
	return f.add(more)
}

// Merge adds the records of other results, byte for byte, and returns how many
// it left out because they were there already.
func (f *Folder) Merge(all ...*Results) (repeated int, err error) {
	var more Results
	seen := map[string]bool{}
	for _, line := range f.Lines {
		seen[string(line)] = true
	}
	for _, from := range all {
		for i, line := range from.Lines {
			if seen[string(line)] {
				repeated++
			} else {
				more.Records, more.Lines = append(more.Records, from.Records[i]), append(more.Lines, line)
			}
		}
		// Equal lines within one file are measurements that came out the same.
		for _, line := range from.Lines {
			seen[string(line)] = true
		}
	}
	return repeated, f.add(more)
}

// Drop takes out some records, and keeps the file as it was beside it.
func (f *Folder) Drop(unwanted func(*Record) bool) error {
	var records []Record
	var lines [][]byte
	for i := range f.Records {
		if !unwanted(&f.Records[i]) {
			records, lines = append(records, f.Records[i]), append(lines, f.Lines[i])
		}
	}
	if len(records) == len(f.Records) {
		return nil
	}
	if f.untidy == nil {
		f.untidy = joinLines(f.Lines)
	}
	f.Records, f.Lines = records, lines
	return f.tidy(true)
}

func (f *Folder) add(more Results) error {
	if f.untidy != nil {
		if err := f.tidy(len(f.Warnings) > 0); err != nil {
			return err
		}
	}
	before, err := f.file.Stat()
	if err != nil {
		return err
	}
	if _, err := f.file.Write(joinLines(more.Lines)); err != nil {
		// A full disk leaves part of a line, and a record after that could not be read.
		_ = os.Truncate(f.Path, before.Size())
		return err
	}
	f.Records, f.Lines = append(f.Records, more.Records...), append(f.Lines, more.Lines...)
	return nil
}

// tidy makes a file fit to append to after a torn line or an editor's UTF-16,
// by writing its records afresh. If that drops a line, the old file is kept.
func (f *Folder) tidy(dropping bool) (err error) {
	if dropping {
		if err := ReplaceFile(f.Path+".old", f.untidy); err != nil {
			return err
		}
	}
	if err := f.file.Close(); err != nil {
		return err
	}
	if err := ReplaceFile(f.Path, joinLines(f.Lines)); err != nil {
		return err
	}
	f.file, err = os.OpenFile(f.Path, os.O_WRONLY|os.O_APPEND, 0)
	f.untidy = nil
	return err
}

// Close closes the folder's file.
func (f *Folder) Close() error { return f.file.Close() }

func joinLines(lines [][]byte) []byte {
	var text []byte
	for _, line := range lines {
		text = append(append(text, line...), '\n')
	}
	return text
}

// ReplaceFile writes a file whole or not at all.
func ReplaceFile(path string, data []byte) error {
	draft := fmt.Sprintf("%s.%d.tmp", path, os.Getpid())
	defer os.Remove(draft)
	if err := os.WriteFile(draft, data, 0o666); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
