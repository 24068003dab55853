package cli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/busyhour/busyhour/internal/lab/tune"
)

// trialRows gathers the --rows of all trials in one CSV file. It adds the trial's setting
// and repeat to each row, and keeps only the first trial's header. It is nil without --rows.
type trialRows struct {
	file *os.File
	out  *bufio.Writer

	columns   string // what to add to each row of the current trial
	hasHeader bool   // the file has its header
	atHeader  bool   // the next line is the current trial's header
}

func openTrialRows(path string) (*trialRows, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Create(path)
	return &trialRows{file: file, out: bufio.NewWriter(file)}, err
}

// of returns the writer for the rows of a trial, which must write whole lines.
// It returns nil for a trial that is not part of the comparison.
func (r *trialRows) of(t tune.Trial) io.Writer {
	if r == nil || t.Profiled || t.Soaked {
		return nil
	}
	r.columns = fmt.Sprintf(",%s,%d\n", t.Setting, t.Repeat)
	r.atHeader = true
	return r
}

func (r *trialRows) Write(lines []byte) (int, error) {
	for line := range bytes.Lines(lines) {
		line = bytes.TrimSuffix(line, []byte("\n"))
		// The errors stay in out until it is flushed.
		if !r.atHeader {
			_, _ = r.out.Write(line)
			_, _ = r.out.WriteString(r.columns)
		} else if !r.hasHeader {
			fmt.Fprintf(r.out, "%s,setting,repeat\n", line)
		}
		r.hasHeader = true
		r.atHeader = false
	}
	return len(lines), r.out.Flush()
}

func (r *trialRows) close() error {
	if r == nil {
		return nil
	}
	return errors.Join(r.out.Flush(), r.file.Close())
}
