package megaco

import "errors"

// The limits that hold unless [Limits] raise them.
const (
	DefaultMaxSize  = 1 << 20
	DefaultMaxDepth = 256
)

// ErrLimit is wrapped by the error about a message that is past the [Limits].
var ErrLimit = errors.New("limit exceeded")

// Limits bound what a decoder takes. A field that is zero has its default.
type Limits struct {
	MaxSize  int // of a message in bytes; an Erlang term counts at its plain size
	MaxDepth int // of braces or tags within each other; in an Erlang term, of embedded events

	// MaxMemory is how many bytes decoding one message may allocate, for the model
	// and for all that it needs on the way. The default is that of
	// [github.com/busyhour/busyhour/asn1.DefaultMaxMemory]: 16 MiB, plus 64 for each octet.
	MaxMemory int
}
