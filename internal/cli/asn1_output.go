package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/busyhour/busyhour/internal/interpret"
)

// A messageOutput prints one result for each message, and the faults of those that have none.
type messageOutput struct {
	*bufio.Writer
	terminal bool
	failed   bool
}

func newMessageOutput() *messageOutput {
	return &messageOutput{Writer: bufio.NewWriterSize(stdout, 64<<10), terminal: term.IsTerminal(int(os.Stdout.Fd()))}
}

// warn prints on standard error, after all that came before.
func (o *messageOutput) warn(err error) {
	_ = o.Flush() // close reports it
	fmt.Fprintln(stderr, err)
}

// report is warn for a fault, which the exit status will show.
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

const explanationRow = "%7v %6v  %-19s %*s%s\n"

// explanationTitle begins a table of a message's fields.
func (o *messageOutput) explanationTitle(title string) {
	fmt.Fprintf(o, "%s\n"+explanationRow, title, "offset", "length", "bits", 0, "", "field")
}

func (o *messageOutput) explanationLine(l interpret.Line) {
	text := l.Name
	if l.Value != "" {
		text += ": " + l.Value
	}
	fmt.Fprintf(o, explanationRow, l.Offset, l.Length, leadingBits(l), 2*min(l.Depth, 60), "", text)
}

// leadingBits shows a few bits in binary, and more in hex.
func leadingBits(l interpret.Line) string {
	const mostBinary, mostHex = 16, 56
	switch {
	case l.Length == 0:
		return ""
	case l.Length <= mostBinary:
		return fmt.Sprintf("%0*b", l.Length, l.Lead>>(64-l.Length))
	case l.Length <= mostHex && l.Length%4 == 0:
		return fmt.Sprintf("0x%0*x", l.Length/4, l.Lead>>(64-l.Length))
	case l.Length <= mostHex:
		return fmt.Sprintf("%0*b...", mostBinary, l.Lead>>(64-mostBinary))
	}
	return fmt.Sprintf("0x%0*x...", mostHex/4, l.Lead>>(64-mostHex))
}

// close ends the command.
func (o *messageOutput) close(err error) error {
	if flushed := o.Flush(); err == nil {
		err = flushed
	}
	if err == nil && o.failed {
		return errReported
	}
	return err
}

// live returns r such that all output so far is shown before any wait for input.
func (o *messageOutput) live(r io.Reader) io.Reader {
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
