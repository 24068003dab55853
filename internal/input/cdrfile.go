package input

import (
	"math"

	"github.com/busyhour/busyhour/asn1"
)

// A CDR file of TS 32.297 has a file header, and then each record (CDR) behind a small header
// of its own. asn1.RecordFile splits such a file too, and is used here to recognize the file
// header. The records are read here, because this reader also goes on past damaged ones.

// The layout of the file header (TS 32.297 6.1.1).
const (
	cdrHeaderLengthAt = 4 // after the length of the file
	cdrLengthsSize    = 8
	cdrMinHeaderSize  = 50
	cdrUnknownSize    = math.MaxUint32 // as the length of the file
)

// peekCDRFile returns the lengths of the CDR file ahead and of its header.
// It reports false if there is no such file.
func (r *reader) peekCDRFile() (fileSize, headerSize int64, ok bool) {
	b := r.peek(cdrLengthsSize)
	if len(b) < cdrLengthsSize {
		return 0, 0, false
	}
	fileSize = int64(uint32At(b, 0))
	headerSize = int64(uint32At(b, cdrHeaderLengthAt))

	// Offer the lengths alone first, so that other input does not wait for more bytes.
	// Only the state of the RecordFile matters: it assumes BER once it sees that there is no header.
	var file asn1.RecordFile
	_, _, _ = file.ScanRecords(b, false)
	if file.Rule == asn1.BER {
		return 0, 0, false
	}

	b = r.peek(int(headerSize))
	if int64(len(b)) < headerSize {
		return fileSize, headerSize, b[0] == 0 // a file that is cut short, since no BER record starts with 0
	}
	_, _, _ = file.ScanRecords(b, false)
	return fileSize, headerSize, file.Header != nil
}

// A record's header has two octets of length, one for the release and one for the format
// (TS 32.297 6.1.2). After Release 9 a fifth octet extends the release.
const (
	cdrReleaseAt       = 2
	cdrFormatAt        = 3
	cdrShortHeaderSize = 4
	cdrLongHeaderSize  = 5

	// cdrPeekSize covers a record's header, and then a BER header with a length of up to four octets.
	cdrPeekSize = cdrLongHeaderSize + maxTagSize + 5
)

// The formats that a record's header can name.
const (
	formatBER  = 1
	formatUPER = 2
	formatAPER = 3
	formatXML  = 4
)

// cdrRules has the rule for each format, or 0 if we have none.
var cdrRules = [8]asn1.Rule{formatBER: asn1.BER, formatUPER: asn1.UPER, formatAPER: asn1.APER}

// cdrFormat returns the format in the record header that b starts with.
func cdrFormat(b []byte) byte { return byteAt(b, cdrFormatAt) >> 5 }

// isCDRFile reports whether the input, which starts with head, is certainly a CDR file.
// It checks the first record too, because a single message in PER can start with anything.
func (r *reader) isCDRFile(head []byte) bool {
	if len(head) < cdrMinHeaderSize {
		return false
	}
	fileSize, headerSize, ok := r.peekCDRFile()
	if !ok {
		return false
	}
	b := r.peek(int(headerSize) + cdrShortHeaderSize)
	if int64(len(b)) <= headerSize { // a file with no records
		return fileSize == int64(len(b))
	}
	first := b[headerSize:]
	format := cdrFormat(first)
	return uint16At(first, 0) > 0 && formatBER <= format && format <= formatXML
}

// cdrFile reads the CDR file that is ahead, if there is one. It reports whether another follows it.
func (r *recordReader) cdrFile() bool {
	fileSize, headerSize, ok := r.peekCDRFile()
	if !ok {
		return false
	}
	start := r.offset
	isWhole := r.skip(headerSize)
	if !isWhole {
		r.fail(Place{}, "the file is cut short: it ends at byte %d, within its header", r.offset)
		r.ended = true
		return false
	}

	for !r.stopped && len(r.peek(1)) > 0 {
		// A file that is still being written has more records than its header says.
		// So the file ends only where another begins.
		if r.offset-start >= fileSize {
			if _, _, isAnother := r.peekCDRFile(); isAnother {
				return true
			}
		}
		goesOn := r.cdr()
		if !goesOn {
			return false
		}
	}

	if missing := start + fileSize - r.offset; missing > 0 && fileSize != cdrUnknownSize {
		r.fail(Place{}, "the file is cut short: it ends at byte %d, %d bytes before its header says", r.offset, missing)
	}
	return false
}

// peekCDR returns the lengths of the record ahead and of its header. It also reports
// whether the header is plausible. In BER, the record's own length must agree with it.
func (r *recordReader) peekCDR() (length, headerSize int, isPlausible bool) {
	const afterRelease9 = 7
	b := r.peek(cdrPeekSize)
	if len(b) < cdrLongHeaderSize {
		return 0, cdrLongHeaderSize, false
	}
	length = int(uint16At(b, 0))
	headerSize = cdrShortHeaderSize
	if b[cdrReleaseAt]>>5 == afterRelease9 {
		headerSize = cdrLongHeaderSize
	}

	if format := cdrFormat(b); format != formatBER {
		// Once a file has had a record in BER, another format is more likely to be damage.
		return length, headerSize, length > 0 && formatBER < format && format <= formatXML && !r.hasValidRecord
	}
	for _, size := range []int{headerSize, cdrShortHeaderSize} { // some writers leave the fifth octet out
		h, err := parseHeader(b[size:])
		if err == nil && !h.isEnd && (h.total() == int64(length) || h.length == indefinite && length > h.size) {
			r.hasValidRecord = true
			return length, size, true
		}
	}
	return length, headerSize, false
}

// cdr reads a record or an octet of filler, and reports whether the input goes on.
func (r *recordReader) cdr() bool {
	length, headerSize, isPlausible := r.peekCDR()
	if !isPlausible && r.isCDRFiller() {
		return r.skip(1)
	}

	at := r.nextPlace()
	rule := cdrRules[cdrFormat(r.peek(headerSize))]
	isWhole := r.skip(int64(headerSize))
	if isWhole {
		r.buf, isWhole = r.take(r.buf[:0], length)
	}
	if !isWhole {
		r.failCut(at, int64(length), headerSize)
		return false
	}
	r.emit(Message{Bytes: r.buf, Place: at, Rule: rule})
	return true
}

// isCDRFiller reports whether the next octet is filler. A zero may instead be the
// first octet of the length of a short record that is damaged or cut.
func (r *recordReader) isCDRFiller() bool {
	b := r.peek(1 + cdrPeekSize)
	if !isFiller(b[0]) {
		return false
	}
	if b[0] == 0xFF || len(b) == 1 || b[1] == 0 {
		return true
	}

	// A single zero is filler if a valid record of 256 bytes or more follows it.
	next := b[1:]
	if len(next) <= cdrLongHeaderSize || cdrFormat(next) != formatBER {
		return false
	}
	for _, size := range []int{cdrShortHeaderSize, cdrLongHeaderSize} {
		h, err := parseHeader(next[size:])
		if err == nil && h.total() == int64(uint16At(next, 0)) {
			return true
		}
	}
	return false
}
