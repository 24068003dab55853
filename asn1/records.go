package asn1

import (
	"fmt"
	"math"
)

// ScanRecords is a split function for a [bufio.Scanner] that yields the BER or
// DER values of a stream one by one, such as the charging records of a file.
// It reads only tags and lengths, so a record that does not decode costs no other.
//
// The octets 00 and FF between records are filler. So a record cannot have a
// PRIVATE tag from 31 up, which would begin with FF. The scanner's Buffer
// method sets the size of the largest record.
//
// For a file with the headers of TS 32.297, or one that may have them, use
// [RecordFile.ScanRecords] in its place: a function cannot remember that it has
// passed a file's header.
func ScanRecords(data []byte, atEOF bool) (advance int, record []byte, err error) {
	for advance < len(data) && (data[advance] == 0x00 || data[advance] == 0xFF) {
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
		err = cutRecord(data, atEOF)
	}
	return advance, nil, err
}

// cutRecord returns the error for a record of which there is only b, or nil if more may come.
func cutRecord(b []byte, atEOF bool) error {
	if !atEOF {
		return nil
	}
	return recordError(ErrTruncated, "a whole record", "only its first %d octets", len(b))
}

func recordError(kind error, expected, foundFormat string, args ...any) error {
	return &Error{Err: kind, Offset: -1, Expected: expected, Found: fmt.Sprintf(foundFormat, args...)}
}

// recordSize returns the size of the value that b begins with, or 0 if b ends
// before it does. Only indefinite lengths are followed inward, by counting.
func recordSize(b []byte) (int, error) {
	for at, open := 0, 0; at < len(b); {
		tag := b[at]
		for more := tag&0x1F == 0x1F; more && at+1 < len(b); more = b[at]&0x80 != 0 { // X.690 8.1.2.4
			at++
		}
		at += 2
		if at > len(b) {
			break
		}
		length := int64(b[at-1])
		switch {
		case tag == 0 && length == 0:
			open--
		case length == 0x80 && tag&0x20 != 0:
			open, length = open+1, 0
		case length == 0x80, length == 0xFF:
			return 0, recordError(ErrInvalid, "the length of a record or its part", "the octet %02X", length)
		case length > 0x80:
			end := at + int(length&0x7F)
			for length = 0; at < min(end, len(b)); at++ {
				length = min(length<<8|int64(b[at]), math.MaxInt64>>8)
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
