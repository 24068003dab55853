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
	keptOutput = 2 << 10 // of a failed trial
	maxRecords = 100_000
)

// An output takes in what a process prints. It keeps the results and the end of
// the text, so a process may print without limit.
type output struct {
	listening chan string // the first address announced

	mu         sync.Mutex
	tail       []byte
	records    []measure.Record
	unreadable error
	goPackage  string // that `go test` last named
}

func newOutput() *output { return &output{listening: make(chan string, 1)} }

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
		o.take(line, stdout)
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

// What tells a result record from a line of a JSON log.
var recordKey = regexp.MustCompile(`"(metrics|histograms)"\s*:\s*\{|"status"\s*:\s*"(skipped|failed)".*"reason"|"reason".*"status"\s*:\s*"(skipped|failed)"`)

func (o *output) take(line []byte, stdout bool) {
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
		o.takeGoTest(text)
	}
	if len(o.listening) == 0 {
		if addr, ok := announcedAddr(text); ok {
			o.listening <- addr
		}
	}
	o.tail = append(o.tail, line[max(0, len(line)-keptOutput):]...)
	o.tail = o.tail[max(0, len(o.tail)-keptOutput):]
}

func (o *output) add(rec measure.Record, err error) {
	if len(o.records) == maxRecords {
		err = fmt.Errorf("one trial may print %d results; print a histogram instead", maxRecords)
	}
	if err == nil {
		o.records = append(o.records, rec)
	}
	o.unreadable = cmp.Or(o.unreadable, err)
}

func (o *output) results() ([]measure.Record, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.records, o.unreadable
}

// skipped reports whether all that the process said is that it cannot run here.
func (o *output) skipped() (reason string, ok bool) {
	records, _ := o.results()
	if len(records) != 1 {
		return "", false
	}
	return records[0].Reason, records[0].Status == measure.Skipped
}

// end returns the end of the output.
func (o *output) end() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.ToValidUTF8(strings.TrimSpace(string(o.tail)), "\uFFFD")
}
