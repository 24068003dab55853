package rrc

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A Storm is a load of UEs, each of which attaches once and detaches.
type Storm struct {
	Addr       string
	UEs, Conns int
	FirstUE    uint32
	Rate       float64 // UEs a second; 0 starts all at once
	Retries    int     // after a rejection
	Warmup     time.Duration
	Timeout    time.Duration // for each reply
	ServerPID  int           // if not 0, the eNodeB's process, to measure too
	Pcap       string        // if set, a file to write the messages to
}

// Run runs the storm. If a UE failed, or ctx ended first, the record says so.
func (s Storm) Run(ctx context.Context) (measure.Record, error) {
	var routers sync.WaitGroup
	defer routers.Wait()
	connected, hangUp := context.WithCancel(ctx)
	defer hangUp()

	links := make([]*link, min(s.Conns, s.UEs))
	for i := range links {
		conn, err := (&net.Dialer{Timeout: s.Timeout}).DialContext(connected, "tcp", s.Addr)
		if err != nil {
			return measure.Record{}, fmt.Errorf("%w; start an eNodeB there with 'busyhour rrc enb --listen HOST:PORT'", err)
		}
		context.AfterFunc(connected, func() { conn.Close() })
		links[i] = newLink(conn, s.Timeout)
		routers.Go(func() { links[i].route(func(frame) {}) })
	}
	var pcap *capture
	if s.Pcap != "" {
		var err error
		if pcap, err = newCapture(s.Pcap); err != nil {
			return measure.Record{}, err
		}
	}

	for end := time.Now().Add(s.Warmup); time.Now().Before(end); {
		rehearsal := s
		if s.Rate > 0 {
			rehearsal.UEs = int(min(float64(s.UEs), 1+s.Rate*time.Until(end).Seconds()))
		}
		if rec := rehearsal.wave(ctx, links, nil); rec.Status == measure.Failed {
			rec.Reason = "while warming up, " + rec.Reason
			return rec, pcap.close()
		}
	}
	rec := s.wave(ctx, links, pcap)
	return rec, pcap.close()
}

// wave attaches every UE once.
func (s Storm) wave(ctx context.Context, links []*link, pcap *capture) measure.Record {
	results := tally{latency: measure.NewHistogram()}
	var running sync.WaitGroup
	newUE := func(i int) *ue {
		id := s.FirstUE + uint32(i)
		return &ue{phone: newPhone(id), id: id, link: links[i%len(links)], pcap: pcap, retries: s.Retries}
	}

	var meter measure.Meter
	if s.Rate > 0 {
		meter = measure.Start(s.ServerPID)
		for i, due := range measure.Schedule(ctx, s.UEs, s.Rate) {
			running.Go(func() { results.attach(ctx, newUE(i), due) })
		}
	} else {
		// Every UE exists before any starts, or the first would be done before the last began.
		var ready, gate sync.WaitGroup
		ready.Add(s.UEs)
		gate.Add(1)
		for i := range s.UEs {
			running.Go(func() {
				growStack()
				u := newUE(i)
				ready.Done()
				gate.Wait()
				results.attach(ctx, u, time.Now())
			})
		}
		ready.Wait()
		meter = measure.Start(s.ServerPID)
		gate.Done()
	}
	running.Wait()
	return s.record(meter.Stop(int(results.latency.Count())), &results, ctx.Err() != nil)
}

// A tally gathers how the UEs of a wave fared.
type tally struct {
	mu                           sync.Mutex
	latency                      *measure.Histogram
	rejections, gaveUp, failures int
	firstFailure                 error
}

func (t *tally) attach(ctx context.Context, u *ue, began time.Time) {
	err := u.run(ctx)
	latency := time.Since(began)

	t.mu.Lock()
	defer t.mu.Unlock()
	t.rejections += u.rejections
	switch {
	case err == nil:
		t.latency.Add(int64(latency))
	case ctx.Err() != nil:
	case errors.As(err, new(rejected)):
		t.gaveUp++
	default:
		if t.failures++; t.failures == 1 {
			t.firstFailure = fmt.Errorf("UE %d: %w", u.id, err)
		}
	}
}

func (s Storm) record(rec measure.Record, t *tally, interrupted bool) measure.Record {
	rec.Bench, rec.Impl, rec.View.Op = "attach", "go", "attach"
	rec.Params = measure.Params{}.With("ues", s.UEs).With("conns", min(s.Conns, s.UEs))
	if s.Rate > 0 {
		rec.Params = rec.Params.With("rate", s.Rate)
	}
	rec.Metrics[measure.Errors], rec.Metrics["rejected"] = float64(t.failures), float64(t.rejections)
	rec.Histograms = map[string]*measure.Histogram{"latency_ns": t.latency}
	switch {
	case t.failures > 0:
		rec.Fail("%d of %d UEs failed; the first was %v", t.failures, s.UEs, t.firstFailure)
	case interrupted:
		rec.Fail("interrupted after %d of %d UEs", t.latency.Count(), s.UEs)
	case t.gaveUp == s.UEs:
		rec.Fail("the cell rejected every UE; raise its --max-ues, or give --retries")
	case t.gaveUp > 0:
		rec.Warnings = append(rec.Warnings, "The cell was full, and the UEs that it rejected are left out of the figures. "+
			"Raise its --max-ues, or give --retries.")
	}
	return rec
}
