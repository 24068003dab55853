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

// trialRows gathers the rows of every trial in one CSV file, with its setting and
// repeat at the end of each. It is nil without --rows.
type trialRows struct {
	file *os.File
	out  *bufio.Writer

	columns        string
	headed, atHead bool
}

func openTrialRows(path string) (*trialRows, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Create(path)
	return &trialRows{file: file, out: bufio.NewWriter(file)}, err
}

// of returns where a trial's load is to write, in whole lines.
func (r *trialRows) of(t tune.Trial) io.Writer {
	if r == nil || t.Profiled || t.Soaked {
		return nil
	}
	r.columns, r.atHead = fmt.Sprintf(",%s,%d\n", t.Setting, t.Repeat), true
	return r
}

func (r *trialRows) Write(lines []byte) (int, error) {
	for line := range bytes.Lines(lines) {
		line = bytes.TrimSuffix(line, []byte("\n"))
		// The errors stay in out until it is flushed.
		if !r.atHead {
			_, _ = r.out.Write(line)
			_, _ = r.out.WriteString(r.columns)
		} else if !r.headed {
			fmt.Fprintf(r.out, "%s,setting,repeat\n", line)
		}
		r.headed, r.atHead = true, false
	}
	return len(lines), r.out.Flush()
}

func (r *trialRows) close() error {
	if r == nil {
		return nil
	}
	return errors.Join(r.out.Flush(), r.file.Close())
}
