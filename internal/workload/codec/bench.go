package codec

import (
	"bytes"
	"fmt"
	"runtime"
	"time"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/h248"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/megaco"
)

// The metrics of a bench record. Each is a mean over the messages.
const (
	Bytes    = "bytes"
	EncodeNS = "encode_ns"
	DecodeNS = "decode_ns"
	TotalNS  = "total_ns"
	Messages = "messages" // how many different ones
)

// batch is how many messages are decoded, and then encoded, between readings of the clock.
const batch = 32

// A codec decodes into one of a batch of slots, and encodes what is there.
type codec struct {
	decode func(slot int, b []byte) error
	encode func(slot int, b []byte) ([]byte, error)
}

func (s *Set) codec() codec {
	if s.Native {
		slots, arena := make([]h248.Native, batch), new(asn1.Arena)
		return codec{
			decode: func(slot int, b []byte) error {
				if slot == 0 {
					arena.Reset()
				}
				return slots[slot].Unmarshal(b, asn1.In(arena))
			},
			encode: func(slot int, b []byte) ([]byte, error) { return slots[slot].Append(b, s.Encoding == PER) },
		}
	}
	slots := make([]megaco.Message, batch)
	return codec{
		decode: func(slot int, b []byte) error { return s.Encoding.Unmarshal(b, &slots[slot], s.Option) },
		encode: func(slot int, b []byte) ([]byte, error) { return s.Encoding.Append(b, &slots[slot], s.Option) },
	}
}

// A stopwatch adds up passes over a set.
type stopwatch struct {
	codec
	outputs            [batch][]byte
	decoding, encoding time.Duration
	ops                int
}

// run makes whole passes for about d, and checks each result off the clock.
func (w *stopwatch) run(messages [][]byte, d time.Duration) (err error) {
	w.decoding, w.encoding, w.ops = 0, 0, 0
	for w.ops == 0 || w.decoding+w.encoding < d {
		for from := 0; from < len(messages); from += batch {
			inputs := messages[from:min(from+batch, len(messages))]
			start := time.Now()
			for i, b := range inputs {
				err = w.decode(i, b)
				if err != nil {
					return err
				}
			}
			decoded := time.Since(start)
			for i := range inputs {
				w.outputs[i], err = w.encode(i, w.outputs[i][:0])
				if err != nil {
					return err
				}
			}
			w.decoding, w.encoding = w.decoding+decoded, w.encoding+time.Since(start)-decoded
			for i, b := range inputs {
				if !bytes.Equal(w.outputs[i], b) {
					return fmt.Errorf("message %d was not encoded as it came", from+i+1)
				}
			}
		}
		w.ops += len(messages)
	}
	return nil
}

// Record returns the set's record, as yet without figures. It is skipped if the set is empty.
func (s *Set) Record() measure.Record {
	rec := measure.Record{Bench: "megaco", Impl: "go", Status: measure.OK, Params: measure.Params{}.With("encoding", s.Name())}
	rec.View = measure.View{Op: "message", Show: []string{TotalNS, DecodeNS, EncodeNS, Bytes}}
	if len(s.Messages) == 0 {
		rec.Status, rec.Reason = measure.Skipped, s.Warning()
	} else if s.LeftOut > 0 {
		rec.Warnings = []string{s.Warning()}
	}
	return rec
}

// Bench measures decoding and encoding of the set for d, after a warm-up of a quarter of that.
func (s *Set) Bench(d time.Duration) measure.Record {
	rec := s.Record()
	if rec.Status != measure.OK {
		return rec
	}
	runtime.GC() // so that no encoding pays for the garbage of the last
	w := stopwatch{codec: s.codec()}
	err := w.run(s.Messages, d/4)
	meter := measure.Start(0)
	if err == nil {
		err = w.run(s.Messages, d)
	}
	if err != nil {
		rec.Fail("%s: %v", s.Name(), err)
		return rec
	}
	rec.Metrics = meter.Stop(w.ops).Metrics
	size, ops := 0, float64(w.ops)
	for _, b := range s.Messages {
		size += len(b)
	}
	rec.Metrics[measure.Seconds] = (w.decoding + w.encoding).Seconds()
	rec.Metrics[DecodeNS], rec.Metrics[EncodeNS] = float64(w.decoding)/ops, float64(w.encoding)/ops
	rec.Metrics[TotalNS] = float64(w.decoding+w.encoding) / ops
	rec.Metrics[Bytes], rec.Metrics[Messages] = float64(size)/float64(len(s.Messages)), float64(len(s.Messages))
	return rec
}
