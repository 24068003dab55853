package sctp

import (
	"errors"
	"fmt"
	"io"
)

// A part is what the kernel put in one receive buffer: a message, a piece of one, or an event.
type part struct {
	Message
	last  bool  // whether it ends its message
	event error // ErrRestarted, or why the association ended
}

// An assembler joins parts into messages. It has only one message under way at a time, because
// the kernel interleaves the parts of different messages only if an option asks it to.
type assembler struct {
	maxSize  int
	parts    []part // received, and not yet used
	partial  []byte // the start of a message whose end is yet to come
	dropping bool   // the message under way is too large, and was reported
	ended    error  // why the association ended; every later read returns it
}

// next fills batch with messages, or returns an error that is due before the
// next message. If it returns neither, it needs more parts.
func (a *assembler) next(batch []Message) (n int, err error) {
	for n < len(batch) && len(a.parts) > 0 && a.ended == nil {
		p := &a.parts[0]
		tooLarge := !a.dropping && len(p.Data) > a.maxSize-len(a.partial)
		if n > 0 && (p.event != nil || tooLarge) {
			return n, nil // The error waits for the next call, after the messages that came before it.
		}
		a.parts = a.parts[1:]

		switch {
		case p.event != nil:
			return 0, a.interrupt(p.event)
		case tooLarge:
			a.partial = nil
			a.dropping = !p.last
			return 0, fmt.Errorf("%w: dropped one of over %d octets on stream %d; raise Config.MaxMessageSize",
				ErrTooLarge, a.maxSize, p.Stream)
		case a.dropping:
			a.dropping = !p.last
		case !p.last:
			a.partial = append(a.partial, p.Data...)
		default:
			start := batch[n].Data[:0]
			if a.partial != nil {
				start = a.partial
				a.partial = nil
			}
			batch[n] = Message{Data: append(start, p.Data...), Stream: p.Stream, Protocol: p.Protocol}
			n++
		}
	}
	return n, a.ended
}

// interrupt drops the message under way, whose rest will never come, and returns the error for an event.
func (a *assembler) interrupt(event error) error {
	if a.partial != nil && errors.Is(event, io.EOF) {
		event = io.ErrUnexpectedEOF
	}
	a.partial = nil
	a.dropping = false
	if !errors.Is(event, ErrRestarted) {
		a.ended = event
	}
	return event
}
