package network

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/csvtable"
	"github.com/busyhour/busyhour/internal/nas"
)

// optionalColumns are the columns that may follow imsi. The key has three usual names. The column
// constants depend on this order.
var optionalColumns = []string{"key", "k", "ki", "opc", "op", "sqn"}

// A File is what was read from a CSV file of subscribers.
type File struct {
	Subscribers
	MayHaveKeys bool     // it has a column for keys, or an unknown one that might hold them
	Warnings    []string // about the columns that were not read
	Piped       []byte   // its text, if it came from a pipe or the like, and so cannot be read again
}

// ReadFile reads a CSV file of subscribers. What a row lacks is taken from the defaults.
func ReadFile(path string, defaults Credentials) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer file.Close()
	if canBeReopened(file) {
		return read(file, path, defaults)
	}
	var text bytes.Buffer
	f, err := read(io.TeeReader(file, &text), path, defaults)
	f.Piped = text.Bytes()
	return f, err
}

// canBeReopened reports whether another process would find the same text under the file's name. That
// is not so for a pipe, or a name such as /dev/stdin.
func canBeReopened(file *os.File) bool {
	name := file.Name()
	isDescriptor := name == "/dev/stdin" || strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/self/")
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular() && !isDescriptor
}

// These are the indexes in a row that csvtable returns: imsi, and then the optional columns.
const (
	columnIMSI = iota
	columnKey
	columnK
	columnKi
	columnOPc
	columnOP
	columnSQN
)

// read reads the text of a file of subscribers. The path is only for messages.
func read(file io.Reader, path string, defaults Credentials) (File, error) {
	format := csvtable.Format{Optional: optionalColumns, AllowEmpty: true, NeedsHeader: true}
	table, err := format.Read(file, path, []string{"imsi"})
	if err != nil {
		return File{}, err
	}
	f := File{Subscribers: Subscribers{count: len(table.Rows), list: make([]Subscriber, len(table.Rows))}}
	hasKey, hasOPc := f.checkHeader(path, table.Header)

	lineOf := make(map[nas.IMSI]int, len(table.Rows))
	for i, row := range table.Rows {
		own := Credentials{
			Key: cmp.Or(row[columnKey], row[columnK], row[columnKi]),
			OPc: row[columnOPc], OP: row[columnOP], SQN: row[columnSQN],
		}
		s, err := readRow(row[columnIMSI], own.or(defaults), hasKey, hasOPc)
		if err == nil && lineOf[s.IMSI] != 0 {
			err = fmt.Errorf("the IMSI %v is on line %d too; a subscriber can be only one UE", s.IMSI, lineOf[s.IMSI])
		}
		if err != nil {
			return File{}, fmt.Errorf("%s:%d:1: %w", path, table.Lines[i], err)
		}
		lineOf[s.IMSI] = table.Lines[i]
		f.list[i] = s
	}
	return f, nil
}

// checkHeader reports which of the two keys the file has a column for. It also sets
// MayHaveKeys, and warns of an unknown column that could be a missing key.
func (f *File) checkHeader(path string, header []string) (hasKey, hasOPc bool) {
	hasAny := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(header, name) })
	}
	hasKey = hasAny("key", "k", "ki")
	hasOPc = hasAny("opc", "op")
	f.MayHaveKeys = hasKey || hasOPc

	for _, name := range header {
		if name == "imsi" || slices.Contains(optionalColumns, name) {
			continue
		}
		f.MayHaveKeys = true // under a name that we do not know
		if name != "" && (!hasKey || !hasOPc) {
			warning := fmt.Sprintf("%s: the column %s is not read; keys are read from the columns key and opc", path, name)
			f.Warnings = append(f.Warnings, warning)
		}
	}
	return hasKey, hasOPc
}

// readRow reads a subscriber. In a file that has keys, a row that lacks one does not get the test key.
func readRow(imsi string, c Credentials, needsKey, needsOPc bool) (Subscriber, error) {
	parsed, err := ParseIMSI(imsi)
	switch {
	case err != nil:
		return Subscriber{}, fmt.Errorf("%w; a spreadsheet changes it unless the column is text", err)
	case needsKey && c.Key == "":
		return Subscriber{}, errors.New("the key is empty")
	case needsOPc && c.OPc == "" && c.OP == "":
		return Subscriber{}, errors.New("opc is empty")
	}
	s, err := c.Subscriber()
	s.IMSI = parsed
	return s, err
}
