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

// An Output receives the lines, and the warnings and errors in their places among them.
// Its methods are called by one goroutine at a time.
type Output interface {
	io.Writer
	Flush() error

	// Warning reports traffic that was skipped, or a problem in a message that still gets its line.
	Warning(error)
	// BadInput reports a part of the input from which no message could be read.
	BadInput(error)
	// BadMessage reports a message that could not be decoded, and so gets no line.
	BadMessage(input.Message, error)
}

// These are the errors for a message whose type or rule is given by neither the user nor the input.
var (
	ErrNoType = errors.New("the type of the messages is not known")
	ErrNoRule = errors.New("the encoding rule of the messages is not known")
)

// Check returns ErrNoType or ErrNoRule if m lacks a type or a rule.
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
	payloads *payload.Session // supplies the Payloads in each message's settings; may be nil
	table    *table.Table     // nil for JSON

	notices Notices
}

// Options say what a Decoder makes of a message.
type Options struct {
	interpret.Settings
	Opens []payload.Open
	Table table.Options // without fields, messages are written as JSON
}

// NewDecoder returns a decoder for the messages that reader finds. It checks every path
// in the options, and returns [ErrNoType] if there is no type to check them against.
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

	// A table's paths may lead into strings without --nested. So allow every string at
	// first, and restrict the session below to those that the paths need.
	nested := options.Nested || isTable
	d.payloads = payload.NewSession(reader.Specs, payload.Options{Nested: nested, Limits: options.Limits})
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

// Decode writes a line for each message that reader finds in r. Errors refer to r by name.
// A line is written soon after its message has arrived, even if r then blocks.
//
// Decode reports bad messages to out, and goes on. It returns only the errors that
// end a run: those of [Check], and a failure to write.
func (d *Decoder) Decode(out Output, reader *traffic.Reader, r io.Reader, name string) error {
	p := startPipeline(noticesOnce{out, &d.notices}, d.newFormat)
	reader.Warn = func(err error) { p.addDiagnostic(diagnostic{warning, err}) }

	// A read may block, so send on the batch before each one, even if it is not full.
	source := beforeEachRead{Reader: r, call: p.send}
	for m, err := range reader.Messages(source, name) {
		if p.hasFailed.Load() {
			break
		}
		if err != nil {
			p.addDiagnostic(diagnostic{badInput, err})
			continue
		}
		if err := Check(m); err != nil {
			return errors.Join(err, p.stop())
		}
		settings := d.Next(&m)
		p.addMessage(m, settings)
	}
	return p.stop()
}

// Message is Decode for one message.
func (d *Decoder) Message(out Output, m traffic.Message) error {
	if err := Check(m); err != nil {
		return err
	}
	settings := d.Next(&m)
	return writeStreamed(noticesOnce{out, &d.notices}, d.newFormat(), &m, settings)
}

// Next returns the settings with which to decode m. It must see every message of the run
// in order, because payloads may depend on earlier messages.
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

// IsNew reports whether a warning should be shown, and remembers it.
// It reports false only for an [interpret.Notice] that it has seen before.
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

// noticesOnce is an Output that drops repeated notices. It works at the output because
// only there are the warnings from all workers in order.
type noticesOnce struct {
	Output
	notices *Notices
}

func (o noticesOnce) Warning(err error) {
	if o.notices.IsNew(err) {
		o.Output.Warning(err)
	}
}

// beforeEachRead is a reader that calls a function before each read.
type beforeEachRead struct {
	io.Reader
	call func()
}

func (r beforeEachRead) Read(b []byte) (int, error) {
	r.call()
	return r.Reader.Read(b)
}
