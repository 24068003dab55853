package asn1

import (
	"errors"
	"fmt"
	"strings"
)

// These are the kinds of [Error]. Test for them with errors.Is.
var (
	// ErrTruncated means that the input ends before the message does.
	ErrTruncated = errors.New("truncated input")
	// ErrInvalid means that the specification forbids an encoding or a value.
	ErrInvalid = errors.New("invalid")
	// ErrLimit means that the input exceeds a limit. An [Option] can raise most limits.
	ErrLimit = errors.New("limit exceeded")
)

// An Error says where and why decoding or encoding failed.
type Error struct {
	// Err is the kind of the error: ErrTruncated, ErrInvalid or ErrLimit.
	Err error

	// Path leads to the failed value in ASN.1 names, such as "PDU.items[2].name".
	Path string

	// Offset is where the error is, in bits from the start of the input. It is -1
	// for an error in encoding, in reading JSON or in scanning, and for a missing IE.
	Offset int

	// Expected and Found describe the error for a person.
	Expected string
	Found    string

	// Tolerable is set if decoding with [Lenient] would have gone on past this error.
	Tolerable bool
}

// Error returns all the fields as one line.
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
