package soak

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/busyhour/busyhour/internal/lab/profile"
	"github.com/busyhour/busyhour/internal/measure"
)

// A model is a service and its load of 1,000 requests a second, in a test's own time.
type model struct {
	length, dies, restarts         time.Duration
	bytes, goroutines, descriptors float64       // kept on each request
	ttl                            time.Duration // for which the bytes are kept, if not for ever
	garbage                        float64       // bytes on each request
	markTime                       time.Duration // that a collection takes for each byte that is kept

	began time.Time
}

func (m *model) opsAt(t time.Duration) float64 {
	if m.dies > 0 {
		t = min(t, m.dies)
	}
	return float64(min(max(t, 0), m.length).Milliseconds())
}

func (m *model) ops() float64 { return m.opsAt(time.Since(m.began)) }
func (m *model) dead() bool   { return m.dies > 0 && time.Since(m.began) >= m.dies }

func (m *model) RoundTrip(r *http.Request) (*http.Response, error) {
	if m.dead() {
		return nil, errors.New("connection refused")
	}
	kept := m.ops()
	if r.URL.Query().Has("gc") {
		time.Sleep(time.Duration(kept*m.bytes) * m.markTime)
	}
	// What is allocated while a collection runs outlives it.
	floating := (m.ops() - kept) * (m.garbage + m.bytes)
	allocated := 1e9 + m.ops()*(m.garbage+m.bytes)
	if m.ttl > 0 {
		kept -= m.opsAt(time.Since(m.began) - m.ttl)
	}
	if m.restarts > 0 && time.Since(m.began) >= m.restarts {
		allocated = 0
	}
	w := httptest.NewRecorder()
	if strings.HasSuffix(r.URL.Path, "heap") {
		fmt.Fprintf(w, "# TotalAlloc = %.0f\n# HeapAlloc = %.0f\n", allocated, 1e6+m.bytes*kept+floating)
	} else {
		fmt.Fprintf(w, "goroutine profile: total %.0f\n", 10+m.goroutines*m.ops())
	}
	return w.Result(), nil
}

func (m *model) process(context.Context) (Usage, error) {
	if m.dead() {
		return Usage{}, ErrEnded
	}
	return Usage{measure.Usage{RSS: int64(20e6 + 2*m.bytes*m.ops())}, int(9 + m.descriptors*m.ops())}, nil
}

func (m *model) soak() Soak {
	m.began = time.Now()
	load := func(ctx context.Context, watchers ...measure.Watcher) (measure.Record, error) {
		loading, cancel := context.WithTimeout(ctx, m.length)
		defer cancel()
		record := func() measure.Record { return measure.Record{Metrics: measure.Metrics{measure.Ops: m.ops()}} }
		watchers[0](loading, measure.Live{Began: m.began, Ops: func() int64 { return int64(m.ops()) }, Snapshot: record})
		return record(), nil
	}
	return Soak{Load: load, Length: m.length, Process: m.process, Pprof: &profile.Endpoint{URL: &url.URL{Scheme: "http", Host: "model", Path: "/"}, Transport: m}}
}

func TestSoak(t *testing.T) {
	const half = 30 * time.Second
	noPprof, noProcess := func(s *Soak) { s.Pprof = nil }, func(s *Soak) { s.Process = nil }
	for name, c := range map[string]struct {
		model   model
		change  func(*Soak)
		verdict measure.Verdict
		metric  string
		value   float64
	}{
		"healthy": {model{length: half}, nil, measure.NoLeak, Idle, 5},
		"bytes":   {model{length: half, bytes: 64}, nil, measure.Leak, LeakPerOp, 64},
		// Collections grow to a seventh of a second, and the heap as read grows by 74 a request.
		"beside garbage":    {model{length: half, bytes: 64, garbage: 2000, markTime: 75}, nil, measure.Leak, LeakPerOp, 64},
		"goroutines":        {model{length: half, goroutines: 0.01}, nil, measure.Leak, "leak_goroutines_per_op", 0.01},
		"descriptors":       {model{length: half, descriptors: 0.01}, noPprof, measure.Leak, "leak_descriptors_per_op", 0.01},
		"resident":          {model{length: 20 * half, bytes: 64}, noPprof, measure.Leak, LeakPerOp, 128},
		"waits for expiry":  {model{length: half, bytes: 500, ttl: 28 * time.Second}, nil, measure.NoLeak, Idle, 25},
		"brief":             {model{length: 2 * time.Second, bytes: 64}, nil, measure.TooShort, Idle, 2},
		"process ends":      {model{length: time.Hour, dies: 20 * time.Minute}, nil, measure.TooShort, DiedAfter, 1200},
		"stops answering":   {model{length: time.Hour, dies: 20 * time.Minute, bytes: 64}, noProcess, measure.Leak, DiedAfter, 1200},
		"dies when idle":    {model{length: half, dies: 34 * time.Second}, noProcess, measure.TooShort, DiedAfter, 34},
		"is started afresh": {model{length: half, restarts: 20 * time.Second}, noProcess, measure.TooShort, DiedAfter, 20},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := c.model.soak()
			if c.change != nil {
				c.change(&s)
			}
			rec, err := s.Run(t.Context())
			if err != nil {
				t.Fatal(name, err)
			}
			if got := rec.Metrics[c.metric]; rec.Soak.Verdict != c.verdict || math.Abs(got/c.value-1) > 0.03 || (rec.Status == measure.Failed) != (c.metric == DiedAfter) {
				t.Errorf("%s: %s is %g; %s %+v", name, c.metric, got, rec.Reason, rec.Soak)
			}
		})
	}
}

func TestLongSoakIsSavedOftenAndStaysSmall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, last := (&model{length: 72 * time.Hour, bytes: 1}).soak(), time.Now()
		s.Draft = func(measure.Record) {
			if time.Since(last) > 62*time.Second {
				t.Errorf("no draft for %v", time.Since(last))
			}
			last = time.Now()
		}
		ctx, interrupt := context.WithTimeout(t.Context(), 3*time.Hour)
		defer interrupt()
		rec, err := s.Run(ctx)
		line, _ := json.Marshal(rec)
		if err != nil || rec.Soak.Verdict != measure.Leak || len(line) > 25_000 {
			t.Errorf("%v, %+v, in %d bytes", err, rec.Soak, len(line))
		}
	})
}
