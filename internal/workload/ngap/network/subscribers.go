package network

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/busyhour/busyhour/internal/csvtable"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
)

// The variables of the environment that may hold keys.
const (
	EnvKey     = "BUSYHOUR_KEY"
	EnvOPc     = "BUSYHOUR_OPC"
	EnvOP      = "BUSYHOUR_OP"
	EnvHomeKey = "BUSYHOUR_HOME_PRIVATE_KEY"
)

// The keys of a subscriber who is given none. Tutorials for open cores use them, so they are no secret.
const (
	TestKey = "465b5ce8b199b49faa5f0a2ee238a6bc"
	TestOPc = "e8ed289deba952e4283b54e88e6183ca"
)

// A Subscriber is what a SIM holds.
type Subscriber struct {
	IMSI nas.IMSI
	Keys security.Milenage
	SQN  security.SQN // the highest that the SIM has accepted
}

// WithAnyIMSI finds a subscriber in a network where all have the keys of s.
func (s Subscriber) WithAnyIMSI(imsi nas.IMSI) (Subscriber, bool) {
	s.IMSI = imsi
	return s, true
}

// Credentials are a subscriber's keys and SQN as they are written. Any may be empty.
type Credentials struct{ Key, OPc, OP, SQN string }

// or fills in what c lacks.
func (c Credentials) or(other Credentials) Credentials {
	c.Key = cmp.Or(c.Key, other.Key)
	c.SQN = cmp.Or(c.SQN, other.SQN)
	if c.OPc == "" && c.OP == "" {
		c.OPc, c.OP = other.OPc, other.OP
	}
	return c
}

// Subscriber reads the credentials. Its errors quote none of them.
func (c Credentials) Subscriber() (Subscriber, error) {
	c = c.or(Credentials{Key: TestKey, OPc: TestOPc, SQN: "0"})
	var s Subscriber
	var err error
	s.Keys.K, err = parseKey("key", c.Key)
	if err != nil {
		return s, err
	}
	if c.OPc != "" {
		s.Keys.OPc, err = parseKey("opc", c.OPc)
	} else {
		var op security.Key
		op, err = parseKey("op", c.OP)
		s.Keys.OPc = security.OPc(s.Keys.K, op)
	}
	if err != nil {
		return s, err
	}
	sqn, err := strconv.ParseUint(bareHex(c.SQN), 16, 48)
	if err != nil {
		return s, errors.New("sqn should be up to 12 hexadecimal digits")
	}
	s.SQN = security.SQN(sqn)
	return s, nil
}

func parseKey(name, text string) (security.Key, error) {
	key, err := security.ParseKey(bareHex(text))
	if err != nil {
		return key, fmt.Errorf("%s should be 32 hexadecimal digits", name)
	}
	return key, nil
}

// bareHex drops what a core's own pages and files put before and between hexadecimal digits.
func bareHex(text string) string {
	return strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(text), "")), "0x")
}

// ParseIMSI reads an IMSI, also as a SUPI. Its error does not quote the text, which in a file may be a misplaced key.
func ParseIMSI(text string) (nas.IMSI, error) {
	const fewestDigits = 14
	digits := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "imsi-")
	imsi, err := nas.ParseIMSI(digits)
	if err != nil || len(digits) < fewestDigits {
		return 0, errors.New("an IMSI should be 15 digits, or 14, with any zeros at its start")
	}
	return imsi, nil
}

// Subscribers are a range of IMSIs that have one key, or a list.
type Subscribers struct {
	first Subscriber
	count int
	list  []Subscriber // nil for a range
}

// Range returns so many subscribers, who differ from the first only in their IMSI.
func Range(first Subscriber, count int) (Subscribers, error) {
	if _, fits := first.IMSI.Add(uint64(count - 1)); !fits {
		return Subscribers{}, fmt.Errorf("there are not %d IMSIs from %v on", count, first.IMSI)
	}
	return Subscribers{first: first, count: count}, nil
}

// Placeholders stands in for subscribers that only another machine can read.
func Placeholders(count int) Subscribers { return Subscribers{count: count} }

// Len returns how many there are.
func (s Subscribers) Len() int { return s.count }

// At returns the subscriber at an index.
func (s Subscribers) At(i int) Subscriber {
	if s.list != nil {
		return s.list[i]
	}
	subscriber := s.first
	subscriber.IMSI += nas.IMSI(i)
	return subscriber
}

// Part returns so many subscribers, after those before them.
func (s Subscribers) Part(before, count int) Subscribers {
	if s.list != nil {
		return Subscribers{count: count, list: s.list[before : before+count]}
	}
	return Subscribers{first: s.At(before), count: count}
}

// Finder returns a function that finds a subscriber by IMSI.
func (s Subscribers) Finder() func(nas.IMSI) (Subscriber, bool) {
	if s.list == nil {
		return func(imsi nas.IMSI) (Subscriber, bool) {
			if imsi < s.first.IMSI || imsi-s.first.IMSI >= nas.IMSI(s.count) {
				return Subscriber{}, false
			}
			return s.At(int(imsi - s.first.IMSI)), true
		}
	}
	places := make(map[nas.IMSI]int, s.count)
	for i, subscriber := range s.list {
		places[subscriber.IMSI] = i
	}
	return func(imsi nas.IMSI) (Subscriber, bool) {
		i, ok := places[imsi]
		return s.list[i], ok
	}
}

// The columns of a file of subscribers, after imsi. The key has three usual names.
var optionalColumns = []string{"key", "k", "ki", "opc", "op", "sqn"}

// A File is what was read from a CSV file of subscribers.
type File struct {
	Subscribers
	MayHaveKeys bool     // in a column for them, or in one that is not read
	Warnings    []string // of columns that were not read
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

// canBeReopened reports whether another process would find the same text under the file's name.
func canBeReopened(file *os.File) bool {
	name := file.Name()
	isDescriptor := name == "/dev/stdin" || strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/self/")
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular() && !isDescriptor
}

func read(file io.Reader, path string, defaults Credentials) (File, error) {
	table, err := csvtable.Format{Optional: optionalColumns, AllowEmpty: true, NeedsHeader: true}.Read(file, path, []string{"imsi"})
	if err != nil {
		return File{}, err
	}
	f := File{Subscribers: Subscribers{count: len(table.Rows), list: make([]Subscriber, len(table.Rows))}}
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(table.Header, name) })
	}
	hasKey, hasOPc := has("key", "k", "ki"), has("opc", "op")
	f.MayHaveKeys = hasKey || hasOPc
	for _, name := range table.Header {
		if name == "imsi" || slices.Contains(optionalColumns, name) {
			continue
		}
		f.MayHaveKeys = true // under another name
		if name != "" && (!hasKey || !hasOPc) {
			f.Warnings = append(f.Warnings, fmt.Sprintf("%s: the column %s is not read; keys are read from the columns key and opc", path, name))
		}
	}

	lines := make(map[nas.IMSI]int, len(table.Rows))
	for i, row := range table.Rows {
		own := Credentials{Key: cmp.Or(row[1], row[2], row[3]), OPc: row[4], OP: row[5], SQN: row[6]}
		s, err := readRow(row[0], own.or(defaults), hasKey, hasOPc)
		if err == nil && lines[s.IMSI] != 0 {
			err = fmt.Errorf("the IMSI %v is on line %d too; a subscriber can be only one UE", s.IMSI, lines[s.IMSI])
		}
		if err != nil {
			return File{}, fmt.Errorf("%s:%d:1: %w", path, table.Lines[i], err)
		}
		lines[s.IMSI] = table.Lines[i]
		f.list[i] = s
	}
	return f, nil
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
