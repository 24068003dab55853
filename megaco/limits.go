package megaco

import "errors"

// The defaults of [Limits].
const (
	DefaultMaxSize  = 1 << 20
	DefaultMaxDepth = 256
)

// ErrLimit is wrapped by the error for a message that exceeds the [Limits].
var ErrLimit = errors.New("limit exceeded")

// Limits bound the messages that a decoder accepts. A field that is zero gets its default.
type Limits struct {
	// MaxSize is the largest size of a message in bytes. An Erlang term counts
	// at the size that it has without compression of either kind.
	MaxSize int

	// MaxDepth is how deeply braces in text, or values in binary, may be nested.
	// In an Erlang term, it bounds the nesting of embedded events.
	MaxDepth int

	// MaxMemory is how many bytes decoding one message may allocate, for the result
	// and for temporary data. The default is that of
	// [github.com/busyhour/busyhour/asn1.DefaultMaxMemory]: 16 MiB, plus 64 for each octet.
	MaxMemory int
}
