package kit

import (
	"unsafe"

	"github.com/busyhour/busyhour/megaco"
)

// The model's strings are cut from chunks of bytes, as a strings.Builder would
// cut them. That is safe because Memory.text only ever grows: bytes that have
// become a string are never handed out again.

// ExpectText tells how many bytes the message's strings will probably take.
func (m *Memory) ExpectText(size int) {
	const largestChunk, sizeClassStep = 4096, 16
	m.textChunk = min(size+sizeClassStep-1, largestChunk) &^ (sizeClassStep - 1)
}

// BeginText returns an empty buffer with room for n bytes or more. The caller
// appends no more than fits, and calls [Memory.EndText] before it keeps any other text.
func (m *Memory) BeginText(n int) []byte {
	if cap(m.text)-len(m.text) < n {
		m.newChunk(n)
	}
	return m.text[len(m.text):]
}

// MoveText returns a copy of b, which came from [Memory.BeginText], with room for n more bytes.
func (m *Memory) MoveText(b []byte, n int) []byte {
	m.newChunk(2 * (len(b) + n))
	return append(m.text, b...)
}

// EndText returns b, which came from [Memory.BeginText], as a string.
func (m *Memory) EndText(b []byte) string {
	m.text = m.text[:len(m.text)+len(b)]
	return unsafe.String(unsafe.SliceData(b), len(b))
}

//go:noinline
func (m *Memory) newChunk(n int) {
	n = max(n, m.textChunk)
	m.Charge(n)
	m.text = make([]byte, 0, n)
}

// Keep returns a copy of b.
func (m *Memory) Keep(b []byte) string {
	return m.KeepString(unsafe.String(unsafe.SliceData(b), len(b)))
}

// KeepString returns a copy of s.
func (m *Memory) KeepString(s string) string {
	b := m.BeginText(len(s))[:len(s)]
	kept := m.EndText(b)
	copy(b, s) // last, so that nothing but the result is live across the call
	return kept
}

// Join returns a copy of the parts, one after another.
func (m *Memory) Join(parts ...string) string {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	b := m.BeginText(size)
	for _, part := range parts {
		b = append(b, part...)
	}
	return m.EndText(b)
}

// Timestamp joins a date and a time, of eight characters each.
func (m *Memory) Timestamp(date, time string) megaco.Timestamp {
	b := m.BeginText(timestampLength)[:timestampLength]
	copy(b[:8], date[:8])
	b[8] = 'T'
	copy(b[9:], time[:8])
	return megaco.Timestamp(m.EndText(b))
}

// Octets returns a copy of b, or nil if it is empty.
//
//go:noinline
func (m *Memory) Octets(b []byte) megaco.Octets {
	kept := Make[byte](m, len(b))
	copy(kept, b)
	return kept
}

// Lower returns s with the capitals of ASCII made small.
func (m *Memory) Lower(s string) string {
	if !hasUpper(s) {
		return s
	}
	return m.EndText(AppendLower(m.BeginText(len(s)), s))
}

// Quote returns b as a string value.
func (m *Memory) Quote(b []byte) megaco.Value {
	text := append(m.BeginText(len(b)+len(`""`)), '"')
	text = append(text, b...)
	return megaco.Value(m.EndText(append(text, '"')))
}

// ValueOf returns the value that Erlang/OTP, which keeps no quotes, holds as b.
func (m *Memory) ValueOf(b []byte) megaco.Value {
	if NeedsQuotes(b) {
		return m.Quote(b)
	}
	return megaco.Value(m.Keep(b))
}

// Hex returns octets in hex digits, between a prefix and a suffix.
func (m *Memory) Hex(prefix string, octets []byte, suffix string) string {
	const digits = "0123456789abcdef"
	b := append(m.BeginText(len(prefix)+2*len(octets)+len(suffix)), prefix...)
	for _, c := range octets {
		b = append(b, digits[c>>4], digits[c&0xf])
	}
	return m.EndText(append(b, suffix...))
}
