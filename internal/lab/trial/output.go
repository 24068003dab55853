package trial

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/busyhour/busyhour/internal/charset"
	"github.com/busyhour/busyhour/internal/measure"
)

const (
	tailSize   = 2 << 10 // how many bytes of output a failed trial keeps
	maxRecords = 100_000
)

// An output collects what a process prints. It keeps only the results and the end of the text,
// so a process may print any amount.
type output struct {
	listening chan string // the first address announced

	mu        sync.Mutex
	tail      []byte
	records   []measure.Record
	parseErr  error
	goPackage string // the package that `go test` last named
}

func newOutput() *output { return &output{listening: make(chan string, 1)} }

// read consumes one of the process's streams. Results are read only from stdout.
func (o *output) read(r io.Reader, stdout bool) {
	in := bufio.NewReader(r)
	var line []byte
	for {
		part, err := in.ReadSlice('\n')
		if len(line) <= measure.MaxLine {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		o.addLine(line, stdout)
		line = line[:0]
		if err != nil {
			break
		}
	}

	if stdout {
		o.mu.Lock()
		defer o.mu.Unlock()
		shortenPackages(o.records)
	}
}

// recordKey matches a result record, but not a line of a JSON log.
var recordKey = regexp.MustCompile(`"(metrics|histograms)"\s*:\s*\{` +
	`|"status"\s*:\s*"(skipped|failed)".*"reason"` +
	`|"reason".*"status"\s*:\s*"(skipped|failed)"`)

// addLine parses one line. A line that is not a record is kept in the tail.
func (o *output) addLine(line []byte, stdout bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	text := bytes.TrimSpace(charset.Decode(line))
	if stdout && bytes.HasPrefix(text, []byte("{")) && recordKey.Match(text) {
		rec, err := measure.Parse(text)
		o.add(rec, err)
		if err == nil {
			return
		}
	} else if stdout {
		o.addGoTestLine(text)
	}
	if len(o.listening) == 0 {
		if addr, ok := announcedAddr(text); ok {
			o.listening <- addr
		}
	}
	o.tail = append(o.tail, line[max(0, len(line)-tailSize):]...)
	o.tail = o.tail[max(0, len(o.tail)-tailSize):]
}

// add stores a record, or else the first error. The caller holds o.mu.
func (o *output) add(rec measure.Record, err error) {
	if len(o.records) == maxRecords {
		err = fmt.Errorf("one trial may print %d results; print a histogram instead", maxRecords)
	}
	if err == nil {
		o.records = append(o.records, rec)
	}
	o.parseErr = cmp.Or(o.parseErr, err)
}

// results returns the records so far, and the first error in parsing one.
func (o *output) results() ([]measure.Record, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.records, o.parseErr
}

// skipped reports whether the process's only result says that it cannot run here.
func (o *output) skipped() (reason string, ok bool) {
	records, _ := o.results()
	if len(records) != 1 {
		return "", false
	}
	return records[0].Reason, records[0].Status == measure.Skipped
}

// tailText returns the end of the output.
func (o *output) tailText() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.ToValidUTF8(strings.TrimSpace(string(o.tail)), "\uFFFD")
}
