package nas

import "fmt"

// A reader walks through the IEs of one plain message. Every Decode method uses it in the
// same way: open, then the mandatory IEs in order, and then a loop over next.
//
// After the first error it finds nothing more, so a decoder checks err only once, at its end.
type reader struct {
	pdu    []byte
	offset int // of the next IE
	layout *layout
	eps    bool // the message is of EPS, which has other IEIs for format TLV-E
	err    error

	// These are the optional IE that was found last. If it is half an octet, iei has only
	// the high four bits, and value is the whole octet.
	iei   uint8
	value []byte

	nextInOrder int // the index of the first IE in layout.optional that may still come
}

// decodeEmpty decodes a 5GMM message of which nothing is kept.
func decodeEmpty(pdu []byte, want Type) error {
	var r reader
	r.open(pdu, want)
	return r.finish()
}

// open checks that a message has the wanted type, and moves past its header.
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

// openSession is like open, but for a 5GSM message, whose header it returns.
func (r *reader) openSession(pdu []byte, want Type) SessionHeader {
	r.open(pdu, want)
	if r.err != nil {
		return SessionHeader{}
	}
	return SessionHeader{SessionID: pdu[1], PTI: pdu[2]}
}

// fail keeps the first error, and moves to the end of the message.
func (r *reader) fail(offset int, problem string) {
	if r.err == nil {
		r.err = &Error{Message: r.layout.name, Offset: offset, Problem: problem, Cause: MMInvalidMandatoryInformation}
	}
	r.offset = len(r.pdu)
}

// take returns the value at offset start, and moves past it. size is the value's fixed size, or sizeLV
// or sizeLVE if a length comes first. If the message ends too soon, take returns false and does not
// move.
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

// mandatory reads a mandatory IE whose value has at least minimum octets. It returns nil after an
// error. The name is for that error.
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

// octet reads a mandatory IE of one octet, or two of half an octet.
func (r *reader) octet(name string) uint8 {
	value := r.mandatory(name, 1, 1)
	if value != nil {
		return value[0]
	}
	return 0
}

// identity reads a mandatory 5GS mobile identity.
func (r *reader) identity() Identity {
	start := r.offset
	value := r.mandatory("the mobile identity", sizeLVE, 1)
	identity, ok := parseIdentity(value)
	if !ok {
		r.fail(start, "the mobile identity is malformed")
	}
	return identity
}

// scan reads the next optional IE, known or not, into r.iei and r.value. It returns the IE's index in
// the layout, or -1. It returns false at the end of the message, and at an IE that is cut short.
//
// The IEI itself tells the format, unless the layout says that it is TV. That is how an unknown IE can
// be skipped (TS 24.007).
func (r *reader) scan() (index int, ok bool) {
	if r.offset >= len(r.pdu) {
		return -1, false
	}

	const (
		firstOneOctetIEI = 0x80 // from here on, the whole IE is one octet
		firstTLVE5GS     = 0x70
		firstTLVEEPS     = 0x78
	)
	start, size := r.offset+1, int8(sizeLV)
	r.iei = r.pdu[r.offset]
	switch {
	case r.iei >= firstOneOctetIEI:
		r.iei &= 0xF0
		start, size = r.offset, 1
	case r.iei >= firstTLVEEPS, r.iei >= firstTLVE5GS && !r.eps:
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

// next finds the next optional IE that a receiver should act on (clauses 7.6 and 7.7.1). Its value is
// never empty, so a decoder may read r.value[0].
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
		case index >= r.nextInOrder: // it is known, and neither repeated nor out of sequence
			r.nextInOrder = index + 1
			if len(r.value) > 0 {
				return true
			}
		}
	}
}

// finish skips the optional IEs, and returns the message's error, if it has one.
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

// exactly returns the first size octets of the optional IE's value, or nil if it is too short. Further
// octets are no error.
func (r *reader) exactly(size int) []byte {
	if len(r.value) < size {
		return nil
	}
	return r.value[:size:size]
}
