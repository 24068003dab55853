package transcode

import (
	"io"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/table"
	"github.com/busyhour/busyhour/internal/traffic"
)

// A format turns decoded messages into text. Only one goroutine may use it at a time.
type format interface {
	// appendSmall appends the lines for m, whose value is v. After an error it returns b unchanged.
	appendSmall(b []byte, m *traffic.Message, v *schema.Value, warn func(error)) ([]byte, error)

	// writeLarge writes the lines for a message of any size.
	writeLarge(out io.Writer, m *traffic.Message, streamed *interpret.Streamed, warn func(error)) error
}

// A rowWriter is the format of CSV.
type rowWriter struct{ *table.Writer }

func (w rowWriter) appendSmall(b []byte, m *traffic.Message, v *schema.Value, warn func(error)) ([]byte, error) {
	return w.Append(b, m, v, warn)
}

func (w rowWriter) writeLarge(out io.Writer, m *traffic.Message, streamed *interpret.Streamed, warn func(error)) error {
	return w.Stream(out, m, streamed, warn)
}

// writeStreamed decodes and writes a message of any size. It reports a bad message to out.
// It returns an error only if writing fails.
func writeStreamed(out Output, f format, m *traffic.Message, settings interpret.Settings) error {
	warn := func(err error) { out.Warning(WarningAt(m.Place, err)) }
	watched := watchedWriter{out: out}
	streamed, err := interpret.DecodeStreamed(m.Type, m.Rule, m.Bytes, settings, warn)
	if err == nil {
		err = f.writeLarge(&watched, m, streamed, warn)
	}
	if err != nil && watched.err == nil {
		out.BadMessage(m.Message, err)
	}
	return watched.err
}

// A watchedWriter remembers a failure to write, so that it can be told from an error in the message.
type watchedWriter struct {
	out io.Writer
	err error
}

func (w *watchedWriter) Write(text []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.out.Write(text)
	}
	return n, w.err
}
