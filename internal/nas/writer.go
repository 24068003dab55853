package nas

import (
	"encoding/binary"
	"math"
)

// The functions in this file are named after the formats that the package comment lists.
// Those for optional IEs append nothing if the value is absent or empty.

// appendMMHeader appends the header of a plain 5GMM message.
func appendMMHeader(dst []byte, messageType Type) []byte {
	return append(dst, discriminator5GMM, byte(Plain), byte(messageType))
}

func appendLV(dst, value []byte) []byte {
	if len(value) > math.MaxUint8 {
		panic("nas: an IE is too long for a length of one octet")
	}
	dst = append(dst, byte(len(value)))
	return append(dst, value...)
}

func appendLVE(dst, value []byte) []byte {
	if len(value) > math.MaxUint16 {
		panic("nas: an IE is too long for a length of two octets")
	}
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(value)))
	return append(dst, value...)
}

func appendTLV(dst []byte, iei uint8, value []byte) []byte {
	if len(value) == 0 {
		return dst
	}
	return appendLV(append(dst, iei), value)
}

func appendTLVE(dst []byte, iei uint8, value []byte) []byte {
	if len(value) == 0 {
		return dst
	}
	return appendLVE(append(dst, iei), value)
}

// appendTV appends an optional IE whose value is one octet. Zero means absent.
func appendTV(dst []byte, iei, value uint8) []byte {
	if value == 0 {
		return dst
	}
	return append(dst, iei, value)
}

// appendHalf appends an optional IE whose value is half an octet. Zero means absent.
func appendHalf(dst []byte, iei, value uint8) []byte {
	if value == 0 {
		return dst
	}
	return append(dst, iei|value&0x0F)
}

// appendTimer appends an optional timer, in format TLV.
func appendTimer[T GPRSTimer2 | GPRSTimer3](dst []byte, iei uint8, timer Optional[T]) []byte {
	if !timer.Present {
		return dst
	}
	return append(dst, iei, 1, byte(timer.Value))
}

// halves packs two IEs of half an octet. The first in the message is the low half.
func halves(first, second uint8) byte {
	return first&0x0F | second<<4
}

// flag returns bit if set, and otherwise zero.
func flag(set bool, bit uint8) uint8 {
	if set {
		return bit
	}
	return 0
}
