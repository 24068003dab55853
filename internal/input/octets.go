package input

import "encoding/binary"

// The functions in this file read a header that may be cut short, without a panic.
// What is missing reads as empty, or as zero. Numbers are big-endian.

// from returns b[i:].
func from(b []byte, i int) []byte { return b[min(i, len(b)):] }

// upTo returns b[:n].
func upTo(b []byte, n int) []byte { return b[:min(n, len(b))] }

func byteAt(b []byte, i int) byte {
	if len(b) <= i {
		return 0
	}
	return b[i]
}

func uint16At(b []byte, i int) uint16 {
	if len(b) < i+2 {
		return 0
	}
	return binary.BigEndian.Uint16(b[i:])
}

func uint32At(b []byte, i int) uint32 {
	if len(b) < i+4 {
		return 0
	}
	return binary.BigEndian.Uint32(b[i:])
}

// padded rounds n up to a multiple of four.
func padded(n int) int { return (n + 3) &^ 3 }
