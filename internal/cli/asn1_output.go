package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// A messageOutput prints a result for each good message, and an error for each bad one.
//
// Its Writer keeps the first error, and close returns that. So the error of each
// single write can be ignored.
type messageOutput struct {
	*bufio.Writer
	terminal bool // standard output is a terminal
	failed   bool // an error has been reported
}

func newMessageOutput() *messageOutput {
	return &messageOutput{
		Writer:   bufio.NewWriterSize(stdout, 64<<10),
		terminal: term.IsTerminal(int(os.Stdout.Fd())),
	}
}

// warn prints on standard error. It flushes first, so that the two streams stay in order.
func (o *messageOutput) warn(err error) {
	_ = o.Flush() // close reports it
	fmt.Fprintln(stderr, err)
}

// report is like warn, and also makes the command exit with status 1.
func (o *messageOutput) report(err error) {
	o.failed = true
	o.warn(err)
}

// line prints text and a line end.
func (o *messageOutput) line(text []byte) error {
	_, _ = o.Write(text) // the error is sticky
	return o.WriteByte('\n')
}

// jsonLines returns a writer for lines of compact JSON, which it indents for a terminal.
func (o *messageOutput) jsonLines() io.Writer {
	if o.terminal {
		return &jsonIndenter{out: o.Writer}
	}
	return o.Writer
}

// json prints a value on a line, or indented for a terminal.
func (o *messageOutput) json(text []byte) error {
	_, _ = o.jsonLines().Write(text) // the error is sticky
	return o.line(nil)
}

// close flushes the output, and returns the error with which the command should end.
func (o *messageOutput) close(err error) error {
	flushErr := o.Flush()
	if err == nil {
		err = flushErr
	}
	if err == nil && o.failed {
		return errReported
	}
	return err
}

// flushBeforeReads returns a reader of r that flushes the output before each read.
// Input may be a live pipe, and results must not sit in the buffer while we wait for it.
func (o *messageOutput) flushBeforeReads(r io.Reader) io.Reader {
	return flushingReader{r, o.Writer}
}

type flushingReader struct {
	io.Reader
	out *bufio.Writer
}

func (r flushingReader) Read(b []byte) (int, error) {
	_ = r.out.Flush() // close reports it
	return r.Reader.Read(b)
}
