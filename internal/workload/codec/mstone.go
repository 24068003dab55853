package codec

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/megaco"
)

// Rate is the metric of an mstone record.
const Rate = "messages_per_second"

// timeSlice is how long a worker runs before it yields. Go would let it run for 10 ms or more, and then the last
// encodings would get no time in a short run.
const timeSlice = 500 * time.Microsecond

// Mstone measures throughput with all encodings at once. Each set gets the given number of workers, which decode,
// encode and compare its messages. They share the given number of cores, and run for d after a warm-up of d/4.
func Mstone(sets []*Set, cores, workers int, d time.Duration) measure.Record {
	before := runtime.GOMAXPROCS(cores)
	defer runtime.GOMAXPROCS(before)

	runtime.GC()
	_, err := runWorkers(sets, workers, d/4)
	meter := measure.Start(0)
	var ops int
	if err == nil {
		ops, err = runWorkers(sets, workers, d)
	}
	rec := MstoneRecord(cores)
	if err != nil {
		rec.Fail("%v", err)
		return rec
	}
	rec.Metrics = meter.Stop(ops).Metrics
	rec.Metrics[Rate] = float64(ops) / rec.Metrics[measure.Seconds]
	return rec
}

// MstoneRecord returns a record of Mstone without figures.
func MstoneRecord(cores int) measure.Record {
	return measure.Record{
		Bench: "mstone", Impl: "go", Status: measure.OK, Params: measure.Params{}.With("cores", cores),
		View: measure.View{Op: "message", Show: []string{Rate, "cpu_ns_per_op", measure.PeakRSS}},
	}
}

// runWorkers runs all workers for d, and returns how many messages they handled.
func runWorkers(sets []*Set, workers int, d time.Duration) (ops int, err error) {
	var (
		all  sync.WaitGroup
		lock sync.Mutex
	)
	deadline := time.Now().Add(d)
	for range workers {
		for _, set := range sets {
			all.Go(func() {
				n, workErr := set.work(deadline)
				lock.Lock()
				defer lock.Unlock()
				ops += n
				err = errors.Join(err, workErr)
			})
		}
	}
	all.Wait()
	return ops, err
}

// work is one worker. It goes round the set's messages until the deadline.
func (s *Set) work(deadline time.Time) (ops int, err error) {
	if len(s.Messages) == 0 {
		return 0, nil
	}

	const clockEvery = 8 // messages
	var (
		m   megaco.Message
		out []byte
	)
	yieldAt := time.Now().Add(timeSlice)
	for ; ; ops++ {
		if ops%clockEvery == 0 {
			now := time.Now()
			if now.After(deadline) {
				return ops, nil
			}
			if now.After(yieldAt) {
				runtime.Gosched()
				yieldAt = time.Now().Add(timeSlice)
			}
		}

		in := s.Messages[ops%len(s.Messages)]
		err = s.Encoding.Unmarshal(in, &m, s.Option)
		if err == nil {
			out, err = s.Encoding.Append(out[:0], &m, s.Option)
		}
		if err == nil && !bytes.Equal(out, in) {
			err = errors.New("it was not encoded as it came")
		}
		if err != nil {
			return ops, fmt.Errorf("%s, message %d: %w", s.Name(), ops%len(s.Messages)+1, err)
		}
	}
}
