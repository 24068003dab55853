// Package transcode turns messages into lines of JSON, and those back into messages.
//
// Decoding uses every core, keeps the order of the input, and takes memory that
// does not grow with the input's length. The goroutine that reads gathers small
// messages into batches (batch.go), which others decode and print (pipeline.go).
// A large message is written as a stream, while nothing else is decoded.
package transcode

import (
	"errors"
	"io"

	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/payload"
	"github.com/busyhour/busyhour/internal/traffic"
)

// An Output takes the lines of JSON, and in order with them all else that there is to say.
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

// A Decoder writes the messages of one run, which may have several inputs. Set its fields before the first use.
type Decoder struct {
	Settings interpret.Settings
	Payloads *payload.Session // or nil; it gives the settings of each message their Payloads

	notices Notices
}

// Decode writes a line for each message that reader finds in r, which errors call
// name. A line is written soon after its message has come, even if r then blocks.
//
// It returns only errors after which there is no use in going on: those of
// [Check], and a failure to write.
func (d *Decoder) Decode(out Output, reader *traffic.Reader, r io.Reader, name string) error {
	p := startPipeline(noticesOnce{out, &d.notices})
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
	return writeStreamed(noticesOnce{out, &d.notices}, &m, d.Next(&m))
}

// Next takes the next message of the run, and returns the settings to decode it with.
func (d *Decoder) Next(m *traffic.Message) interpret.Settings {
	settings := d.Settings
	if d.Payloads != nil {
		settings.Payloads = d.Payloads.Next(m)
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
