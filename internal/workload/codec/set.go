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

// A Set is the samples in one encoding.
type Set struct {
	Encoding *Encoding
	Native   bool // the generated types alone, without the mapping to the model
	Option   binary.Option
	Messages [][]byte

	// LeftOut counts the samples that the encoding cannot hold, and Why is about the first.
	LeftOut int
	Why     error
}

// Name is that of the encoding, with "_native" after it where that applies.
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
			if b, err := settle(e, sample.Message, o); err == nil {
				set.Messages = append(set.Messages, b)
			} else if set.LeftOut++; set.Why == nil {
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

// settle returns bytes that decode and encode to themselves, so that a
// measurement can check both steps by comparing bytes.
func settle(e *Encoding, m *megaco.Message, o binary.Option) (b []byte, err error) {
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

// Warning tells what a measurement of the set leaves out, or is "".
func (s *Set) Warning() string {
	if s.LeftOut == 0 {
		return ""
	}
	return fmt.Sprintf("%s leaves out %d of %d messages, the first being %v", s.Name(), s.LeftOut, s.LeftOut+len(s.Messages), s.Why)
}
