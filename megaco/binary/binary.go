package binary

import (
	"errors"
	"fmt"
	"sync"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
)

// A Rule is a set of ASN.1 encoding rules.
type Rule uint8

// The rules.
const (
	BER Rule = iota
	PER
)

// A Dialect says how the value of a parameter is encoded. The ASN.1 gives only an OCTET STRING for it.
type Dialect uint8

// The dialects.
const (
	// Standard encodes each value in BER as the type that its package gives it
	// (the "double wrapping" of H.248.1 A.2). Real equipment uses this dialect.
	Standard Dialect = iota
	// OTP encodes each value as the characters of its text form, as Erlang/OTP does.
	OTP
)

// An Option changes how a message is read or written. A zero field changes nothing. If several options
// set a field, the last one wins.
type Option struct {
	Dialect    Dialect
	Dictionary *Dictionary // by default, the packages of H.248.1 Annex E
	Limits     megaco.Limits
}

var (
	// ErrUndefined is wrapped by the error about a name, termination ID or value
	// that the dictionary has no binary form for.
	ErrUndefined = errors.New("no binary form")

	// ErrNotWrapped is wrapped by the error about a value that is not in the
	// Standard dialect. The message may be in the dialect OTP.
	ErrNotWrapped = errors.New("not double-wrapped")
)

// mergeOptions combines the options, and fills in the defaults.
func mergeOptions(options []Option) (o Option) {
	o.Limits = kit.Limits()
	for i := range options {
		given := &options[i]
		o.Dialect = max(o.Dialect, given.Dialect)
		kit.Override(&o.Limits, &given.Limits)
		if given.Dictionary != nil {
			o.Dictionary = given.Dictionary
		}
	}
	if o.Dictionary == nil {
		o.Dictionary = baseDictionary()
	}
	return o
}

// A workspace holds a message in the generated types, on its way between the model and the bytes.
// Workspaces are pooled, so that their memory serves many messages.
type workspace struct {
	native  h248.Native
	arena   asn1.Arena // for decoding
	encoder encoder    // kept for its slabs
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// Unmarshal decodes one message into m, which it zeroes first. It detects whether b is BER or PER. The
// result does not refer to b. If b is not valid for the ASN.1 of H.248, the error is an *[asn1.Error].
func Unmarshal(b []byte, m *megaco.Message, options ...Option) (err error) {
	*m = megaco.Message{}
	o := mergeOptions(options)
	if len(b) > o.Limits.MaxSize {
		return kit.TooLarge(o.Limits.MaxSize)
	}

	d := decoder{dictionary: o.Dictionary, otp: o.Dialect == OTP}
	d.memory.SetLimit(o.Limits.MaxMemory, len(b))
	d.memory.ExpectText(expectedText(b))

	w := workspaces.Get().(*workspace)
	defer w.release(0)
	w.arena.Reset()
	option := asn1.Option{
		Arena:     &w.arena,
		MaxSize:   o.Limits.MaxSize,
		MaxDepth:  o.Limits.MaxDepth,
		MaxMemory: d.memory.Limit(),
	}
	envelope, err := w.read(b, option)
	if err != nil {
		return err
	}

	defer kit.Catch(&err)
	d.memory.Charge(w.arena.Used()) // one limit covers both steps
	d.message(envelope, m)
	return nil
}

// expectedText estimates how many bytes the strings of the decoded message will take. Most names take
// none, because they are the dictionary's own strings.
func expectedText(b []byte) int {
	if h248.IsBER(b) {
		return len(b) / 2
	}
	return len(b)*3/4 + 16
}

// read decodes b into the generated types.
func (w *workspace) read(b []byte, option asn1.Option) (envelope *h248.Envelope, err error) {
	err = w.native.Unmarshal(b, option)
	if err == nil {
		envelope, err = w.native.Envelope()
	}
	if err == nil {
		return envelope, nil
	}

	if asn1Err, ok := errors.AsType[*asn1.Error](err); ok {
		asn1Err.Tolerable = false // H.248 has no lenient mode, so the error must not suggest one
	}
	if errors.Is(err, asn1.ErrLimit) {
		return nil, fmt.Errorf("%w: %w", megaco.ErrLimit, err)
	}
	return nil, err
}

// release puts w back in the pool, unless the last message made it large. written is the size of the
// message that it encoded, or 0 after decoding.
func (w *workspace) release(written int) {
	const bytesPerOctet = 16 // about what the encoder's slabs take
	if w.arena.Used() <= kit.MaxPooled && written <= kit.MaxPooled/bytesPerOctet {
		workspaces.Put(w)
	}
}

// Append appends the encoding of m to b. On an error it returns b unchanged.
func Append(b []byte, m *megaco.Message, rule Rule, options ...Option) (out []byte, err error) {
	out = b // the result after an abort
	o := mergeOptions(options)
	w := workspaces.Get().(*workspace)
	defer func() { w.release(len(out) - len(b)) }()
	defer kit.Catch(&err)

	w.encoder.begin(o, rule)
	w.encoder.message(m, w.native.Reset())
	longer, err := w.native.Append(b, rule == PER)
	if err != nil {
		return b, err
	}
	if rule == PER && h248.IsBER(longer[len(b):]) {
		return b, fmt.Errorf("the PER of version %d would be read as BER; set Version to 1, 2 or 3", m.Version)
	}
	return longer, nil
}
