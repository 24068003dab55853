// Package binary reads and writes the binary encodings of H.248.1: BER, which is
// Annex A, and the aligned PER of Erlang/OTP.
//
// Binary has numbers where text has names, and types where text has words. A
// [Dictionary] translates. What it does not know takes a numeric form in the
// model, which every encoding can carry, and is written again as it came:
//
//	0x00a1/0x0003    an item of an unknown package
//	0x0009           a parameter, package or digit map
//	'020128'h        a value, as its octets
//	0x20000001       a termination ID
//	0x20000000/$5c   one with a wildcard field, here 5c
//
// Without a dictionary, a termination ID of three octets is three levels of
// eight binary digits, such as 00000001/00000000/$, and the digit map 00 07 is
// dialplan07. Both customs are those of Erlang/OTP.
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

// A Rule is a set of encoding rules.
type Rule uint8

// The rules.
const (
	BER Rule = iota
	PER
)

// A Dialect is a way to put values into octets.
type Dialect uint8

// The dialects.
const (
	// Standard encodes each value in BER as the type that its package gives it
	// (the "double wrapping" of H.248.1 A.2). Real equipment speaks it.
	Standard Dialect = iota
	// OTP has the characters of each value's text, as Erlang/OTP does.
	OTP
)

// An Option changes how a message is read or written. Zero fields change
// nothing, and of several options the last to set a field wins.
type Option struct {
	Dialect    Dialect
	Dictionary *Dictionary // by default, the packages of H.248.1 Annex E
	Limits     megaco.Limits
}

var (
	// ErrUndefined is wrapped by the error about a name, termination ID or value
	// that the dictionary has no binary form for.
	ErrUndefined = errors.New("no binary form")

	// ErrNotWrapped is wrapped by the error about a value that is not of the
	// Standard dialect, and so may be of OTP's.
	ErrNotWrapped = errors.New("not double-wrapped")
)

func merge(options []Option) (o Option) {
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

// A workspace holds a message in the generated types, between the model and its bytes.
type workspace struct {
	native  h248.Native
	arena   asn1.Arena
	encoder encoder
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// Unmarshal reads one message, in either rule, into m, which it zeroes first.
// It copies what it keeps. Bytes that are not the ASN.1 of H.248 give an *[asn1.Error].
func Unmarshal(b []byte, m *megaco.Message, options ...Option) (err error) {
	*m = megaco.Message{}
	o := merge(options)
	if len(b) > o.Limits.MaxSize {
		return kit.TooLarge(o.Limits.MaxSize)
	}
	d := decoder{dictionary: o.Dictionary, otp: o.Dialect == OTP}
	d.memory.SetLimit(o.Limits.MaxMemory, len(b))
	d.memory.ExpectText(expectedText(b))

	w := workspaces.Get().(*workspace)
	defer w.release(0)
	w.arena.Reset()
	option := asn1.Option{Arena: &w.arena, MaxSize: o.Limits.MaxSize, MaxDepth: o.Limits.MaxDepth, MaxMemory: d.memory.Limit()}
	envelope, err := w.read(b, option)
	if err != nil {
		return err
	}
	defer kit.Catch(&err)
	d.memory.Charge(w.arena.Used())
	d.message(envelope, m)
	return nil
}

// expectedText guesses how many bytes the strings of a message take. Most names are the dictionary's own.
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
	fault, isFault := errors.AsType[*asn1.Error](err)
	if isFault {
		fault.Tolerable = false // H.248 has no lenient mode to point to
	}
	if errors.Is(err, asn1.ErrLimit) {
		return nil, fmt.Errorf("%w: %w", megaco.ErrLimit, err)
	}
	return nil, err
}

// release puts w back in the pool, unless the message that it decoded, or the octets that it wrote, made it large.
func (w *workspace) release(written int) {
	const bytesPerOctet = 16 // about what the encoder's slabs take
	if w.arena.Used() <= kit.MaxPooled && written <= kit.MaxPooled/bytesPerOctet {
		workspaces.Put(w)
	}
}

// Append appends the encoding of m to b. On an error it returns b as it was.
func Append(b []byte, m *megaco.Message, rule Rule, options ...Option) (out []byte, err error) {
	out = b
	o := merge(options)
	w := workspaces.Get().(*workspace)
	defer func() { w.release(len(out) - len(b)) }()
	defer kit.Catch(&err)
	w.encoder.begin(o, rule)
	w.encoder.message(m, w.native.Reset())
	longer, err := w.native.Append(b, rule == PER)
	if err != nil {
		return b, err
	}
	return longer, nil
}
