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

	// original is the text of the file if that differs from Lines, as after a torn line or a
	// change of encoding. The file must then be rewritten before it is appended to.
	original []byte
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

// load reads the open file.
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
		f.original = text
	}
	return nil
}

// Add appends records. It uses one write, so a process that is killed damages at most one
// line.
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
				more.append(from.Records[i], line)
			}
		}
		// Lines are marked as seen only now. Equal lines within one file are separate
		// measurements that came out the same.
		for _, line := range from.Lines {
			seen[string(line)] = true
		}
	}
	return repeated, f.add(more)
}

// Drop removes the unwanted records. It keeps a copy of the old file, with the suffix .old.
func (f *Folder) Drop(unwanted func(*Record) bool) error {
	var kept Results
	for i := range f.Records {
		if !unwanted(&f.Records[i]) {
			kept.append(f.Records[i], f.Lines[i])
		}
	}
	if len(kept.Records) == len(f.Records) {
		return nil
	}

	if f.original == nil {
		f.original = joinLines(f.Lines)
	}
	f.Records, f.Lines = kept.Records, kept.Lines
	return f.rewrite(true)
}

// append adds a record with the line that it is stored as.
func (r *Results) append(rec Record, line []byte) {
	r.Records = append(r.Records, rec)
	r.Lines = append(r.Lines, line)
}

// extend adds all the records of other results.
func (r *Results) extend(more *Results) {
	r.Records = append(r.Records, more.Records...)
	r.Lines = append(r.Lines, more.Lines...)
}

// add appends lines to the file. If the write fails, the file is left as it was.
func (f *Folder) add(more Results) error {
	if f.original != nil {
		if err := f.rewrite(len(f.Warnings) > 0); err != nil {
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
	f.extend(&more)
	return nil
}

// rewrite replaces the file with Lines, so that it is safe to append to. If that drops a line,
// the original text is kept in a file with the suffix .old.
func (f *Folder) rewrite(dropping bool) (err error) {
	if dropping {
		if err := ReplaceFile(f.Path+".old", f.original); err != nil {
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
	f.original = nil
	return err
}

// Close closes the folder's file.
func (f *Folder) Close() error { return f.file.Close() }

func joinLines(lines [][]byte) []byte {
	var text []byte
	for _, line := range lines {
		text = append(text, line...)
		text = append(text, '\n')
	}
	return text
}

// ReplaceFile writes a file atomically, by renaming a temporary file over it.
func ReplaceFile(path string, data []byte) error {
	draft := fmt.Sprintf("%s.%d.tmp", path, os.Getpid())
	defer os.Remove(draft)
	if err := os.WriteFile(draft, data, 0o666); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
