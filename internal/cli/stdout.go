package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/busyhour/busyhour/internal/lab/report"
)

// stdout is where every command prints its data. It remembers a write that
// failed, and Main then exits 1. So a command need not check each print, and
// must not use fmt.Print or os.Stdout.
var stdout = &checkedWriter{to: os.Stdout}

// stderr is where progress, warnings and errors go.
var stderr = os.Stderr

// useOneStream sends progress, warnings and errors to standard output too. It is for a pod.
// A container's log cuts long lines into pieces, and may put the other stream between the pieces.
func useOneStream() { stderr = os.Stdout }

// A checkedWriter keeps its first error, and then writes nothing more, so that
// output may be cut short but never has a hole.
type checkedWriter struct {
	mu  sync.Mutex
	to  io.Writer
	err error
}

func (w *checkedWriter) Write(b []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err != nil {
		return 0, w.err
	}
	n, err := w.to.Write(b)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // its path is always /dev/stdout
	}
	if err != nil {
		w.err = fmt.Errorf("cannot write to standard output: %w", err)
	}
	return n, w.err
}

// Err returns the error of the first write that failed.
func (w *checkedWriter) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

// warn prints a warning. Its text may come from a peer or a file, so it is made safe for a terminal.
func warn(text string) {
	fmt.Fprintln(stderr, "warning:", report.Printable(text))
}

func warnAll(warnings []string) {
	for _, text := range warnings {
		warn(text)
	}
}

func warnOf(err error) { warn(err.Error()) }
