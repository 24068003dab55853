package input

import (
	"errors"
	"math"
)

// A header is the identifier and length octets of a BER value (X.690 8.1).
type header struct {
	size          int   // of the header itself
	length        int64 // of the contents, or indefinite
	isConstructed bool
	isEnd         bool // end-of-contents
}

const (
	indefinite    = -1 // the length of a value that ends with an end-of-contents
	maxTagSize    = 6
	maxHeaderSize = maxTagSize + 127
)

// errShort says that the input ends within a value.
var errShort = errors.New("cut short")

// parseHeader reads the header at the start of b. It returns errShort if b has only part of one.
func parseHeader(b []byte) (header, error) {
	const (
		constructedBit = 0x20
		longTag        = 0x1F // in the first octet: the tag's number follows
		moreBit        = 0x80 // in that number: another octet follows
		longLength     = 0x80 // in the first length octet: the other bits count the octets that follow
	)
	if len(b) < 2 {
		return header{}, errShort
	}
	h := header{size: 1, isConstructed: b[0]&constructedBit != 0, isEnd: b[0] == 0 && b[1] == 0}

	more := b[0]&longTag == longTag
	for more {
		if h.size == maxTagSize {
			return h, errors.New("its tag is too long")
		}
		if h.size+1 == len(b) {
			return h, errShort
		}
		more = b[h.size]&moreBit != 0
		h.size++
	}

	first := b[h.size]
	h.size++
	switch {
	case first < longLength:
		h.length = int64(first)
	case first == longLength && h.isConstructed:
		h.length = indefinite
	case first == longLength:
		return h, errors.New("a primitive value has an indefinite length")
	case first == 0xFF:
		return h, errors.New("its length starts with the reserved octet FF")
	default:
		for range first &^ longLength {
			if h.size == len(b) {
				return h, errShort
			}
			if h.length > math.MaxInt64>>9 {
				return h, errors.New("its length is absurd")
			}
			h.length = h.length<<8 | int64(b[h.size])
			h.size++
		}
	}
	return h, nil
}

// total returns the size of the whole value. The length must be definite.
func (h header) total() int64 { return int64(h.size) + h.length }

// nesting returns how the header changes the number of indefinite lengths that are open.
func (h header) nesting() int64 {
	switch {
	case h.length == indefinite:
		return 1
	case h.isEnd:
		return -1
	}
	return 0
}

// peekHeader returns the next header without consuming it. It waits for no more input than the header needs.
func (r *reader) peekHeader() (header, error) {
	need := 2
	for {
		b := r.peek(max(need, min(r.in.Buffered(), maxHeaderSize)))
		h, err := parseHeader(b)
		if !errors.Is(err, errShort) || len(b) < need {
			return h, err
		}
		need = len(b) + 1
	}
}

// isWholeBER reports whether b could be exactly one constructed value.
func isWholeBER(b []byte) bool {
	h, err := parseHeader(b)
	return err == nil && h.isConstructed && (h.length == indefinite || h.total() == int64(len(b)))
}
