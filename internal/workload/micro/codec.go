package micro

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"time"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/rrc"
	"github.com/busyhour/busyhour/internal/workload/rrc/pdu"
)

// Results are checked off the clock, a batch at a time.
const batchSize = 16

func codec(a args) (measure.Record, error) {
	message := rrc.NeighbourList(a.number("cells"))
	encoding, err := message.AppendUPER(nil)
	if err != nil {
		return measure.Record{}, err
	}
	var (
		buffers [batchSize][]byte
		values  [batchSize]pdu.DLDCCHMessage
		arena   asn1.Arena
	)
	encode := func(i int, m *pdu.DLDCCHMessage) (err error) {
		buffers[i], err = m.AppendUPER(buffers[i][:0])
		return err
	}
	isEncoded := func(i int) bool { return bytes.Equal(buffers[i], encoding) }
	// PER has one encoding for a value, so the same bits mean the same value.
	isDecoded := func(i int) bool { return encode(i, &values[i]) == nil && isEncoded(i) }
	operations := []operation{
		{"encode_ns", func(i int) error { return encode(i, message) }, isEncoded},
		{"decode_ns", func(i int) error { return values[i].UnmarshalUPER(encoding) }, isDecoded},
		{"decode_arena_ns", func(i int) error {
			if i == 0 {
				arena.Reset()
			}
			return values[i].UnmarshalUPER(encoding, asn1.In(&arena))
		}, isDecoded},
	}

	budget := time.Duration(a.number("millis")) * time.Millisecond
	if _, err := timeAll(operations, budget/10); err != nil {
		return measure.Record{}, err
	}
	rec, err := timeAll(operations, budget)
	rec.Default("bytes", float64(len(encoding)))
	rec.Default("checksum", float64(crc32.ChecksumIEEE(encoding)))
	return rec, err
}

// An operation fills the i-th place of a batch, and can then check it.
type operation struct {
	metric string
	do     func(i int) error
	right  func(i int) bool
}

// timeAll gives each operation a budget of time, and records its mean. The
// record's totals cover all the operations, and their checks too.
func timeAll(operations []operation, budget time.Duration) (measure.Record, error) {
	means, total := measure.Metrics{}, 0
	meter := measure.Start(0)
	for _, op := range operations {
		calls, spent, err := op.repeat(budget)
		if err != nil {
			return measure.Record{}, fmt.Errorf("measuring %s: %w", op.metric, err)
		}
		means[op.metric] = float64(spent) / float64(calls)
		total += calls
	}
	rec := meter.Stop(total)
	maps.Copy(rec.Metrics, means)
	return rec, nil
}

func (op operation) repeat(budget time.Duration) (calls int, spent time.Duration, err error) {
	for ; spent < budget; calls += batchSize {
		start := time.Now()
		for i := range batchSize {
			if err := op.do(i); err != nil {
				return 0, 0, err
			}
		}
		spent += time.Since(start)
		for i := range batchSize {
			if !op.right(i) {
				return 0, 0, errors.New("the result is not the message")
			}
		}
	}
	return calls, spent, nil
}
