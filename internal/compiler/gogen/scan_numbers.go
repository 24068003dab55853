package gogen

import (
	"cmp"
	"slices"

	"github.com/busyhour/busyhour/asn1/wire"
)

// A scanner has a field for each IE that is a large number. In S1AP and its kin
// those are the ids of a UE, and little else. ScanAPER reads them in line, in its one
// pass, since the calls of two Read methods would take longer than all the rest.

// A scannedNumber is an IE that has such a field. What is exported is for the template.
type scannedNumber struct {
	*ieReader
	Bit                    uint64 // in the mask of the numbers that a message may have
	LengthBits, MostOctets int
	Most                   uint64 // 0 if the octets can hold no more
}

// maxScannedNumbers is how many bits a mask has. Any further numbers have only their readers.
const maxScannedNumbers = 64

// scannedNumbers returns the numbers among the readers, in the order in which messages usually have them.
func (p *packed) scannedNumbers(readers []*ieReader) (numbers []scannedNumber) {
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

func (r *ieReader) meanSlot() float64 {
	return float64(r.slotSum) / float64(len(r.messages))
}

// numberMasks returns, for each kind, the elements of a literal that gives the numbers of each procedure.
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
