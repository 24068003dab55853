package asn1

import (
	"bytes"
	"encoding/binary"
	"math"
)

// A RecordFile splits a file of charging records that has the headers of TS 32.297. Its fields
// report what those headers say. The records may be in BER or in PER. A stream that does not start
// with a file header is split as [ScanRecords] does.
//
// The zero value is ready to use, and serves one stream:
//
//	var file asn1.RecordFile
//	scanner.Split(file.ScanRecords)
type RecordFile struct {
	// These come from the file's header. If the stream has several files,
	// they describe the file that holds the latest record.
	Header         []byte // the whole header (TS 32.297 6.1.1); nil if there is none
	SequenceNumber uint32
	RecordCount    uint32

	// These come from the header of the latest record (TS 32.297 6.1.2).
	Rule    Rule // BER, UPER or APER; 0 for XML. Without headers it is BER.
	Release int  // the release of the specification that defines the record: 99, or 4 and up
	Version int  // the version within that release

	hasNoHeaders bool  // whether the stream has turned out to be plain records
	left         int64 // the octets left in the file, according to its header; 0 if the header does not say
}

// ScanRecords is a split function for a [bufio.Scanner]. It yields each record without its header.
// If a file is shorter than its header says, it yields all the complete records, and then fails
// with [ErrTruncated].
func (f *RecordFile) ScanRecords(data []byte, atEOF bool) (advance int, record []byte, err error) {
	// At the end of its input a Scanner stops unless it gets a record. So skip headers and filler here.
	for !f.hasNoHeaders {
		var size int
		size, record, err = f.next(data[advance:], atEOF)
		advance += size
		if record != nil || err != nil || size == 0 && !f.hasNoHeaders {
			return advance, record, err
		}
	}
	f.Rule = BER
	return ScanRecords(data, atEOF)
}

// next consumes a file header, an octet of filler or a record, and returns its size. That is 0 if
// it needs more data.
func (f *RecordFile) next(b []byte, atEOF bool) (size int, record []byte, err error) {
	if f.left <= 0 {
		size, needsMore := fileHeaderSize(b)
		switch {
		case size > 0:
			f.startFile(b[:size])
			return size, nil, nil
		case needsMore && !atEOF:
			return 0, nil, nil
		case needsMore && f.Header == nil && len(b) >= fileLengthsSize && b[0] == 0:
			return 0, nil, recordError(ErrTruncated, "a whole file header", "only its first %d octets", len(b))
		case f.Header == nil:
			f.hasNoHeaders = true
			return 0, nil, nil
		}
		// A file that is still being written has more records than it says.
	}
	if len(b) == 0 && atEOF && f.left > 0 {
		return 0, nil, recordError(ErrTruncated, "as many octets as the file's header says", "%d fewer", f.left)
	}
	if len(b) == 0 {
		return 0, nil, nil
	}
	size, record, err = f.nextRecord(b, atEOF)
	f.left -= int64(size)
	return size, record, err
}

// These are the offsets and sizes in a file header, in octets.
const (
	fileHeaderLengthAt = 4
	fileLengthsSize    = 8
	fileRecordCountAt  = 18
	fileSequenceAt     = 22
	fileFilterLengthAt = 48
	fileFixedSize      = 50 // up to the routeing filter
	fileMaxHeaderSize  = fileFixedSize + 2*math.MaxUint16 + 4
)

// fileHeaderSize returns the size of the file header at the start of b, or 0 if there is none. It
// sets needsMore if b is too short to tell. The format has no magic number, so a header is
// recognized by its lengths adding up.
func fileHeaderSize(b []byte) (size int, needsMore bool) {
	if len(b) < fileLengthsSize {
		return 0, true
	}
	fileSize := binary.BigEndian.Uint32(b)
	headerSize := binary.BigEndian.Uint32(b[fileHeaderLengthAt:])
	if headerSize < fileFixedSize || headerSize > fileMaxHeaderSize || fileSize < headerSize {
		return 0, false
	}
	size = int(headerSize)
	if len(b) < size {
		return 0, true
	}

	// The filter may be followed by a private extension, and by two octets that extend the release numbers.
	end := fileFixedSize + int(binary.BigEndian.Uint16(b[fileFilterLengthAt:]))
	if size-end > 2 {
		end += 2 + int(binary.BigEndian.Uint16(b[end:]))
	}
	if end > size || size-end > 2 {
		return 0, false
	}
	return size, false
}

// startFile takes the fields from a file header. A file size of all ones means that the size is not known.
func (f *RecordFile) startFile(header []byte) {
	f.Header = bytes.Clone(header)
	f.RecordCount = binary.BigEndian.Uint32(header[fileRecordCountAt:])
	f.SequenceNumber = binary.BigEndian.Uint32(header[fileSequenceAt:])
	f.left = 0
	if fileSize := binary.BigEndian.Uint32(header); fileSize != math.MaxUint32 {
		f.left = int64(fileSize) - int64(len(header))
	}
}

// recordFormats maps the format in a record's header to a rule. The last format is XML.
var recordFormats = [...]Rule{1: BER, 2: UPER, 3: APER, 4: 0}

// nextRecord consumes a record with its header, or an octet of filler. The header is:
//
//	| length: 16 bits | release: 3, version: 5 | format: 3, TS number: 5 | [release extension: 8] |
func (f *RecordFile) nextRecord(b []byte, atEOF bool) (size int, record []byte, err error) {
	const shortHeaderSize = 4
	const beyondRelease9 = 7 // the release that says an extension follows
	if len(b) < shortHeaderSize {
		if atEOF && isFiller(b[0]) && (len(b) == 1 || isFiller(b[1])) {
			return 1, nil, nil
		}
		return 0, nil, truncatedRecord(b, atEOF)
	}

	length := int(binary.BigEndian.Uint16(b))
	release := int(b[2] >> 5)
	format := int(b[3] >> 5)
	if length == 0 || format == 0 || format >= len(recordFormats) {
		if isFiller(b[0]) {
			return 1, nil, nil
		}
		return 0, nil, recordError(ErrInvalid, "the header of a record", "the octets %X", b[:shortHeaderSize])
	}
	rule := recordFormats[format]

	size = shortHeaderSize + length
	if len(b) < size {
		return 0, nil, truncatedRecord(b, atEOF)
	}
	// Some writers leave out the release extension. In BER we can tell, since a record
	// starts with a constructed tag, and an extension is smaller than any of those.
	const smallestConstructedTag = 0x20
	isExtended := release == beyondRelease9 && (rule != BER || b[shortHeaderSize] < smallestConstructedTag)
	if isExtended {
		size++
	}
	if len(b) < size {
		return 0, nil, truncatedRecord(b, atEOF)
	}

	f.Rule = rule
	f.Version = int(b[2] & 0x1F)
	f.Release = release + 3 // 1 stands for Release 4, and 0 for Release 99.
	if release == 0 {
		f.Release = 99
	}
	if isExtended {
		f.Release += int(b[shortHeaderSize])
	}
	return size, b[size-length : size], nil
}
