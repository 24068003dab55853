package transcode

import (
	"errors"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/traffic"
)

// The bounds of a batch.
const (
	batchOctets   = 32 << 10 // of its messages; a longer message is in no batch
	batchItems    = 512
	batchText     = 1 << 20 // past which its lines are printed before more are made
	batchWarnings = 1 << 10 // likewise
)

// A batch is a stretch of the input, which one goroutine decodes.
type batch struct {
	items  []item
	octets []byte // of the messages; it never moves

	next    int      // the first item that has not been decoded
	text    []byte   // the lines of those before it that have not been printed
	remarks []remark // in order

	arena   asn1.Arena
	format  format
	decoded chan struct{} // a worker hands the batch to the printer by this
}

// An item is a message, or else a note from the reader.
type item struct {
	message  traffic.Message
	packet   input.Packet // what message.Packet points to
	settings interpret.Settings
	note     note
}

// A note is a call of Output that is yet to be made.
type note struct {
	kind noteKind
	err  error
}

type noteKind uint8

const (
	warning noteKind = iota + 1
	badInput
	badMessage
)

// A remark is a note with its place among the lines.
type remark struct {
	note
	at   int // in the text
	item *item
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

// hasRoom reports whether an item of so many octets can be added.
func (b *batch) hasRoom(octets int) bool {
	return len(b.items) < batchItems && len(b.octets)+octets <= batchOctets
}

// addMessage adds a copy of m.
func (b *batch) addMessage(m *traffic.Message, settings interpret.Settings) {
	b.items = b.items[:len(b.items)+1]
	added := &b.items[len(b.items)-1]
	added.note = note{}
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

// decode makes the lines of the next items. It stops when there is much to print,
// and at a message that is too costly to hold whole, for which it reports true.
func (b *batch) decode() (isAtCostly bool) {
	var current *item
	add := func(n note) { b.remarks = append(b.remarks, remark{n, len(b.text), current}) }
	warn := func(err error) { add(note{warning, WarningAt(current.message.Place, err)}) }
	for ; b.next < len(b.items) && len(b.text) < batchText && len(b.remarks) < batchWarnings; b.next++ {
		current = &b.items[b.next]
		if current.note.kind != 0 {
			add(current.note)
			continue
		}
		m := &current.message
		remarks := len(b.remarks)
		b.arena.Reset()
		v, err := interpret.DecodeSmall(m.Type, m.Rule, m.Bytes, current.settings, &b.arena, warn)
		if err == nil {
			b.text, err = b.format.appendSmall(b.text, m, v, warn)
		}
		if errors.Is(err, interpret.ErrNotSmall) {
			b.remarks = b.remarks[:remarks] // they will be made again
			return true
		}
		if err != nil {
			add(note{badMessage, err})
		}
	}
	return false
}

// finish prints what has been decoded, and then decodes and prints the rest.
func (b *batch) finish(out Output) error {
	err := b.print(out)
	for err == nil && b.next < len(b.items) {
		isAtCostly := b.decode()
		err = b.print(out)
		if err == nil && isAtCostly {
			costly := &b.items[b.next]
			err = writeStreamed(out, b.format, &costly.message, costly.settings)
			b.next++
		}
	}
	return err
}

// print writes the text, with the remarks in their places, and empties both.
func (b *batch) print(out Output) error {
	text, remarks := b.text, b.remarks
	b.text, b.remarks = text[:0], remarks[:0]
	written := 0
	for _, r := range remarks {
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
