package profile

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strconv"
)

// Check returns an error if the endpoint is not Go's pprof. Many services answer any path with 200, so it looks at
// the answer's content.
func (e *Endpoint) Check(ctx context.Context) error {
	_, err := e.heap(ctx, "debug=1", nil)
	return err
}

// A Heap holds the runtime's exact counts of bytes. A profile has only samples.
type Heap struct {
	Live      float64
	Allocated float64 // since the process began, so it falls only after a restart
}

// Heap forces a collection, and reads what is left. That includes all that the service allocated during the
// collection, even garbage. So that the caller can allow for this, answered is called when the answer begins,
// which is just after the service has counted. It may be nil.
func (e *Endpoint) Heap(ctx context.Context, answered func()) (Heap, error) {
	return e.heap(ctx, "gc=1&debug=1", answered)
}

func (e *Endpoint) heap(ctx context.Context, query string, answered func()) (Heap, error) {
	stats, err := e.memStats(ctx, query, answered, "HeapAlloc", "TotalAlloc")
	if err != nil {
		return Heap{}, err
	}
	return Heap{Live: stats[0], Allocated: stats[1]}, nil
}

// Held returns the bytes that the Go runtime has from the system and has not given back. It forces no collection,
// so it can be called while a load is being timed.
func (e *Endpoint) Held(ctx context.Context) (float64, error) {
	stats, err := e.memStats(ctx, "debug=1", nil, "Sys", "HeapReleased")
	if err != nil {
		return 0, err
	}
	return stats[0] - stats[1], nil
}

// memStats returns the named fields of runtime.MemStats, which the text form of the heap profile lists at its end.
func (e *Endpoint) memStats(ctx context.Context, query string, answered func(), names ...string) ([]float64, error) {
	var text bytes.Buffer
	if err := e.copy(ctx, &notifyingWriter{&text, answered}, "heap", query); err != nil {
		return nil, err
	}

	var stats []float64
	for _, name := range names {
		n, ok := numberAfter(text.Bytes(), "# "+name+" = ")
		if !ok {
			return nil, fmt.Errorf("%s/heap is not Go's heap profile", e)
		}
		stats = append(stats, n)
	}
	return stats, nil
}

// A notifyingWriter calls first, if that is set, before its first write.
type notifyingWriter struct {
	to    io.Writer
	first func()
}

func (w *notifyingWriter) Write(b []byte) (int, error) {
	if w.first != nil {
		w.first()
		w.first = nil
	}
	return w.to.Write(b)
}

// Goroutines counts the service's goroutines.
func (e *Endpoint) Goroutines(ctx context.Context) (float64, error) {
	var text bytes.Buffer
	if err := e.copy(ctx, &text, "goroutine", "debug=1"); err != nil {
		return 0, err
	}
	if n, ok := numberAfter(text.Bytes(), "goroutine profile: total "); ok {
		return n, nil
	}
	return 0, fmt.Errorf("%s/goroutine is not Go's goroutine profile", e)
}

// numberAfter reads the number on the first line that starts with prefix.
func numberAfter(text []byte, prefix string) (float64, bool) {
	for line := range bytes.Lines(text) {
		if number, ok := bytes.CutPrefix(line, []byte(prefix)); ok {
			n, err := strconv.ParseUint(string(bytes.TrimSpace(number)), 10, 64)
			return float64(n), err == nil
		}
	}
	return 0, false
}
