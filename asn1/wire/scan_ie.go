package wire

import (
	"encoding/binary"

	"github.com/busyhour/busyhour/asn1"
)

// The sizes of a container's count, and of an IE's header with a length of one octet.
const (
	ieCountSize  = 2
	ieHeaderSize = 4
)

// A ScannedIE describes an IE that a scanner has a reader for.
type ScannedIE struct {
	ID      uint16
	Name    string
	Decoder int     // its case in the generated switch
	Kinds   []uint8 // by procedure code, a bit for each kind of message whose set has the IE
}

// MaxScanKinds is how many kinds of message a scanner can tell apart.
const MaxScanKinds = 8

// IsIn reports whether the IE is in the set of the message that has the given kind and procedure code.
func (ie *ScannedIE) IsIn(kind, procedureCode uint8) bool {
	return int(procedureCode) < len(ie.Kinds) && uint32(ie.Kinds[procedureCode])&(1<<(kind%MaxScanKinds)) != 0
}

// An IECursor iterates over the IEs of a message. The zero value has none.
type IECursor struct {
	rest         []byte // nil if the message ends within its count
	index, count int
	name         string // of the message's type, for errors
}

// NewIECursor returns a cursor for the value of a message, which has its count of IEs at the offset
// countAt. The name is that of the message's type.
func NewIECursor(value []byte, countAt int, name string) IECursor {
	if len(value) < countAt+ieCountSize {
		return IECursor{count: 1, name: name} // so that Next is called once, and returns the error
	}
	count := binary.BigEndian.Uint16(value[countAt:])
	return IECursor{rest: value[countAt+ieCountSize:], count: int(count), name: name}
}

// More reports whether Next has an IE or an error to give.
func (c *IECursor) More() bool {
	return c.index < c.count
}

// Next returns the next IE. After an error there are no more.
func (c *IECursor) Next() (id uint16, criticality uint8, value []byte, err error) {
	if len(c.rest) > criticalityAt && c.rest[criticalityAt] >= badCriticalityOctet {
		return 0, 0, nil, c.fail(badCriticality)
	}
	header := c.rest
	value, err = c.skip()
	if err != nil {
		return 0, 0, nil, err
	}
	return binary.BigEndian.Uint16(header), header[criticalityAt] >> 6, value, nil
}

// Find returns the value of the first IE that has the id. It checks no criticality. The cursor must
// not be used afterwards.
func (c *IECursor) Find(id uint16) (value []byte, ok bool, err error) {
	for c.More() {
		header := c.rest
		if end := shortIEEnd(header); end > 0 {
			if binary.BigEndian.Uint16(header) == id {
				return header[ieHeaderSize:end], true, nil
			}
			c.rest = c.rest[end:]
			c.index++
			continue
		}
		value, err = c.skip()
		if err != nil {
			return nil, false, err
		}
		if binary.BigEndian.Uint16(header) == id {
			return value, true, nil
		}
	}
	return nil, false, nil
}

// shortIEEnd is the fast path for skipping the first IE in ies. It returns the offset after it, if
// it is complete and has a length of one octet. Otherwise it returns 0.
func shortIEEnd(ies []byte) int {
	if len(ies) < ieHeaderSize {
		return 0
	}
	size := int(ies[ieHeaderSize-1])
	if size >= longLength || ieHeaderSize+size > len(ies) {
		return 0
	}
	return ieHeaderSize + size
}

// skip moves past an IE, and returns its value.
func (c *IECursor) skip() ([]byte, error) {
	if c.rest == nil {
		return nil, c.fail(&mismatch{"a count of IEs", "the end of the message"})
	}
	if len(c.rest) < ieHeaderSize {
		return nil, c.fail(tooFewOctets("the header of an IE", ieHeaderSize, len(c.rest)))
	}
	value, rest, bad, _ := splitOpenType(c.rest[ieHeaderSize-1:])
	if bad != nil {
		return nil, c.fail(bad)
	}
	c.rest = rest
	c.index++
	return value, nil
}

// fail ends the iteration, and returns an error for the current IE. The length of the message has
// been checked, so missing octets here are an invalid encoding, and not truncated input.
func (c *IECursor) fail(bad *mismatch) error {
	c.count = 0
	return scanError(asn1.ErrInvalid, c.name+".IEs"+indexStep(c.index), bad)
}

// ClearProblems empties the list that [asn1.Lenient] was given. A scanner calls it when it returns
// without running a decoder, which would have done so.
func ClearProblems(options []asn1.Option) {
	for i := range options {
		if problems := options[i].Problems; problems != nil {
			*problems = nil
		}
	}
}

// StartIE is like Start, for the value of an IE that a scanner has found. The reader acts as if it
// had entered that open type.
func (d *PackedReader) StartIE(value []byte, options []asn1.Option, slabs *Slabs) {
	d.Start(asn1.APER, value, options, slabs)
	d.openDepth++
}

// FinishIE ends the value of the named IE at p, and returns its error. It allows the same padding
// as a full decoder does.
func (d *PackedReader) FinishIE(p int, name string) error {
	if p >= 0 && d.err == nil {
		d.Close(0, p)
	}
	return d.finish(name, nil, 0)
}
