package wire

import "fmt"

// A Tag is a class plus a number. Tags compare in canonical order (X.680 8.6).
// Zero, the end of contents, is no value's tag.
type Tag uint32

// The classes of a Tag.
const (
	Universal Tag = iota << 30
	Application
	Context
	Private
)

// MaxTagNumber is the greatest number of a Tag.
const MaxTagNumber = 1<<30 - 2

// badTag stands for identifier octets that cannot be read.
const badTag = ^Tag(0)

func (t Tag) number() uint32 { return uint32(t &^ Private) }

// classBits returns the class as the top two bits of an octet.
func (t Tag) classBits() byte { return byte(t & Private >> 24) }

// constructedBit is in BER's first identifier octet.
const constructedBit = 0x20

func (t Tag) String() string {
	return fmt.Sprintf("[%s%d]", [...]string{"UNIVERSAL ", "APPLICATION ", "", "PRIVATE "}[t>>30], t.number())
}

// appendBase128 appends n seven bits to an octet, the top bit set in all but the last.
func appendBase128(b []byte, n uint64) []byte {
	shift := 0
	for n>>shift >= 0x80 {
		shift += 7
	}
	for ; shift > 0; shift -= 7 {
		b = append(b, 0x80|byte(n>>shift))
	}
	return append(b, byte(n)&0x7f)
}
