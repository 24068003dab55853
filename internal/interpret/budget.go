package interpret

import (
	"errors"
	"strings"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
)

// Settings say how a message is decoded in order to be shown.
type Settings struct {
	Limits  asn1.Option
	Nested  bool // whether CONTAINING strings are opened in place
	Lenient bool // whether to go on past errors, with a warning for each

	// Payloads, if not nil, says which other strings are opened in place.
	Payloads Payloads

	// NoJSON says that no JSON will be written. It saves encoding each opened string
	// again to compare the octets. An opened string then always keeps its Data.
	NoJSON bool
}

func (s *Settings) opensStrings() bool {
	return s.Nested || s.Payloads != nil
}

// A budget is one memory limit for a message and all the strings that are opened in it.
// Each string is decoded as a message, and would otherwise get a whole limit of its own.
type budget struct {
	Settings
	rule      asn1.Rule // of the outermost message
	remaining int       // in bytes
	warnings  int       // how many there have been about the strings
}

// newBudget returns the budget of a message of size octets.
func newBudget(settings Settings, rule asn1.Rule, size int) budget {
	limit := &settings.Limits.MaxMemory
	if *limit <= 0 {
		*limit = asn1.DefaultMaxMemory(size)
	}
	*limit = min(*limit, maxBudget)
	return budget{Settings: settings, rule: rule, remaining: *limit}
}

// decode is Decode within the budget. It returns the problems of a lenient decoding too.
func (b *budget) decode(t *schema.Type, input []byte, extra Extra) (*schema.Value, []error, error) {
	return b.decodeIn(b.rule, t, input, extra)
}

// decodeIn is decode with the rule given, since a string may use another rule than its message.
func (b *budget) decodeIn(rule asn1.Rule, t *schema.Type, input []byte, extra Extra) (*schema.Value, []error, error) {
	extra.limit = b.Limits.MaxMemory
	extra.remaining = b.remaining
	defer func() { b.remaining = extra.remaining }()

	if !b.Lenient {
		// This is a separate call because the variable problems escapes to the heap.
		v, err := Decode(t, rule, input, &extra, b.Limits)
		return v, nil, err
	}
	var problems []error
	v, err := Decode(t, rule, input, &extra, b.Limits, asn1.Lenient(&problems))
	return v, problems, err
}

// isOutOfMemory reports whether err says that the limit MaxMemory was exceeded.
func isOutOfMemory(err error) bool {
	if !errors.Is(err, asn1.ErrLimit) {
		return false
	}
	limitErr, ok := errors.AsType[*asn1.Error](err)
	return ok && strings.Contains(limitErr.Expected, "MaxMemory")
}

// smallMemory is the most that DecodeSmall lets a message take.
const smallMemory = 1 << 20

// ErrNotSmall says that a message needs DecodeStreamed.
var ErrNotSmall = errors.New("the message takes too much memory to be held whole")

// DecodeSmall decodes a message into an arena, if it takes little memory. Otherwise
// it returns ErrNotSmall. It calls warn as DecodeStreamed does.
func DecodeSmall(
	t *schema.Type, rule asn1.Rule, input []byte, settings Settings, arena *asn1.Arena, warn func(error),
) (*schema.Value, error) {
	b := newBudget(settings, rule, len(input))
	b.Limits.Arena = arena
	b.remaining = min(b.remaining, smallMemory)
	v, problems, err := b.decode(t, input, Extra{})
	for _, problem := range problems {
		warn(problem)
	}
	if err == nil && b.opensStrings() {
		onHeap := b // open makes its receiver escape; with this copy, b stays on the stack
		err = onHeap.open(v, nil, warn)
	}
	if isOutOfMemory(err) {
		return nil, ErrNotSmall
	}
	return v, err
}
