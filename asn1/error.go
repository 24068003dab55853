package asn1

import (
	"errors"
	"fmt"
	"strings"
)

// The kinds of [Error], for errors.Is.
var (
	// ErrTruncated means that the input ends before the message does.
	ErrTruncated = errors.New("truncated input")
	// ErrInvalid means an encoding or a value that the specification forbids.
	ErrInvalid = errors.New("invalid")
	// ErrLimit means input past one of the limits that an [Option] can raise.
	ErrLimit = errors.New("limit exceeded")
)

// An Error says where and why decoding or encoding failed.
type Error struct {
	Err      error  // ErrTruncated, ErrInvalid or ErrLimit
	Path     string // in ASN.1 names, such as "PDU.items[2].name"
	Offset   int    // in bits from the start of the input; -1 when encoding, reading JSON or scanning, and for a missing IE
	Expected string
	Found    string

	// Tolerable is set if decoding with [Lenient] would have gone on past this fault.
	Tolerable bool
}

func (e *Error) Error() string {
	var b strings.Builder
	if e.Path != "" {
		b.WriteString(e.Path + ": ")
	}
	b.WriteString(e.Err.Error())
	if e.Offset >= 0 {
		fmt.Fprintf(&b, " at bit %d (octet %d)", e.Offset, e.Offset/8)
	}
	fmt.Fprintf(&b, ": expected %s, found %s", e.Expected, e.Found)
	if e.Tolerable {
		b.WriteString(" (asn1.Lenient, or --lenient, reads past this)")
	}
	return b.String()
}

// Unwrap returns e.Err.
func (e *Error) Unwrap() error {
	return e.Err
}
