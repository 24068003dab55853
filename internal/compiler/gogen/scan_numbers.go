package gogen

import (
	"cmp"
	"slices"

	"github.com/busyhour/busyhour/asn1/wire"
)

// A scanner has a field for each IE that is a wide number. In S1AP and related protocols, those are
// the ids of a UE and little else. ScanAPER reads them inline, in its one pass over the message,
// because calling two Read methods would take longer than all the rest of the scan.

// A scannedNumber is an IE that has a field in the scanner. The exported fields are for the template.
type scannedNumber struct {
	*ieReader
	Bit        uint64 // its bit in the mask of the numbers that a message may have
	LengthBits int    // the width of its length field
	MostOctets int    // its greatest length
	Most       uint64 // its greatest value, or 0 if every value of MostOctets octets is valid
}

// maxScannedNumbers is the number of bits in a mask. Any further numbers have only their Read
// methods.
const maxScannedNumbers = 64

// scannedNumbers returns the numbers among the readers, in the order in which messages usually have them.
func (p *packedFile) scannedNumbers(readers []*ieReader) (numbers []scannedNumber) {
	for _, r := range readers {
		most, ok := p.wideSpan(r.node)
		if !ok || r.node.Checks != nil || len(numbers) == maxScannedNumbers {
			continue
		}
		n := scannedNumber{ieReader: r, Bit: 1 << len(numbers)}
		n.LengthBits, n.MostOctets = wire.WideField(most)
		if most < 1<<(8*n.MostOctets)-1 {
			n.Most = most
		}
		numbers = append(numbers, n)
	}
	slices.SortStableFunc(numbers, func(a, b scannedNumber) int { return cmp.Compare(a.meanSlot(), b.meanSlot()) })
	return numbers
}

// meanSlot returns the IE's average position in the messages that have it.
func (r *ieReader) meanSlot() float64 {
	return float64(r.slotSum) / float64(len(r.messages))
}

// numberMasks returns, for each kind, the elements of an array literal that maps a procedure code
// to its mask of numbers.
func numberMasks(numbers []scannedNumber, kinds int) (literals []string) {
	for kind := range kinds {
		masks := map[int64]uint64{}
		for _, n := range numbers {
			for _, m := range n.messages {
				if m.kind == kind {
					masks[m.code] |= n.Bit
				}
			}
		}
		literals = append(literals, keyedElements(masks))
	}
	return literals
}
