// Package erldist reads and writes H.248 messages as Erlang nodes pass them to
// each other: the records of Erlang/OTP's megaco in the external term format.
//
// Those records hold what OTP reads from text, so identifiers and unquoted
// values are written in lower case.
package erldist

import (
	"errors"
	"sync"
	"unsafe"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A Form is Plain, or one or both of MC and Zlib joined with |.
type Form uint8

// The forms, with the names that OTP's configuration has for them.
const (
	Plain Form = 0
	MC    Form = 1 // megaco_compressed: common records become numbered tuples
	Zlib  Form = 2 // compressed: deflated, where that is shorter
)

// A workspace holds a message on its way to or from zlib.
type workspace struct {
	term []byte
	zlib
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// release puts w back in the pool, unless a message has made it large.
func (w *workspace) release() {
	if cap(w.term) <= kit.MaxPooled {
		workspaces.Put(w)
	}
}

// Unmarshal reads one message, in any form, into m, which it zeroes first. It
// copies what it keeps.
func Unmarshal(b []byte, m *megaco.Message, limits ...megaco.Limits) (err error) {
	*m = megaco.Message{}
	l := kit.Limits(limits...)
	switch {
	case len(b) > l.MaxSize:
		return kit.TooLarge(l.MaxSize)
	case len(b) < 2 || b[0] != tagVersion:
		return errors.New("this is no Erlang term, which begins with the byte 131")
	}
	loadRules()
	defer kit.Catch(&err)

	r := reader{maxDepth: l.MaxDepth, maxSize: l.MaxSize}
	buffered := 0
	if b[1] == tagCompressed {
		w := workspaces.Get().(*workspace)
		defer w.release()
		w.term = w.inflate(w.term, b, l)
		b = w.term
		r.stage = " once inflated"
		buffered = len(b)
	}
	r.memory.SetLimit(l.MaxMemory, len(b))
	r.memory.Charge(buffered * bufferCost)
	r.memory.ExpectText(expectedText(b))
	r.start(unsafe.String(&b[0], len(b))) // no part of it outlives the call
	r.message(m)
	r.checkSize()
	return nil
}

// expectedText guesses how many bytes the strings of a message take. A plain one is mostly the names of records.
func expectedText(term []byte) int {
	if len(term) > 3 && term[3] == tagSmallInteger {
		return len(term) * 3 / 8
	}
	return len(term) / 6
}

// Append appends the term of m to b. On an error it returns b as it was.
func Append(b []byte, m *megaco.Message, form Form) (out []byte, err error) {
	out = b
	loadRules()
	defer kit.Catch(&err)
	at := copied
	if form&MC != 0 {
		at = rewritten
	}
	if form&Zlib == 0 {
		return appendMessage(b, at, m), nil
	}
	w := workspaces.Get().(*workspace)
	defer w.release()
	w.term = appendMessage(w.term[:0], at, m)
	return w.deflate(b, w.term), nil
}
