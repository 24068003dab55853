package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// stdout is where every command prints its data. It remembers a write that
// failed, and Main then exits 1. So a command need not check each print, and
// must not use fmt.Print or os.Stdout.
var stdout = &checkedWriter{to: os.Stdout}

// stderr is where progress, warnings and errors go.
var stderr = os.Stderr

// useOneStream sends those to standard output too. It is for a pod: a container's
// log cuts long lines into pieces, and lets the other stream in between them.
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

// surviveClosedPipe makes a closed pipe an error, for a command that has results
// to save. By default it ends the process at once, which suits a filter before `| head`.
func surviveClosedPipe() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // children would inherit signal.Ignore
}
