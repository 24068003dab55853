package gogen

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/busyhour/busyhour/asn1"
)

// This file writes an encoder's tests of the numbers in fixed fields. A number that is too large
// would overwrite its neighbours in the run. So even a lenient encoder, which ignores constraints,
// rejects a number that the field has no bits for.

// checkBounds writes the test that the value at place is valid for the field x.
func (e *packedEncoder) checkBounds(n *node, place string, x fixedField) {
	if condition := e.rejectCondition(n, place, x); condition != "" {
		e.p("if %s {", condition)
		e.failHere(fmt.Sprintf("e.OutOfRange(%q, int64(%s), %d, %d)", e.currentPath(), place, x.least, x.most()))
		e.p("}")
	}
}

// rejectCondition returns the condition on which the value at place is rejected for the field x. It
// returns "" if every value of its Go type is valid.
func (e *packedEncoder) rejectCondition(n *node, place string, x fixedField) string {
	if n.goKind != goInt && n.goKind != goEnum && n.goKind != goWord {
		return ""
	}
	outside := outsideRange(n, place, x.least, x.most())
	return rejectCondition(outside, unsendable(n, place, x))
}

// unsendable returns conditions, of which one holds if the field has no bits for the number at
// place.
func unsendable(n *node, place string, x fixedField) []string {
	switch {
	case x.width == n.storageBits():
		return nil
	case mayWrap(n, x):
		return []string{fmt.Sprintf("%s > %d", compact(wrappedOffset(n, place, x)), uint64(1)<<x.width-1)}
	}
	least := x.least
	switch {
	case x.isDirect && x.least < 0:
		least = -1 << (x.width - 1)
	case x.isDirect:
		least = 0
	}
	most := least + min(1<<x.width-1, math.MaxInt64-max(least, 0))
	return outsideRange(n, place, least, most)
}

// outsideRange returns conditions, of which one holds if the number at place is not from least to
// most. It leaves out a bound that the Go type already enforces.
func outsideRange(n *node, place string, least, most int64) (conditions []string) {
	capacity := n.capacity()
	if capacity.Min.Cmp(asn1.NewInt(least)) < 0 {
		conditions = append(conditions, fmt.Sprintf("%s < %d", place, least))
	}
	if capacity.Max.Cmp(asn1.NewInt(most)) > 0 {
		conditions = append(conditions, fmt.Sprintf("%s > %d", place, most))
	}
	return conditions
}

// storageBits returns the width of a number's Go type.
func (n *node) storageBits() int {
	capacity := n.capacity()
	span, _ := capacity.Span()
	return bits.Len64(span)
}

// mayWrap reports whether a field's bits can stand for a number that is too large for its Go type.
//
// For example, INTEGER (1..200) is held in a uint8 and sent in 8 bits, which can stand for up to
// 256. A lenient decoding accepts 256, and stores it as 0. To write the same bits again, the
// encoder must subtract the least value in the arithmetic of the Go type.
func mayWrap(n *node, x fixedField) bool {
	if n.goKind != goInt || x.isDirect || x.least == 0 || x.width > 32 || n.storageBits() > 32 {
		return false
	}
	return n.capacity().Max.Cmp(asn1.NewInt(x.least+1<<x.width-1)) < 0
}

// wrappedOffset returns an expression for the number at place minus x.least, modulo the size of its
// Go type.
func wrappedOffset(n *node, place string, x fixedField) string {
	width := n.storageBits()
	return fmt.Sprintf("uint%d(%s) + %d", width, place, uint64(-x.least)&(1<<width-1))
}
