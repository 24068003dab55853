package erldist

import (
	"errors"
	"sync"
	"unsafe"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A Form says how [Append] shortens a term. It is Plain, MC, Zlib, or MC|Zlib.
type Form uint8

// The forms, with the names that OTP's configuration has for them.
const (
	Plain Form = 0
	MC    Form = 1 // megaco_compressed: common records become numbered tuples
	Zlib  Form = 2 // compressed: the term is deflated, if that makes it shorter
)

// A workspace holds a term on its way to or from zlib. Workspaces are pooled.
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

// Unmarshal decodes one message into m, which it zeroes first. It detects the [Form] of b. The result
// does not refer to b.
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
	buffered := 0 // the size of the inflated term, which counts against the memory limit
	if b[1] == tagCompressed {
		w := workspaces.Get().(*workspace)
		defer w.release()
		w.term = w.inflate(w.term, b, l)
		b = w.term
		r.offsetNote = " once inflated"
		buffered = len(b)
	}

	r.memory.SetLimit(l.MaxMemory, len(b))
	r.memory.Charge(buffered * bufferCost)
	r.memory.ExpectText(expectedText(b))
	r.start(unsafe.String(&b[0], len(b))) // safe, because the reader copies what it keeps
	r.message(m)
	r.checkSize()
	return nil
}

// expectedText estimates how many bytes the strings of the decoded message will take. Their share is
// smaller in a plain term, which is mostly the names of records.
func expectedText(term []byte) int {
	// The first element of the outermost tuple comes after the version byte, the tag and the size.
	const firstElement = 1 + tupleOverhead
	if len(term) > firstElement && term[firstElement] == tagSmallInteger { // a numbered form
		return len(term) * 3 / 8
	}
	return len(term) / 6
}

// Append appends the term of m to b. On an error it returns b unchanged.
func Append(b []byte, m *megaco.Message, form Form) (out []byte, err error) {
	out = b // the result after an abort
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
