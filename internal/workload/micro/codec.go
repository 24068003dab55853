package micro

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/rrc"
	"github.com/busyhour/busyhour/internal/workload/rrc/pdu"
)

// batchSize is how many operations are timed together. Their results are then checked with the clock stopped.
const batchSize = 16

// codec measures encoding and decoding one RRC message.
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
	roundTrip := []operation{
		{metric: "encode_ns", check: isEncoded, do: func(i int) error { return encode(i, message) }},
		{metric: "decode_ns", check: isDecoded, do: func(i int) error { return values[i].UnmarshalUPER(encoding) }},
	}
	inArena := operation{metric: "decode_arena_ns", check: isDecoded, do: func(i int) error {
		if i == 0 {
			arena.Reset()
		}
		return values[i].UnmarshalUPER(encoding, asn1.In(&arena))
	}}

	budget, _ := time.ParseDuration(a.text(duration)) // Check has accepted it
	// Warm up with a tenth of the budget.
	if _, err := alternate(budget/10, append(roundTrip, inArena)...); err != nil {
		return measure.Record{}, err
	}
	rec, err := alternate(budget, roundTrip...)
	if err != nil {
		return rec, err
	}
	// Erlang has nothing like an arena, so this stays out of the totals.
	extra, err := alternate(budget/2, inArena)
	rec.Metrics[inArena.metric] = extra.Metrics[inArena.metric]
	rec.Metrics["bytes"] = float64(len(encoding))
	rec.Metrics["checksum"] = float64(crc32.ChecksumIEEE(encoding))
	return rec, err
}

// An operation fills the i-th place of a batch, and can then check it.
type operation struct {
	metric string
	do     func(i int) error
	check  func(i int) bool
}

// alternate does a batch of each operation in turn, until they have used the
// budget. One of each makes an op. Only the CPU time includes the checks.
func alternate(budget time.Duration, operations ...operation) (measure.Record, error) {
	meter := measure.Start(0)
	spent := make([]time.Duration, len(operations))
	var total time.Duration
	calls := 0
	for total < budget {
		for i, op := range operations {
			elapsed, err := op.batch()
			if err != nil {
				return measure.Record{}, fmt.Errorf("measuring %s: %w", op.metric, err)
			}
			spent[i] += elapsed
			total += elapsed
		}
		calls += batchSize
	}

	rec := meter.Stop(calls)
	rec.Metrics[measure.Seconds] = total.Seconds()
	for i, op := range operations {
		rec.Metrics[op.metric] = float64(spent[i]) / float64(calls)
	}
	return rec, nil
}

// batch times one batch of the operation, and then checks the results.
func (op operation) batch() (time.Duration, error) {
	start := time.Now()
	for i := range batchSize {
		if err := op.do(i); err != nil {
			return 0, err
		}
	}
	elapsed := time.Since(start)
	for i := range batchSize {
		if !op.check(i) {
			return 0, errors.New("the result is not the message")
		}
	}
	return elapsed, nil
}
