package asn1

import "math"

// These limits apply unless the [Option] field of the same name changes them.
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

// An Option changes how a message is decoded. Make one with [In], [Rest], [Lenient] or
// [RequireIEs], or write a literal to change a limit:
//
//	err := pdu.UnmarshalAPER(b, asn1.In(&arena), asn1.Option{MaxMemory: 1 << 20})
//
// Zero fields change nothing. If several options set the same field, the last one wins.
// Input that exceeds a limit gives an error that wraps [ErrLimit].
//
// Option is a struct, and not a function, so that passing one allocates nothing.
type Option struct {
	Arena    *Arena   // see [In]
	Rest     *[]byte  // see [Rest]
	Problems *[]error // see [Lenient]

	// MaxSize limits the size of the message, in octets.
	MaxSize int
	// MaxDepth limits how often a value may be nested in a value of its own type.
	// In BER and DER it limits the nesting of constructed values.
	MaxDepth int
	// MaxEmptyElements limits the list elements that take no bits, such as NULL in PER, in the whole message.
	MaxEmptyElements int
	// MaxMemory limits the memory that decoding the message may take, in bytes. See [DefaultMaxMemory].
	MaxMemory int

	RequireIEs bool // see [RequireIEs]
}

// In makes a decoder allocate from the arena. The decoded message is valid until the arena is reset.
func In(arena *Arena) Option {
	return Option{Arena: arena}
}

// Rest allows input after the message, and stores it in *rest. That slice is a part of the input,
// and not a copy.
func Rest(rest *[]byte) Option {
	return Option{Rest: rest}
}

// Lenient makes a decoder read as much as it can of a message whose sender violated the
// specification. A value outside its constraint is kept. An open type that cannot be decoded, such
// as an IE, is kept as raw octets.
//
// The decoder sets *problems to the errors that it went past, or to nil if there were none. Each is
// an [*Error] with a path and an offset. The list has the first 32, and then one that says that
// there are more. Pass nil if you do not need the list.
//
// Decoding still fails on truncated input, at a limit, and on an error that leaves no way to go on.
func Lenient(problems *[]error) Option {
	if problems == nil {
		problems = new([]error)
	}
	return Option{Problems: problems}
}

// RequireIEs makes it an error for a message to lack a mandatory information element, at any depth
// and whatever its criticality. Without this option such a message decodes, and the IE's getter
// returns zero. With [Lenient], a mandatory IE whose value cannot be decoded is an error too.
//
// The error wraps [ErrInvalid], and names the first such IE. The rest of the message has been
// decoded, so its IEProblems_ method can list them all.
func RequireIEs() Option {
	return Option{RequireIEs: true}
}
