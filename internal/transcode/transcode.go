// Package transcode turns messages into lines of JSON or rows of CSV, and JSON back into messages.
//
// Decoding uses every core, keeps the order of the input, and takes memory that
// does not grow with the input's length. The goroutine that reads gathers small
// messages into batches (batch.go), which others decode and print (pipeline.go).
// A large message is written as a stream, while nothing else is decoded.
package transcode

import (
	"errors"
	"io"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/payload"
	"github.com/busyhour/busyhour/internal/table"
	"github.com/busyhour/busyhour/internal/traffic"
)

// An Output takes the lines, and in order with them all else that there is to say.
// Its methods are called by one goroutine at a time.
type Output interface {
	io.Writer
	Flush() error

	// Warning is for what was passed over, or what is amiss in a message that still has its line.
	Warning(error)
	// BadInput is for a part of the input that holds no message.
	BadInput(error)
	// BadMessage is for a message that has no line.
	BadMessage(input.Message, error)
}

// The errors for a message of which neither the user nor the input says enough.
var (
	ErrNoType = errors.New("the type of the messages is not known")
	ErrNoRule = errors.New("the encoding rule of the messages is not known")
)

// Check returns ErrNoType or ErrNoRule if m cannot be decoded for want of that.
func Check(m traffic.Message) error {
	switch {
	case m.Type == nil:
		return ErrNoType
	case m.Rule == 0:
		return ErrNoRule
	}
	return nil
}

// A Decoder writes the messages of one run, which may have several inputs. The zero value writes plain JSON.
type Decoder struct {
	settings interpret.Settings
	payloads *payload.Session // or nil; it gives the settings of each message their Payloads
	table    *table.Table     // nil for JSON

	notices Notices
}

// Options say what a Decoder makes of a message.
type Options struct {
	interpret.Settings
	Opens []payload.Open
	Table table.Options // without fields, messages are written as JSON
}

// NewDecoder returns a decoder for the messages that reader finds. It checks all
// the paths among the options, and returns [ErrNoType] if there is no type to check them by.
func NewDecoder(reader *traffic.Reader, options Options) (*Decoder, error) {
	d := &Decoder{settings: options.Settings}
	isTable := len(options.Table.Fields) > 0
	var messages []*schema.Type
	if isTable || len(options.Opens) > 0 {
		messages = reader.Types()
		if len(messages) == 0 {
			return nil, ErrNoType
		}
	}
	// A table shows only what its paths ask for, so the strings that they lead into are opened unasked.
	d.payloads = payload.NewSession(reader.Specs, payload.Options{Nested: options.Nested || isTable, Limits: options.Limits})
	err := d.payloads.Open(options.Opens, messages)
	if err != nil || !isTable {
		return d, err
	}
	d.settings.NoJSON = true
	d.table, err = table.New(options.Table, d.payloads.Resolver(), messages)
	if err == nil && !options.Nested {
		d.payloads.Restrict(d.table.Strings())
	}
	return d, err
}

// Header returns what comes before the first message.
func (d *Decoder) Header() []byte {
	if d.table == nil {
		return nil
	}
	return d.table.Header()
}

// newFormat returns a format for one goroutine.
func (d *Decoder) newFormat() format {
	if d.table == nil {
		return new(lineWriter)
	}
	return rowWriter{d.table.NewWriter()}
}

// Decode writes a line for each message that reader finds in r, which errors call
// name. A line is written soon after its message has come, even if r then blocks.
//
// It returns only errors after which there is no use in going on: those of
// [Check], and a failure to write.
func (d *Decoder) Decode(out Output, reader *traffic.Reader, r io.Reader, name string) error {
	p := startPipeline(noticesOnce{out, &d.notices}, d.newFormat)
	reader.Warn = func(err error) { p.addNote(note{warning, err}) }
	for m, err := range reader.Messages(beforeEachRead{r, p.send}, name) {
		if p.hasFailed.Load() {
			break
		}
		if err != nil {
			p.addNote(note{badInput, err})
			continue
		}
		if err := Check(m); err != nil {
			return errors.Join(err, p.stop())
		}
		p.addMessage(m, d.Next(&m))
	}
	return p.stop()
}

// Message is Decode for one message.
func (d *Decoder) Message(out Output, m traffic.Message) error {
	if err := Check(m); err != nil {
		return err
	}
	return writeStreamed(noticesOnce{out, &d.notices}, d.newFormat(), &m, d.Next(&m))
}

// Next takes the next message of the run, and returns the settings to decode it with.
func (d *Decoder) Next(m *traffic.Message) interpret.Settings {
	settings := d.settings
	if d.payloads != nil {
		settings.Payloads = d.payloads.Next(m)
	}
	return settings
}

// Notices remembers the warnings that are to be given only once. The zero value is ready to use.
type Notices struct {
	given map[interpret.Notice]bool
}

// IsNew reports whether a warning is to be given, which it is unless it repeats an [interpret.Notice].
func (n *Notices) IsNew(warning error) bool {
	notice, isNotice := errors.AsType[interpret.Notice](warning)
	if !isNotice {
		return true
	}
	if n.given == nil {
		n.given = map[interpret.Notice]bool{}
	}
	isNew := !n.given[notice]
	n.given[notice] = true
	return isNew
}

// noticesOnce is an Output that drops repeated notices. Only here are the warnings of all cores in order.
type noticesOnce struct {
	Output
	notices *Notices
}

func (o noticesOnce) Warning(err error) {
	if o.notices.IsNew(err) {
		o.Output.Warning(err)
	}
}

// beforeEachRead is a reader that first calls a function, since the read may block.
type beforeEachRead struct {
	io.Reader
	call func()
}

func (r beforeEachRead) Read(b []byte) (int, error) {
	r.call()
	return r.Reader.Read(b)
}
