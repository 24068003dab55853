package asn1

import (
	"fmt"
	"math"
)

// ScanRecords is a split function for a [bufio.Scanner]. It yields the BER or DER values of a
// stream one by one, such as the charging records of a file. It reads only tags and lengths, so a
// record that fails to decode does not affect the others.
//
// It skips the octets 00 and FF between records as filler. So a record cannot have a PRIVATE tag of
// 31 or more, which would begin with FF. Use the scanner's Buffer method to set the size of the
// largest record.
//
// If the file may have the headers of TS 32.297, use [RecordFile.ScanRecords] instead. Such a file
// needs state, which a plain function cannot keep.
func ScanRecords(data []byte, atEOF bool) (advance int, record []byte, err error) {
	for advance < len(data) && isFiller(data[advance]) {
		// A file header starts with what looks like filler, and would be split into nonsense.
		headerSize, needsMore := fileHeaderSize(data[advance:])
		if data[advance] == 0x00 && headerSize > 0 {
			return advance, nil, recordError(ErrInvalid, "a BER record", "a file header of TS 32.297; split with asn1.RecordFile")
		}
		if data[advance] == 0x00 && needsMore && !atEOF {
			return advance, nil, nil
		}
		advance++
	}

	data = data[advance:]
	size, err := recordSize(data)
	switch {
	case size > 0:
		return advance + size, data[:size], nil
	case err == nil && len(data) > 0:
		err = truncatedRecord(data, atEOF)
	}
	return advance, nil, err
}

// isFiller reports whether an octet is one that pads the space between records.
func isFiller(octet byte) bool {
	return octet == 0x00 || octet == 0xFF
}

// truncatedRecord returns the error for a record of which only b has arrived, or nil if more data may come.
func truncatedRecord(b []byte, atEOF bool) error {
	if !atEOF {
		return nil
	}
	return recordError(ErrTruncated, "a whole record", "only its first %d octets", len(b))
}

func recordError(kind error, expected, foundFormat string, args ...any) error {
	return &Error{Err: kind, Offset: -1, Expected: expected, Found: fmt.Sprintf(foundFormat, args...)}
}

// recordSize returns the size of the BER value at the start of b, or 0 if b ends before the value does.
// It looks inside a value only if its length is indefinite (X.690 8.1.3.6).
func recordSize(b []byte) (int, error) {
	const constructedBit, indefinite, reserved = 0x20, 0x80, 0xFF
	open := 0 // how many indefinite lengths have not yet ended
	for at := 0; at < len(b); {
		tag := b[at]
		at += identifierSize(b[at:])
		if at >= len(b) {
			break
		}
		length := int64(b[at])
		at++

		switch {
		case tag == 0 && length == 0: // the end-of-contents octets
			open--
		case length == indefinite && tag&constructedBit != 0:
			open++
			length = 0
		case length == indefinite, length == reserved:
			return 0, recordError(ErrInvalid, "the length of a record or its part", "the octet %02X", length)
		case length > indefinite: // the long form
			end := at + int(length&0x7F)
			length = 0
			for _, octet := range b[at:min(end, len(b))] {
				length = min(length<<8|int64(octet), math.MaxInt64>>8)
			}
			at = end
		}

		if length > int64(len(b)-at) {
			break
		}
		at += int(length)
		if open <= 0 {
			return at, nil
		}
	}
	return 0, nil
}

// identifierSize returns the number of identifier octets at the start of b (X.690 8.1.2.4),
// or len(b) if they do not end within it.
func identifierSize(b []byte) int {
	const longTag, moreBit = 0x1F, 0x80
	if b[0]&longTag != longTag {
		return 1
	}
	for i := 1; i < len(b); i++ {
		if b[i]&moreBit == 0 {
			return i + 1
		}
	}
	return len(b)
}
