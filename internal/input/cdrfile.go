package input

import (
	"encoding/binary"
	"math"

	"github.com/busyhour/busyhour/asn1"
)

// The layout of a CDR file's header (TS 32.297 6.1.1).
const (
	cdrHeaderLengthAt = 4
	cdrFilterLengthAt = 48
	cdrFixedSize      = 50 // up to the routeing filter
	cdrMaxHeaderSize  = cdrFixedSize + 2*math.MaxUint16 + 4
)

// peekCDRFile returns the lengths of the CDR file ahead and of its header. The
// format has no magic number, so it is known by lengths that add up.
func (r *reader) peekCDRFile() (fileSize, headerSize int64, ok bool) {
	b := r.peek(cdrHeaderLengthAt + 4)
	if len(b) < cdrHeaderLengthAt+4 {
		return 0, 0, false
	}
	fileSize, headerSize = int64(binary.BigEndian.Uint32(b)), int64(binary.BigEndian.Uint32(b[cdrHeaderLengthAt:]))
	if headerSize < cdrFixedSize || headerSize > cdrMaxHeaderSize || fileSize < headerSize {
		return 0, 0, false
	}
	b = r.peek(int(headerSize))
	if int64(len(b)) < headerSize {
		return fileSize, headerSize, b[0] == 0 // cut short, as no BER record starts so
	}
	// After the filter may come a private extension, and two octets that
	// extend the release numbers.
	end := cdrFixedSize + int(binary.BigEndian.Uint16(b[cdrFilterLengthAt:]))
	if len(b)-end > 2 {
		end += 2 + int(binary.BigEndian.Uint16(b[end:]))
	}
	return fileSize, headerSize, end <= len(b) && len(b)-end <= 2
}

// The formats that a CDR's header can name (TS 32.297 6.1.2).
const (
	cdrFormatAt = 3
	formatBER   = 1
	formatUPER  = 2
	formatAPER  = 3
	formatXML   = 4
)

var cdrRules = [8]asn1.Rule{formatBER: asn1.BER, formatUPER: asn1.UPER, formatAPER: asn1.APER}

// isCDRFile reports whether the input, which starts with head, is a CDR file
// beyond doubt. It might otherwise be one message in PER, which can start with anything.
func (r *reader) isCDRFile(head []byte) bool {
	if len(head) < cdrFixedSize {
		return false
	}
	fileSize, headerSize, ok := r.peekCDRFile()
	if !ok {
		return false
	}
	b := r.peek(int(headerSize) + cdrFormatAt + 1)
	if int64(len(b)) <= headerSize { // a file with no records
		return fileSize == int64(len(b))
	}
	first := b[headerSize:]
	format := byteAt(first, cdrFormatAt) >> 5
	return uint16At(first, 0) > 0 && formatBER <= format && format <= formatXML
}

// cdrFile reads a file with the headers of TS 32.297, if one is ahead.
func (r *recordReader) cdrFile() bool {
	fileSize, headerSize, ok := r.peekCDRFile()
	if !ok {
		return false
	}
	start := r.offset
	if !r.skip(headerSize) {
		r.fail(Place{}, "the file is cut short: it ends at byte %d, within its header", r.offset)
		r.ended = true
		return false
	}
	for !r.stopped && len(r.peek(1)) > 0 {
		// A file that is still being written has more records than it says.
		if r.offset-start >= fileSize {
			if _, _, isAnother := r.peekCDRFile(); isAnother {
				return true
			}
		}
		if !r.cdr() {
			return false
		}
	}
	if missing := start + fileSize - r.offset; missing > 0 && fileSize != math.MaxUint32 {
		r.fail(Place{}, "the file is cut short: it ends at byte %d, %d bytes before its header says", r.offset, missing)
	}
	return false
}

// peekCDR returns the lengths of the CDR ahead and of its header (TS 32.297
// 6.1.2), and whether that header and the record's own length agree.
func (r *recordReader) peekCDR() (length, headerSize int, agrees bool) {
	const beyondRelease9 = 7 // which adds an octet
	b := r.peek(5 + maxTagSize + 5)
	if len(b) < 5 {
		return 0, 5, false
	}
	length, headerSize = int(binary.BigEndian.Uint16(b)), 4
	if b[2]>>5 == beyondRelease9 {
		headerSize++
	}
	if format := b[cdrFormatAt] >> 5; format != formatBER {
		return length, headerSize, length > 0 && formatBER < format && format <= formatXML && !r.isSure
	}
	for _, size := range []int{headerSize, 4} { // some writers leave that octet out
		h, err := parseHeader(b[size:])
		if err == nil && !h.isEnd && (int64(h.size)+h.length == int64(length) || h.length == indefinite && length > h.size) {
			r.isSure = true
			return length, size, true
		}
	}
	return length, headerSize, false
}

// cdr reads a CDR or an octet of filler, and reports whether the input goes on.
func (r *recordReader) cdr() bool {
	length, headerSize, agrees := r.peekCDR()
	if !agrees && r.isCDRFiller() {
		return r.skip(1)
	}
	at := r.nextPlace()
	rule := cdrRules[byteAt(r.peek(headerSize), cdrFormatAt)>>5]
	whole := r.skip(int64(headerSize))
	if whole {
		r.buf, whole = r.take(r.buf[:0], length)
	}
	if !whole {
		r.failCut(at, int64(length), headerSize)
		return false
	}
	r.emit(Message{Bytes: r.buf, Place: at, Rule: rule})
	return true
}

// isCDRFiller reports whether filler is ahead, rather than the length of a
// short record that is damaged or cut.
func (r *recordReader) isCDRFiller() bool {
	b := r.peek(6 + maxTagSize + 5)
	if !isFiller(b[0]) {
		return false
	}
	if b[0] == 0xFF || len(b) == 1 || b[1] == 0 {
		return true
	}
	if len(b) < 7 {
		return false
	}
	// One last zero stands before a record of 256 bytes or more.
	for _, size := range []int{4, 5} {
		if h, err := parseHeader(b[1+size:]); err == nil && b[4]>>5 == 1 && int64(h.size)+h.length == int64(binary.BigEndian.Uint16(b[1:])) {
			return true
		}
	}
	return false
}
