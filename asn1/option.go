package asn1

import "math"

// The limits that hold unless an [Option] raises them.
const (
	DefaultMaxSize          = 64 << 20
	DefaultMaxDepth         = 256
	DefaultMaxEmptyElements = 1 << 20
)

// DefaultMaxMemory returns how many bytes decoding a message of size octets may
// take, unless [Option.MaxMemory] says otherwise: 16 MiB, plus 64 for each octet.
func DefaultMaxMemory(size int) int {
	const base, perOctet = 16 << 20, 64
	const largest = math.MaxInt / 2 / perOctet // keeps the result within an int on 32 bits
	return base + perOctet*min(size, largest)
}

// An Option changes how a message is decoded. Zero fields change nothing, and
// of several options the last to set a field wins.
//
// It is a struct rather than a function so that passing one allocates nothing.
type Option struct {
	Arena    *Arena   // see [In]
	Rest     *[]byte  // see [Rest]
	Problems *[]error // see [Lenient]

	MaxSize          int // of the message, in octets
	MaxDepth         int // of a value within a value of its own type, and of BER's tags
	MaxEmptyElements int // list elements that take no bits, in the whole message
	MaxMemory        int // that decoding the message may take, in bytes; see [DefaultMaxMemory]

	RequireIEs bool // see [RequireIEs]
}

// In decodes into the arena's memory. The message is valid until the arena is reset.
func In(arena *Arena) Option {
	return Option{Arena: arena}
}

// Rest stores in *rest the octets that follow the message, as a part of the
// input and not a copy.
func Rest(rest *[]byte) Option {
	return Option{Rest: rest}
}

// Lenient decodes all that can be read of a message whose sender broke the
// specification. It sets *problems to the faults that it went past, each an
// [*Error] with its path and bit, or to nil. It lists the first 32, and then
// one that says that there are more. Problems may be nil.
//
// Unmarshal still fails on a fault that leaves no way to go on, on input that
// is cut short, and at the limits.
func Lenient(problems *[]error) Option {
	if problems == nil {
		problems = new([]error)
	}
	return Option{Problems: problems}
}

// RequireIEs makes it an error for a message to lack a mandatory information
// element, at any depth and whatever its criticality. Without it such a message
// decodes, and the IE's getter returns zero. With [Lenient], a mandatory IE
// whose value is broken is an error too.
//
// The error wraps [ErrInvalid] and names the first such IE. The rest of the
// message has been decoded, so its IEProblems_ method lists them all.
func RequireIEs() Option {
	return Option{RequireIEs: true}
}
