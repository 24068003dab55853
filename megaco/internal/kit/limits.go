package kit

import (
	"fmt"

	"github.com/busyhour/busyhour/megaco"
)

// MaxPooled is the most memory, in bytes, that one message may leave in a pool.
const MaxPooled = 1 << 20

// Limits returns the default limits, overridden by those given. MaxMemory stays zero unless it is
// given, because its default depends on the size of the message.
func Limits(given ...megaco.Limits) megaco.Limits {
	l := megaco.Limits{MaxSize: megaco.DefaultMaxSize, MaxDepth: megaco.DefaultMaxDepth}
	for i := range given {
		Override(&l, &given[i])
	}
	return l
}

// Override copies the non-zero fields of given to l.
func Override(l, given *megaco.Limits) {
	if given.MaxSize != 0 {
		l.MaxSize = given.MaxSize
	}
	if given.MaxDepth != 0 {
		l.MaxDepth = given.MaxDepth
	}
	if given.MaxMemory != 0 {
		l.MaxMemory = given.MaxMemory
	}
}

// TooLarge is the error about a message of more than limit bytes.
func TooLarge(limit int) error {
	return fmt.Errorf("%w: the message is larger than %d bytes (raise MaxSize, or --max-size)", megaco.ErrLimit, limit)
}

// TooDeep is the error about a message that nests more than limit levels.
func TooDeep(limit int) error {
	return fmt.Errorf("%w: the message is nested deeper than %d levels (raise MaxDepth, or --max-depth)", megaco.ErrLimit, limit)
}

// TooMuchMemory is the error about a message that takes more than limit bytes of memory.
func TooMuchMemory(limit int) error {
	return fmt.Errorf("%w: the message takes more than %d bytes of memory (raise MaxMemory, or --max-memory)",
		megaco.ErrLimit, limit)
}
