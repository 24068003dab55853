package rrc

import (
	"context"
	"fmt"
	"math"
	"net"
	"runtime"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// A Storm is a load of UEs, each of which attaches once and detaches.
type Storm struct {
	// With no rate and no ramp, all UEs start at once. A duration needs a rate, and replaces UEs.
	load.Settings

	Addr       string
	UEs, Conns int
	FirstUE    uint32        // the id of the first UE; the others follow
	Retries    int           // how often a UE tries again after a rejection
	Timeout    time.Duration // for each reply
	Pcap       string        // if set, a file to write the messages to

	timesReplies bool // the deadline is for each reply
}

// bench is the name of a storm's records.
const bench = "attach"

// Outline describes the storm.
func (s Storm) Outline() load.Outline {
	host, _, _ := net.SplitHostPort(s.Addr) // Run reports a bad address
	ues := s.ueCount()
	return load.Outline{
		Settings:         s.Settings,
		Bench:            bench,
		Host:             host,
		Size:             ues,
		SizeFlag:         "ues",
		CountFlag:        "ues",
		Threads:          runtime.GOMAXPROCS(0),
		ExpectedDuration: s.Warmup + s.Ramp + load.TimeFor(float64(ues), s.Rate),
	}
}

// ueCount returns how many UEs start while the storm is measured.
func (s Storm) ueCount() int {
	if s.Duration == 0 {
		return s.UEs
	}
	schedule := s.Schedule()
	schedule.Passed = s.Warmup
	idsLeft := math.MaxUint32 - int64(s.FirstUE) + 1
	return int(max(1, min(schedule.TurnsBefore(s.Duration), idsLeft, math.MaxInt)))
}

// RunPart runs a shard's share of the storm, with other settings.
func (s Storm) RunPart(ctx context.Context, shard measure.Shard, settings load.Settings) (measure.Record, error) {
	s.Settings = settings
	all := s.ueCount()
	before, ues := shard.Of(all)
	s.FirstUE += uint32(before)
	s.UEs = ues
	s.Rate = shard.Rate(s.Rate, all)
	return s.run(ctx)
}

// Run runs the storm. If a UE failed, or ctx ended first, the record says so.
func (s Storm) Run(ctx context.Context) (measure.Record, error) {
	return s.RunPart(ctx, measure.Shard{}, s.Settings)
}

func (s Storm) run(ctx context.Context) (measure.Record, error) {
	if err := s.Begin(ctx); err != nil {
		return measure.Record{}, err
	}
	links, disconnect, err := s.connect(ctx, min(s.Conns, s.UEs))
	if err != nil {
		return measure.Record{}, err
	}
	defer disconnect()
	var pcap *capture
	if s.Pcap != "" {
		pcap, err = newCapture(s.Pcap)
		if err != nil {
			return measure.Record{}, err
		}
	}

	if rec, failed := s.warmUp(ctx, links); failed {
		rec.Reason = "while warming up, " + rec.Reason
		return rec, pcap.close()
	}
	schedule := s.Schedule()
	schedule.Passed = s.Warmup
	rec := s.wave(ctx, schedule, links, pcap)
	return rec, pcap.close()
}

// connect opens links to the eNodeB. They close when ctx ends, or on disconnect.
func (s Storm) connect(ctx context.Context, count int) (links []*link, disconnect func(), err error) {
	var routers sync.WaitGroup
	connected, cancel := context.WithCancel(ctx)
	disconnect = func() {
		cancel()
		routers.Wait()
	}
	for range count {
		conn, err := (&net.Dialer{Timeout: s.Timeout}).DialContext(connected, "tcp", s.Addr)
		if err != nil {
			disconnect()
			return nil, nil, fmt.Errorf("%w; start an eNodeB there with 'busyhour rrc enb --listen HOST:PORT'", err)
		}
		context.AfterFunc(connected, func() { conn.Close() })
		l := newLink(conn, s.Timeout)
		routers.Go(func() { l.route(func(frame) {}) })
		links = append(links, l)
	}
	return links, disconnect, nil
}

// warmUp repeats the storm until the warm-up is over. If a wave fails, it returns that one's record.
func (s Storm) warmUp(ctx context.Context, links []*link) (_ measure.Record, failed bool) {
	// No bound on errors allows a failure here. The eNodeB may still hold the failed UE, and its id is about to be
	// reused.
	warm := s
	warm.Require = nil
	warm.Duration = 0

	schedule := s.Schedule()
	began := time.Now()
	for schedule.Passed < s.Warmup {
		if s.Rate > 0 {
			warm.UEs = int(min(int64(s.UEs), 1+schedule.TurnsBefore(s.Warmup-schedule.Passed)))
		}
		rec := warm.wave(ctx, schedule, links, nil)
		if rec.Status == measure.Failed {
			return rec, true
		}
		schedule.Passed = time.Since(began)
	}
	return measure.Record{}, false
}

// wave attaches every UE once, and returns the record. The warm-up has as many waves as fit, and the measured
// storm is one wave.
func (s Storm) wave(ctx context.Context, schedule load.Schedule, links []*link, pcap *capture) measure.Record {
	results := tally{Tally: s.NewTally()}
	if s.timesReplies {
		results.replies = newReplyTally(s.Deadline)
	}
	meter := s.NewMeter(0)
	var running sync.WaitGroup
	newUE := func(i int) *ue {
		id := s.FirstUE + uint32(i)
		return &ue{phone: newPhone(id), id: id, link: links[i%len(links)], pcap: pcap, retries: s.Retries}
	}

	if s.Rate > 0 || schedule.Ramp > schedule.Passed {
		results.began = meter.Start()
		for i, due := range schedule.Starts(ctx, results.began, s.UEs) {
			running.Go(func() { results.attach(ctx, newUE(i), due) })
		}
	} else {
		// Start all goroutines behind a gate. Otherwise the first UE would be done before the last began.
		var ready, gate sync.WaitGroup
		ready.Add(s.UEs)
		gate.Add(1)
		for i := range s.UEs {
			running.Go(func() {
				growStack()
				u := newUE(i)
				ready.Done()
				gate.Wait()
				results.attach(ctx, u, time.Since(results.began))
			})
		}
		ready.Wait()
		results.began = meter.Start()
		gate.Done()
	}
	running.Wait()
	measure.Sleep(ctx, s.Duration-time.Since(results.began)) // ending early would overstate the rate
	meter.Stop()

	rec := s.record(meter.Record(), &results, ctx.Err() != nil)
	// Where each reply has a deadline, falling behind shows as misses.
	if s.Rate > 0 && !s.timesReplies && ctx.Err() == nil {
		s.warnIfBehind(&rec, schedule)
	}
	load.WarnIfSaturated(&rec, runtime.GOMAXPROCS(0))
	return rec
}

// warnIfBehind adds a warning if the eNodeB did not keep up with the rate. Other loads show that as unsent work,
// but a storm has none: a UE needs no free client to start.
func (s Storm) warnIfBehind(rec *measure.Record, schedule load.Schedule) {
	const minFraction, minOverrun = 0.9, 100 * time.Millisecond
	length := schedule.Due(int64(s.UEs))
	took := time.Duration(rec.Metrics[measure.Seconds] * float64(time.Second))
	if took > length+minOverrun && load.FractionKept(rec, int64(s.UEs), length) < minFraction {
		rec.Warnings = append(rec.Warnings, fmt.Sprintf("The rate was not kept: the UEs that were due in %v took %v. "+
			"They all started, so bound the latency or the rate, and not only the errors.",
			length.Round(time.Millisecond), took.Round(time.Millisecond)))
	}
}
