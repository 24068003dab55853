package wire

import "fmt"

// A Tag is a class in the top two bits, and a number in the rest. So tags compare in canonical
// order (X.680 8.6). The zero Tag marks the end of contents, and no value has it.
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

// These are the parts of BER's first identifier octet, after the class (X.690 8.1.2).
const (
	constructedBit = 0x20
	longTag        = 0x1f // the mask of the tag's number; if all are set, the number follows in more octets
)

// String returns the tag in ASN.1 notation, such as "[APPLICATION 3]".
func (t Tag) String() string {
	return fmt.Sprintf("[%s%d]", [...]string{"UNIVERSAL ", "APPLICATION ", "", "PRIVATE "}[t>>30], t.number())
}

// appendBase128 appends n with seven bits in each octet. The top bit is set in every octet but the last.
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
