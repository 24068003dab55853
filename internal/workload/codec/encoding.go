package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
	"github.com/busyhour/busyhour/megaco/erldist"
	"github.com/busyhour/busyhour/megaco/text"
)

// An Encoding is one way to put a message into bytes. The dialect of the option
// applies to text as well.
type Encoding struct {
	Name      string
	IsText    bool
	Append    func(b []byte, m *megaco.Message, o binary.Option) ([]byte, error)
	Unmarshal func(b []byte, m *megaco.Message, o binary.Option) error
}

// The encodings. Those of one family, such as Pretty and Compact, can read each other's bytes.
var (
	Pretty  = inText("pretty", text.Pretty)
	Compact = inText("compact", text.Compact)
	BER     = inBinary("ber", binary.BER)
	PER     = inBinary("per", binary.PER)
	ErlDist = inTerms("erl_dist", erldist.Plain)
	JSON    = &Encoding{Name: "json", IsText: true, Append: appendJSON, Unmarshal: unmarshalJSON}

	// Encodings lists those that are sent on a network. JSON is not one of them.
	Encodings = []*Encoding{
		Pretty, Compact, BER, PER, ErlDist,
		inTerms("erl_dist_z", erldist.Zlib),
		inTerms("erl_dist_mc", erldist.MC),
		inTerms("erl_dist_mc_z", erldist.MC|erldist.Zlib),
	}
)

// Names lists the Encodings.
func Names() string {
	names := make([]string, len(Encodings))
	for i, e := range Encodings {
		names[i] = e.Name
	}
	return strings.Join(names, ", ")
}

// Find returns the encoding with the given name, which may be JSON. It returns nil if there is none.
func Find(name string) *Encoding {
	for _, e := range append([]*Encoding{JSON}, Encodings...) {
		if strings.EqualFold(e.Name, strings.ReplaceAll(name, "-", "_")) {
			return e
		}
	}
	return nil
}

func inText(name string, style text.Style) *Encoding {
	return &Encoding{
		Name: name, IsText: true,
		Append: func(b []byte, m *megaco.Message, o binary.Option) ([]byte, error) {
			if o.Dialect == binary.OTP {
				return text.Append(b, m, style|text.OTP)
			}
			return text.Append(b, m, style)
		},
		Unmarshal: func(b []byte, m *megaco.Message, o binary.Option) error { return text.Unmarshal(b, m, o.Limits) },
	}
}

func inBinary(name string, rule binary.Rule) *Encoding {
	return &Encoding{
		Name: name,
		Append: func(b []byte, m *megaco.Message, o binary.Option) ([]byte, error) {
			return binary.Append(b, m, rule, o)
		},
		Unmarshal: func(b []byte, m *megaco.Message, o binary.Option) error { return binary.Unmarshal(b, m, o) },
	}
}

// inTerms returns an encoding in Erlang's external term format.
func inTerms(name string, form erldist.Form) *Encoding {
	return &Encoding{
		Name:      name,
		Append:    func(b []byte, m *megaco.Message, _ binary.Option) ([]byte, error) { return erldist.Append(b, m, form) },
		Unmarshal: func(b []byte, m *megaco.Message, o binary.Option) error { return erldist.Unmarshal(b, m, o.Limits) },
	}
}

func appendJSON(b []byte, m *megaco.Message, _ binary.Option) ([]byte, error) {
	value, err := json.Marshal(m)
	return append(b, value...), err
}

// unmarshalJSON reads a message. It also accepts the form that is printed for a capture, with the message under
// "value".
func unmarshalJSON(b []byte, m *megaco.Message, _ binary.Option) error {
	var packet struct{ Value json.RawMessage }
	if err := json.Unmarshal(b, &packet); err != nil {
		return err
	}
	if packet.Value != nil {
		b = packet.Value
	}
	*m = megaco.Message{}
	strict := json.NewDecoder(bytes.NewReader(b))
	strict.DisallowUnknownFields()
	if err := strict.Decode(m); err != nil {
		return fmt.Errorf("this JSON is no H.248 message: %w", err)
	}
	if m.Version == 0 {
		return errors.New(`this JSON is no H.248 message: it has no "version"`)
	}
	return nil
}
