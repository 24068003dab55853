package codec

import (
	_ "embed" // for the call flows
	"fmt"
	"reflect"

	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
)

var (
	//go:embed access_v1.txt
	incomingCall string
	//go:embed access_v3.txt
	outgoingCall string
	//go:embed trunk_v2.txt
	trunkFlow string
	//go:embed conference_v3.txt
	conferenceFlow string
)

// CallFlow is the text of the messages that are measured by default: those of four gateways, in versions 1 to 3.
var CallFlow = outgoingCall + incomingCall + trunkFlow + conferenceFlow

// A Sample is a message to measure, and where it came from.
type Sample struct {
	Message *megaco.Message
	Place   input.Place
}

// A Set holds the samples in one encoding.
type Set struct {
	Encoding *Encoding
	Native   bool // measure the generated types alone, without the mapping to the model
	Option   binary.Option
	Messages [][]byte

	// LeftOut counts the samples that the encoding cannot hold. Why is the error for the first of them.
	LeftOut int
	Why     error
}

// Name returns the encoding's name, followed by "_native" for a native set.
func (s *Set) Name() string {
	if s.Native {
		return s.Encoding.Name + "_native"
	}
	return s.Encoding.Name
}

// NewSets encodes the samples in every encoding, and adds native sets if asked to.
func NewSets(samples []Sample, o binary.Option, native bool) (sets []*Set) {
	for _, e := range Encodings {
		set := &Set{Encoding: e, Option: o}
		for _, sample := range samples {
			b, err := stableEncoding(e, sample.Message, o)
			if err == nil {
				set.Messages = append(set.Messages, b)
				continue
			}
			set.LeftOut++
			if set.Why == nil {
				set.Why = fmt.Errorf("%s: %w", sample.Place, err)
			}
		}
		sets = append(sets, set)
		if native && (e == BER || e == PER) {
			twin := *set
			twin.Native = true
			sets = append(sets, &twin)
		}
	}
	return sets
}

// stableEncoding returns an encoding of m that decodes and encodes back to the same bytes. The first round trip
// may normalize the message, so it makes two, and requires that the second changes nothing.
func stableEncoding(e *Encoding, m *megaco.Message, o binary.Option) (b []byte, err error) {
	var first, second megaco.Message
	for _, next := range []*megaco.Message{&first, &second} {
		b, err = e.Append(nil, m, o)
		if err == nil {
			err = e.Unmarshal(b, next, o)
		}
		if err != nil {
			return nil, err
		}
		m = next
	}
	if !reflect.DeepEqual(first, second) {
		return nil, fmt.Errorf("the message changes on its way through %s", e.Name)
	}
	return b, nil
}

// Warning says which samples the set leaves out. It returns "" if there are none.
func (s *Set) Warning() string {
	if s.LeftOut == 0 {
		return ""
	}
	return fmt.Sprintf("%s leaves out %d of %d messages, the first being %v",
		s.Name(), s.LeftOut, s.LeftOut+len(s.Messages), s.Why)
}
