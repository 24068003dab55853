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

// turn is how long a worker runs before it lets the next. Go would let it run
// for 10 ms or more, and in a short run the last encodings would get no time.
const turn = 500 * time.Microsecond

// Mstone has so many workers for each set decode, encode and compare its
// messages, all at once and on so many cores, for d after a warm-up of a quarter of that.
func Mstone(sets []*Set, cores, workers int, d time.Duration) measure.Record {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	runtime.GC()
	_, err := crowd(sets, workers, d/4)
	meter := measure.Start(0)
	var ops int
	if err == nil {
		ops, err = crowd(sets, workers, d)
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

// MstoneRecord returns a record of Mstone, as yet without figures.
func MstoneRecord(cores int) measure.Record {
	return measure.Record{
		Bench: "mstone", Impl: "go", Status: measure.OK, Params: measure.Params{}.With("cores", cores),
		View: measure.View{Op: "message", Show: []string{Rate, "cpu_ns_per_op", measure.PeakRSS}},
	}
}

func crowd(sets []*Set, workers int, d time.Duration) (ops int, err error) {
	var (
		all  sync.WaitGroup
		lock sync.Mutex
	)
	deadline := time.Now().Add(d)
	for range workers {
		for _, set := range sets {
			all.Go(func() {
				n, fault := set.work(deadline)
				lock.Lock()
				defer lock.Unlock()
				ops, err = ops+n, errors.Join(err, fault)
			})
		}
	}
	all.Wait()
	return ops, err
}

func (s *Set) work(deadline time.Time) (ops int, err error) {
	const betweenLooks = 8 // at the clock
	var (
		m   megaco.Message
		out []byte
	)
	for turnEnds := time.Now().Add(turn); len(s.Messages) > 0; ops++ {
		if ops%betweenLooks == 0 {
			if now := time.Now(); now.After(deadline) {
				break
			} else if now.After(turnEnds) {
				runtime.Gosched()
				turnEnds = time.Now().Add(turn)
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
	return ops, nil
}
