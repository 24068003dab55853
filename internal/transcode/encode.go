package transcode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/payload"
)

// An Encoder turns lines of JSON into messages.
type Encoder struct {
	Type    *schema.Type
	Rule    asn1.Rule
	Limits  asn1.Option
	Lenient bool // whether to write a value that the specification forbids, if the rule can express it

	// Payloads finds the types of opened payloads. If it is nil, only CONTAINING strings are closed again.
	Payloads *payload.Session

	types   map[string]*schema.Type // a cache for lookup
	encoded []byte                  // the last message; its memory is reused
}

// Encode returns the message of a line, which is valid until the next call. If
// the message had to be written leniently, it calls warn with the first reason.
func (e *Encoder) Encode(line []byte, warn func(error)) ([]byte, error) {
	text := withoutPacket(line, e.Type)
	strictErr := e.encode(text, e.Limits)
	if strictErr == nil || errors.Is(strictErr, asn1.ErrLimit) {
		return e.encoded, strictErr
	}

	// Try leniently even if that was not asked for, to tell the user whether it would help.
	lenientErr := e.encode(text, e.Limits, asn1.Lenient(nil))
	switch {
	case e.Lenient && lenientErr == nil:
		warn(strictErr)
		return e.encoded, nil
	case e.Lenient:
		return nil, lenientErr
	case lenientErr == nil:
		return nil, fmt.Errorf("%w (--lenient writes it all the same)", strictErr)
	}
	return nil, strictErr
}

// encode parses a JSON text, and leaves its encoding in e.encoded.
func (e *Encoder) encode(text []byte, options ...asn1.Option) error {
	v, err := e.parse(text, options)
	if err != nil {
		return err
	}
	e.encoded, err = interpret.Append(e.Type, e.Rule, e.encoded[:0], v)
	return err
}

func (e *Encoder) parse(text []byte, options []asn1.Option) (*schema.Value, error) {
	if e.Payloads == nil {
		return interpret.ParseJSON(e.Type, text, nil, options...)
	}
	closing := interpret.Closing{Rule: e.Rule, Lookup: e.lookup, Payloads: e.Payloads.Alone()}
	return closing.ParseJSON(e.Type, text, options...)
}

// lookup returns the type that a payload names. It caches the result, because a search goes through all the specifications.
func (e *Encoder) lookup(name string) (*schema.Type, error) {
	if t := e.types[name]; t != nil {
		return t, nil
	}
	t, err := e.Payloads.Lookup(name)
	if err != nil {
		return nil, fmt.Errorf("the payload's type needs its --spec: %w", err)
	}
	if e.types == nil {
		e.types = map[string]*schema.Type{}
	}
	e.types[name] = t
	return t, nil
}

// withoutPacket returns the member "value" of a line that was decoded from a capture.
// It returns any other text unchanged. The messages are of type t.
func withoutPacket(text []byte, t *schema.Type) []byte {
	// Looking for the name first spares other values a second parse.
	if t.Field("frame") != nil || !bytes.Contains(text, []byte(`"frame"`)) {
		return text
	}
	var line struct {
		Frame *int
		Hex   *string
		Value json.RawMessage
	}
	if json.Unmarshal(text, &line) == nil && line.Frame != nil && line.Hex != nil && line.Value != nil {
		return line.Value
	}
	return text
}
