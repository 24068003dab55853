package nas

import "fmt"

// A reader walks through the IEs of one plain message. After the first fault it
// finds nothing more, so a decoder looks at err only once, at its end.
type reader struct {
	pdu    []byte
	offset int
	layout *layout
	eps    bool
	err    error

	// The optional IE that was last found. The value of one that is half an
	// octet is that octet, with the IEI in it.
	iei   uint8
	value []byte

	nextInOrder int // the first of layout.optional that may still come
}

// open starts on a message that must be of the given type.
func (r *reader) open(pdu []byte, want Type) {
	protocol := want.protocol()
	r.layout = protocol.layout(uint8(want))
	got, err := TypeOf(pdu)
	switch {
	case err != nil:
		r.err = err
	case got != want:
		r.err = headerError(got.protocol().headerSize()-1, "it is a %v, not a %v", got, want)
	default:
		r.pdu = pdu
		r.offset = protocol.headerSize()
	}
}

// openSession is open for a 5GSM message.
func (r *reader) openSession(pdu []byte, want Type) SessionHeader {
	r.open(pdu, want)
	if r.err != nil {
		return SessionHeader{}
	}
	return SessionHeader{SessionID: pdu[1], PTI: pdu[2]}
}

func (r *reader) fail(offset int, problem string) {
	if r.err == nil {
		r.err = &Error{Message: r.layout.name, Offset: offset, Problem: problem, Cause: MMInvalidMandatoryInformation}
	}
	r.offset = len(r.pdu)
}

// take returns the value that starts at offset start, with or without a length
// as size says, and moves past it. It stays where it is if the message ends first.
func (r *reader) take(start int, size int8) (value []byte, ok bool) {
	rest := r.pdu[start:]
	prefix, length := 0, int(size)
	switch {
	case size == sizeLV && len(rest) >= 1:
		prefix, length = 1, int(rest[0])
	case size == sizeLVE && len(rest) >= 2:
		prefix, length = 2, int(rest[0])<<8|int(rest[1])
	}
	end := prefix + length
	if length < 0 || end > len(rest) {
		return nil, false
	}
	r.offset = start + end
	return rest[prefix:end:end], true
}

// mandatory reads a mandatory IE whose value has at least minimum octets.
// It returns nil after a fault.
func (r *reader) mandatory(name string, size int8, minimum int) []byte {
	start := r.offset
	value, ok := r.take(start, size)
	switch {
	case !ok:
		r.fail(start, name+" is missing or cut short")
		return nil
	case len(value) < minimum:
		r.fail(start, name+" is too short")
		return nil
	}
	return value
}

func (r *reader) octet(name string) uint8 {
	if value := r.mandatory(name, 1, 1); value != nil {
		return value[0]
	}
	return 0
}

// identity reads a mandatory 5GS mobile identity.
func (r *reader) identity() Identity {
	start := r.offset
	identity, ok := parseIdentity(r.mandatory("the mobile identity", sizeLVE, 1))
	if !ok {
		r.fail(start, "the mobile identity is malformed")
	}
	return identity
}

// scan finds the next optional IE, whatever it is, and returns its index in the
// layout, or -1. It stops at the end of the message, or before an IE that is cut short.
func (r *reader) scan() (index int, ok bool) {
	if r.offset >= len(r.pdu) {
		return -1, false
	}
	start, size := r.offset+1, int8(sizeLV)
	r.iei = r.pdu[r.offset]
	switch {
	case r.iei >= 0x80: // the whole IE is one octet
		r.iei &= 0xF0
		start, size = r.offset, 1
	case r.iei >= 0x78, r.iei >= 0x70 && !r.eps:
		size = sizeLVE
	}
	index = -1
	for i, known := range r.layout.optional {
		if known.iei == r.iei {
			index = i
			if known.size != sizeByRule {
				size = known.size
			}
			break
		}
	}
	r.value, ok = r.take(start, size)
	return index, ok
}

// next finds the next optional IE that a receiver should act on (clauses 7.6
// and 7.7.1). Its value is never empty.
func (r *reader) next() bool {
	for {
		start := r.offset
		index, ok := r.scan()
		switch {
		case !ok:
			return false
		case index < 0 && comprehensionRequired(r.iei):
			r.fail(start, fmt.Sprintf("IE %#02x is unknown, and marked comprehension required", r.iei))
			return false
		case index >= r.nextInOrder: // so neither unknown, repeated nor out of sequence
			r.nextInOrder = index + 1
			if len(r.value) > 0 {
				return true
			}
		}
	}
}

// finish skips the optional IEs and returns the message's fault, if it has one.
func (r *reader) finish() error {
	for r.next() {
	}
	return r.err
}

// comprehensionRequired reports whether an IE must not be skipped (TS 24.007 clause 11.2.5).
func comprehensionRequired(iei uint8) bool {
	return iei <= 0x0F || iei == 0x7E || iei == 0x7F
}

// atLeast returns the optional IE's value, or nil if it is too short.
func (r *reader) atLeast(size int) []byte {
	if len(r.value) < size {
		return nil
	}
	return r.value
}

// exactly is atLeast for an IE of one size. Further octets are no error, and are dropped.
func (r *reader) exactly(size int) []byte {
	if len(r.value) < size {
		return nil
	}
	return r.value[:size:size]
}
