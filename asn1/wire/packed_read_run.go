package wire

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A run is a sequence of neighbouring fields that have fixed widths. Generated code reads a run
// with one load, and tests it once. Only if that test fails does it call this file, with a
// description of the run, to find out what was wrong.
//
// The description lists the fields, separated by spaces. Each has one of these forms:
//
//	name:bits                 any value is valid
//	name:bits:least:span      the value is least plus the bits, and at most least+span
//	name:bits:least:span:s    the same bounds, but the bits are the value itself
//	name:bits:least:span:c    the value chooses an alternative, so a wrong one is never tolerable
//
// A name that ends in ?k is that of an optional field, which is present only if bit k of a mask is set.

// Overrun is a position past every End. A caller that meets a bad field in a run moves there, so
// that its one test against End fails.
const Overrun = math.MaxInt - 1<<16

// A runField is a field in the description of a run.
type runField struct {
	name        string
	width       int
	isBounded   bool
	least, span int64
	mode        string // sentAsIs, choosesAlternative or ""
}

// The modes of a runField.
const (
	sentAsIs           = "s"
	choosesAlternative = "c"
)

// parseRunField reads a field's description. It reports false if the mask says that the field is absent.
func parseRunField(description string, present uint64) (runField, bool) {
	next := func() (part string) {
		part, description, _ = strings.Cut(description, ":")
		return part
	}
	number := func() int64 {
		n, _ := strconv.ParseInt(next(), 10, 64)
		return n
	}
	name, bit, isOptional := strings.Cut(next(), "?")
	if isOptional {
		k, _ := strconv.Atoi(bit)
		if present>>k&1 == 0 {
			return runField{}, false
		}
	}
	field := runField{name: name, width: int(number())}
	if description != "" {
		field.isBounded = true
		field.least = number()
		field.span = number()
		field.mode = next()
	}
	return field, true
}

// check returns what is wrong with the field, whose bits are at the top of w.
func (f *runField) check(w uint64) *mismatch {
	if !f.isBounded {
		return nil
	}
	x := int64(w >> (64 - f.width))
	switch {
	case f.mode != sentAsIs:
		x += f.least
	case f.least < 0:
		x = int64(w) >> (64 - f.width)
	}
	if x >= f.least && x <= f.least+f.span {
		return nil
	}
	return &mismatch{fmt.Sprintf("%d..%d", f.least, f.least+f.span), strconv.FormatInt(x, 10)}
}

// Fault records what is wrong with the run that begins at p, and returns the failed position. The
// mask present says which optional fields the run has.
//
//go:noinline
func (d *PackedReader) Fault(p int, present uint64, run string) int {
	end := d.checkRun(p, present, run, false)
	return d.tooShort(end, 0)
}

// Recheck is like Fault, for a caller that can go on. If a lenient decoding tolerates everything
// that is wrong, it returns the end of the run.
//
//go:noinline
func (d *PackedReader) Recheck(p int, present uint64, run string) int {
	return d.checkRun(p, present, run, true)
}

// checkRun checks the fields of a run one by one. It returns the end of the run, or fails at the
// first error that it cannot tolerate.
func (d *PackedReader) checkRun(p int, present uint64, run string, canGoOn bool) int {
	for description := range strings.SplitSeq(run, " ") {
		field, isPresent := parseRunField(description, present)
		if !isPresent {
			continue
		}
		if p+field.width > d.End {
			return d.In(field.name, d.tooShort(p, field.width))
		}
		next := p + field.width
		if bad := field.check(d.Peek(p)); bad != nil {
			next = d.violation(p, next, bad, canGoOn && field.mode != choosesAlternative)
		}
		if next < 0 {
			return d.In(field.name, next)
		}
		p = next
	}
	return p
}
