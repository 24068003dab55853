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

// codec returns the set's codec, with new slots.
func (s *Set) codec() codec {
	if s.Native {
		slots := make([]h248.Native, batch)
		arena := new(asn1.Arena)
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

// A stopwatch adds up the times of passes over a set.
type stopwatch struct {
	codec
	outputs            [batch][]byte
	decoding, encoding time.Duration
	ops                int
}

// run makes whole passes over the messages for about d. It forgets any earlier run.
func (w *stopwatch) run(messages [][]byte, d time.Duration) error {
	w.decoding, w.encoding, w.ops = 0, 0, 0
	for w.ops == 0 || w.decoding+w.encoding < d {
		for from := 0; from < len(messages); from += batch {
			inputs := messages[from:min(from+batch, len(messages))]
			if err := w.timeBatch(inputs); err != nil {
				return err
			}

			// The results are checked with the clock stopped.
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

// timeBatch decodes all the inputs, and then encodes them into w.outputs.
func (w *stopwatch) timeBatch(inputs [][]byte) (err error) {
	start := time.Now()
	for i, b := range inputs {
		if err := w.decode(i, b); err != nil {
			return err
		}
	}
	decoding := time.Since(start)

	for i := range inputs {
		w.outputs[i], err = w.encode(i, w.outputs[i][:0])
		if err != nil {
			return err
		}
	}
	w.encoding += time.Since(start) - decoding
	w.decoding += decoding
	return nil
}

// Record returns the set's record without figures. It is marked as skipped if the set is empty.
func (s *Set) Record() measure.Record {
	rec := measure.Record{Bench: "megaco", Impl: "go", Status: measure.OK, Params: measure.Params{}.With("encoding", s.Name())}
	rec.View = measure.View{Op: "message", Show: []string{TotalNS, DecodeNS, EncodeNS, Bytes}}
	if len(s.Messages) == 0 {
		rec.Status = measure.Skipped
		rec.Reason = s.Warning()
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

	size := 0
	for _, b := range s.Messages {
		size += len(b)
	}
	ops := float64(w.ops)
	rec.Metrics[measure.Seconds] = (w.decoding + w.encoding).Seconds()
	rec.Metrics[DecodeNS] = float64(w.decoding) / ops
	rec.Metrics[EncodeNS] = float64(w.encoding) / ops
	rec.Metrics[TotalNS] = float64(w.decoding+w.encoding) / ops
	rec.Metrics[Bytes] = float64(size) / float64(len(s.Messages))
	rec.Metrics[Messages] = float64(len(s.Messages))
	return rec
}
