package transcode

import (
	"errors"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/traffic"
)

// These limit the memory of a batch.
const (
	batchOctets   = 32 << 10 // of all its messages; a longer message is not put in a batch
	batchItems    = 512
	batchText     = 1 << 20 // with this many bytes of text, decoding pauses until they are printed
	batchWarnings = 1 << 10 // the same, for the number of diagnostics
)

// A batch is a run of consecutive messages. One goroutine owns it at a time:
// the reader, then a worker, and then the printer.
type batch struct {
	items  []item
	octets []byte // the messages' octets; it never grows past its capacity, so slices of it stay valid

	next        int                // the index of the first item that has not been decoded
	text        []byte             // the lines that have been made and not yet printed
	diagnostics []placedDiagnostic // the diagnostics that go with those lines, in order

	arena   asn1.Arena
	format  format
	decoded chan struct{} // the worker signals here that the printer may take over
}

// An item is either a message or a diagnostic from the reader.
type item struct {
	message    traffic.Message
	packet     input.Packet // what message.Packet points to
	settings   interpret.Settings
	diagnostic diagnostic
}

// A diagnostic is a warning or an error that is waiting to be passed to the Output.
type diagnostic struct {
	kind diagnosticKind
	err  error
}

// A diagnosticKind says which method of the Output gets a diagnostic. It is 0 if there is none.
type diagnosticKind uint8

const (
	warning diagnosticKind = iota + 1
	badInput
	badMessage
)

// A placedDiagnostic is a diagnostic with its place among the lines.
type placedDiagnostic struct {
	diagnostic
	at   int   // the offset in the batch's text
	item *item // that it is about
}

func newBatch(f format) *batch {
	return &batch{
		format:  f,
		items:   make([]item, 0, batchItems),
		octets:  make([]byte, 0, batchOctets),
		decoded: make(chan struct{}, 1),
	}
}

func (b *batch) reset() {
	b.items = b.items[:0]
	b.octets = b.octets[:0]
	b.next = 0
}

// hasRoom reports whether an item with that many octets can be added.
func (b *batch) hasRoom(octets int) bool {
	return len(b.items) < batchItems && len(b.octets)+octets <= batchOctets
}

// addMessage adds a copy of m.
func (b *batch) addMessage(m *traffic.Message, settings interpret.Settings) {
	b.items = b.items[:len(b.items)+1]
	added := &b.items[len(b.items)-1]
	added.diagnostic = diagnostic{}
	added.message = *m
	added.settings = settings
	start := len(b.octets)
	b.octets = append(b.octets, m.Bytes...)
	added.message.Bytes = b.octets[start:]
	if m.Packet != nil {
		added.packet = *m.Packet
		added.message.Packet = &added.packet
	}
}

// decode makes the lines of the next items. It stops when there is much to print.
// It also stops at a message that takes too much memory, and then reports true.
func (b *batch) decode() (needsStreaming bool) {
	var current *item
	add := func(n diagnostic) { b.diagnostics = append(b.diagnostics, placedDiagnostic{n, len(b.text), current}) }
	warn := func(err error) { add(diagnostic{warning, WarningAt(current.message.Place, err)}) }
	for ; b.next < len(b.items) && len(b.text) < batchText && len(b.diagnostics) < batchWarnings; b.next++ {
		current = &b.items[b.next]
		if current.diagnostic.kind != 0 {
			add(current.diagnostic)
			continue
		}
		m := &current.message
		diagnostics := len(b.diagnostics)
		b.arena.Reset()
		v, err := interpret.DecodeSmall(m.Type, m.Rule, m.Bytes, current.settings, &b.arena, warn)
		if err == nil {
			b.text, err = b.format.appendSmall(b.text, m, v, warn)
		}
		if errors.Is(err, interpret.ErrNotSmall) {
			b.diagnostics = b.diagnostics[:diagnostics] // streaming will give this message's warnings again
			return true
		}
		if err != nil {
			add(diagnostic{badMessage, err})
		}
	}
	return false
}

// finish prints what the worker has decoded. Then it decodes and prints whatever the worker left.
func (b *batch) finish(out Output) error {
	err := b.print(out)
	for err == nil && b.next < len(b.items) {
		needsStreaming := b.decode()
		err = b.print(out)
		if err == nil && needsStreaming {
			large := &b.items[b.next]
			err = writeStreamed(out, b.format, &large.message, large.settings)
			b.next++
		}
	}
	return err
}

// print writes the text, with the diagnostics in their places, and empties both.
func (b *batch) print(out Output) error {
	text, diagnostics := b.text, b.diagnostics
	b.text, b.diagnostics = text[:0], diagnostics[:0]
	written := 0
	for _, r := range diagnostics {
		if _, err := out.Write(text[written:r.at]); err != nil {
			return err
		}
		written = r.at
		switch r.kind {
		case warning:
			out.Warning(r.err)
		case badInput:
			out.BadInput(r.err)
		case badMessage:
			out.BadMessage(r.item.message.Message, r.err)
		}
	}
	_, err := out.Write(text[written:])
	return err
}
