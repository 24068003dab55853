package kit

import (
	"unsafe"

	"github.com/busyhour/busyhour/megaco"
)

// The strings of a decoded message share chunks of bytes, so that each needs no allocation of its
// own. Like strings.Builder, this code turns bytes into a string without a copy. That is safe
// because Memory.text only ever grows: bytes that have become a string are never handed out again.

// ExpectText sets the size of the chunks from an estimate of how many bytes the strings of the message will take.
func (m *Memory) ExpectText(size int) {
	const largestChunk, sizeClassStep = 4096, 16
	m.textChunk = min(size+sizeClassStep-1, largestChunk) &^ (sizeClassStep - 1)
}

// BeginText starts a string. It returns an empty buffer with a capacity of at least n. The caller
// appends no more than fits, and calls [Memory.EndText] before it makes any other string.
func (m *Memory) BeginText(n int) []byte {
	if cap(m.text)-len(m.text) < n {
		m.newChunk(n)
	}
	return m.text[len(m.text):]
}

// MoveText copies b, an unfinished string from [Memory.BeginText], to a new chunk with capacity for n more bytes.
func (m *Memory) MoveText(b []byte, n int) []byte {
	m.newChunk(2 * (len(b) + n))
	return append(m.text, b...)
}

// EndText finishes the string that [Memory.BeginText] started. b must not be changed afterwards.
func (m *Memory) EndText(b []byte) string {
	m.text = m.text[:len(m.text)+len(b)]
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// newChunk replaces the chunk with one of at least n bytes. It is not inlined, so that BeginText can be.
//
//go:noinline
func (m *Memory) newChunk(n int) {
	n = max(n, m.textChunk)
	m.Charge(n)
	m.text = make([]byte, 0, n)
}

// CopyBytes returns a copy of b as a string.
func (m *Memory) CopyBytes(b []byte) string {
	return m.CopyString(unsafe.String(unsafe.SliceData(b), len(b)))
}

// CopyString returns a copy of s.
func (m *Memory) CopyString(s string) string {
	b := m.BeginText(len(s))[:len(s)]
	kept := m.EndText(b)
	copy(b, s) // done last, so that only the result has to be saved across the call
	return kept
}

// Join returns the concatenation of the parts.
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

// Lower returns s with its ASCII letters in lower case. It copies s only if that changes it.
func (m *Memory) Lower(s string) string {
	if !hasUpper(s) {
		return s
	}
	return m.EndText(AppendLower(m.BeginText(len(s)), s))
}

// Quote returns b in quotes, as a value.
func (m *Memory) Quote(b []byte) megaco.Value {
	text := append(m.BeginText(len(b)+len(`""`)), '"')
	text = append(text, b...)
	text = append(text, '"')
	return megaco.Value(m.EndText(text))
}

// ValueOf returns the value that Erlang/OTP holds as b. OTP keeps no quotes, so ValueOf adds them if b needs them.
func (m *Memory) ValueOf(b []byte) megaco.Value {
	if NeedsQuotes(b) {
		return m.Quote(b)
	}
	return megaco.Value(m.CopyBytes(b))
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
