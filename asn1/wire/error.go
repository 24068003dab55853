package wire

import (
	"math"
	"strconv"

	"github.com/busyhour/busyhour/asn1"
)

// failed is the position after an error. It is so far below zero that adding the width of a field
// leaves it negative.
const failed = math.MinInt32

// Failed is the position that a decoder returns after an error that has been recorded.
const Failed = failed

// noOffset is the offset of something that has no place in the input.
const noOffset = -1

// A mismatch says what is wrong with a value, but not where the value is. Functions that have no
// position return one, and their caller turns it into an [asn1.Error]. Variables of this type are
// usually called bad, and are nil if the value is valid.
type mismatch struct{ expected, found string }

// firstError holds the first error of a reader or writer. Later errors are only its consequences,
// so they are dropped.
type firstError struct {
	err *asn1.Error
}

// record stores an error, unless there is one already. The offset is in bits, or noOffset.
func (f *firstError) record(kind error, offset int, what *mismatch) {
	if f.err == nil {
		f.err = &asn1.Error{Err: kind, Offset: offset, Expected: what.expected, Found: what.found}
	}
}

// prefix puts a member's name, or an index in brackets, before the error's path.
func (f *firstError) prefix(step string) {
	// Each step copies the path. Without a bound, a deep error would take quadratic time.
	const longest = 1000
	if len(f.err.Path) > longest {
		f.err.Path = f.err.Path[:longest/2] + "..."
	}
	switch path := f.err.Path; {
	case step == "":
	case path == "" || path[0] == '[':
		f.err.Path = step + path
	default:
		f.err.Path = step + "." + path
	}
}

// indexStep returns the step of a path that names element i of a list.
func indexStep(i int) string {
	return "[" + strconv.Itoa(i) + "]"
}

// plural returns a count with its unit, as in "1 octet" and "2 octets".
func plural(n int, unit string) string {
	if n == 1 {
		return "1 " + unit
	}
	return strconv.Itoa(n) + " " + unit + "s"
}

// memoryExceeded is a marker that callers compare by address. A function that has no position
// returns it where a reader would call OutOfMemory.
var memoryExceeded = new(mismatch)

// cyclicValue is the error for a value that nests more than maxRecursion levels deep.
var cyclicValue = &mismatch{"a value of finite depth", "one that seems to hold itself"}

func itoa(n int64) string { return strconv.FormatInt(n, 10) }

// quote quotes s for an error message, and shortens it if it is long.
func quote(s string) string {
	const most = 60
	if len(s) > most {
		return strconv.Quote(s[:most]) + "..."
	}
	return strconv.Quote(s)
}
