package peer

import (
	"encoding/hex"
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/busyhour/busyhour/asn1"
)

// batchLength is long enough that reading the clock after each batch of passes costs nothing.
const batchLength = 100 * time.Microsecond

// longestWait is how long a sample waits for a collection. Work that causes none in that
// time costs the collector almost nothing.
const longestWait = 500 * time.Millisecond

// A worker is one goroutine's share of a request: all its messages, in memory of its own.
type worker struct {
	op     Operation
	values []Value
	steps  []func() error
	arena  asn1.Arena
	buffer []byte
	_      [128]byte // keeps the next worker off these cache lines
}

func (r request) newWorker(codec Codec) (*worker, error) {
	w := &worker{op: r.op, buffer: make([]byte, 0, 4<<10)}
	for _, m := range r.messages {
		v, err := codec(m.typeName)
		if err != nil {
			return nil, err
		}
		if err := v.Unmarshal(m.octets); err != nil {
			return nil, err
		}
		var step func() error
		octets := m.octets
		switch r.op {
		case Decode:
			step = func() error { return v.Unmarshal(octets) }
		case Arena:
			in := []asn1.Option{asn1.In(&w.arena)}
			step = func() error {
				w.arena.Reset()
				return v.Unmarshal(octets, in...)
			}
		case Encode:
			step = func() (err error) {
				w.buffer, err = v.Append(w.buffer[:0])
				return err
			}
		case EncodeNew:
			step = func() (err error) {
				w.buffer, err = v.Append(nil)
				return err
			}
		default:
			return nil, fmt.Errorf("there is no operation %q", r.op)
		}
		w.values = append(w.values, v)
		w.steps = append(w.steps, step)
	}
	return w, nil
}

func (w *worker) run(passes int) error {
	for range passes {
		for _, step := range w.steps {
			if err := step(); err != nil {
				return err
			}
		}
	}
	return nil
}

// warmUp returns how many passes make a batch, and what one allocates.
func (w *worker) warmUp() (batch int, allocations, bytes uint64, err error) {
	if err := w.run(2); err != nil { // an arena and a buffer grow to the work
		return 0, 0, 0, err
	}
	for batch = 1; ; batch *= 2 {
		start := time.Now()
		if err := w.run(batch); err != nil {
			return 0, 0, 0, err
		}
		if time.Since(start) >= batchLength {
			break
		}
	}
	// The runtime allocates now and then too, which the division leaves out.
	passes := uint64(max(batch, 8))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err = w.run(int(passes))
	runtime.ReadMemStats(&after)
	allocations = (after.Mallocs - before.Mallocs) / passes
	if allocations > 0 {
		bytes = (after.TotalAlloc - before.TotalAlloc) / passes
	}
	return batch, allocations, bytes, err
}

// results does each step once more, and returns in hex the octets that it leads to.
func (w *worker) results() (string, error) {
	var all []string
	for i, step := range w.steps {
		err := step()
		if err == nil && (w.op == Decode || w.op == Arena) {
			w.buffer, err = w.values[i].Append(w.buffer[:0])
		}
		if err != nil {
			return "", err
		}
		all = append(all, hex.EncodeToString(w.buffer))
	}
	return strings.Join(all, ","), nil
}

// answer takes a sample, with a goroutine for each of GOMAXPROCS, so that the
// collector never has a core to itself.
func (r request) answer(codec Codec) (string, error) {
	w, err := r.newWorker(codec)
	if err != nil {
		return "", err
	}
	batch, allocations, bytes, err := w.warmUp()
	if err != nil {
		return "", err
	}
	s := sampler{batch: batch, collects: allocations > 0}
	stopOthers := s.startOthers(r, codec)
	passes, took, err := s.take(w, r.length)
	othersErr := stopOthers()
	if err := errors.Join(err, othersErr); err != nil {
		return "", err
	}
	results, err := w.results()
	if s.collects {
		runtime.GC() // it ends the sweeping too, which would otherwise go on in the next codec's time
	}
	return fmt.Sprintf("%d %d %s %d %d", passes, took, results, allocations, bytes), err
}

// A sampler counts the passes of all workers.
type sampler struct {
	batch    int
	collects bool // the work allocates, so the collector will run
	passes   atomic.Int64
}

func (s *sampler) runBatch(w *worker) error {
	err := w.run(s.batch)
	s.passes.Add(int64(s.batch))
	return err
}

// startOthers starts all workers but the first, and returns a function that stops them.
func (s *sampler) startOthers(r request, codec Codec) (stop func() error) {
	var ready, running sync.WaitGroup
	var stopped atomic.Bool
	errs := make([]error, runtime.GOMAXPROCS(0)-1)
	for i := range errs {
		ready.Add(1)
		running.Go(func() {
			w, err := r.newWorker(codec)
			ready.Done()
			for err == nil && !stopped.Load() {
				err = s.runBatch(w)
			}
			errs[i] = err
		})
	}
	ready.Wait()
	return func() error {
		stopped.Store(true)
		running.Wait()
		return errors.Join(errs...)
	}
}

// take works for at least length. If the work allocates, the sample starts at
// the end of one collection and ends at the end of another: a median of
// samples cut by the clock would leave out the collector, or count it twice.
func (s *sampler) take(w *worker, length time.Duration) (passes int64, took time.Duration, err error) {
	cycles := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}}
	collections := func() uint64 {
		metrics.Read(cycles)
		return cycles[0].Value.Uint64()
	}
	workUntil := func(end time.Time) error {
		seen := collections()
		for {
			if err := s.runBatch(w); err != nil {
				return err
			}
			before := seen
			seen = collections()
			mayStop := seen != before || !s.collects
			late := time.Since(end)
			if late >= 0 && mayStop || late > longestWait {
				return nil
			}
		}
	}
	if err := workUntil(time.Now()); err != nil {
		return 0, 0, err
	}
	start := time.Now()
	before := s.passes.Load()
	err = workUntil(start.Add(length))
	return s.passes.Load() - before, time.Since(start), err
}
