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
	Lenient bool // whether to go on past faults, with a warning for each

	// Payloads, if not nil, says which other strings are opened in place.
	Payloads Payloads

	// NoJSON spares the work that only a JSON which encodes again needs. An opened string then keeps its Data.
	NoJSON bool
}

func (s *Settings) opensStrings() bool {
	return s.Nested || s.Payloads != nil
}

// A budget is the memory of one message, which its opened strings share.
// Each is a message in its own right, and would otherwise have a limit of its own.
type budget struct {
	Settings
	rule      asn1.Rule
	remaining int
	warnings  int // so far, about those strings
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

// decodeIn is decode for a string, which may be in another rule than its message.
func (b *budget) decodeIn(rule asn1.Rule, t *schema.Type, input []byte, extra Extra) (*schema.Value, []error, error) {
	extra.limit = b.Limits.MaxMemory
	extra.remaining = b.remaining
	defer func() { b.remaining = extra.remaining }()
	if !b.Lenient { // apart, so that it does not allocate the list of problems
		v, err := Decode(t, rule, input, &extra, b.Limits)
		return v, nil, err
	}
	var problems []error
	v, err := Decode(t, rule, input, &extra, b.Limits, asn1.Lenient(&problems))
	return v, problems, err
}

func isOutOfMemory(err error) bool {
	if err == nil {
		return false // before fault is allocated
	}
	var fault *asn1.Error
	return errors.Is(err, asn1.ErrLimit) && errors.As(err, &fault) && strings.Contains(fault.Expected, "MaxMemory")
}

// smallMemory is the most that DecodeSmall lets a message take.
const smallMemory = 1 << 20

// ErrNotSmall says that a message needs DecodeStreamed.
var ErrNotSmall = errors.New("the message takes too much memory to be held whole")

// DecodeSmall decodes into an arena a message that takes little memory, and
// returns ErrNotSmall for any other. It calls warn as DecodeStreamed does.
func DecodeSmall(t *schema.Type, rule asn1.Rule, input []byte, settings Settings, arena *asn1.Arena, warn func(error)) (*schema.Value, error) {
	b := newBudget(settings, rule, len(input))
	b.Limits.Arena = arena
	b.remaining = min(b.remaining, smallMemory)
	v, problems, err := b.decode(t, input, Extra{})
	for _, problem := range problems {
		warn(problem)
	}
	if err == nil && b.opensStrings() {
		onHeap := b // so that a message which has no need of it allocates nothing
		err = onHeap.open(v, nil, warn)
	}
	if isOutOfMemory(err) {
		return nil, ErrNotSmall
	}
	return v, err
}
