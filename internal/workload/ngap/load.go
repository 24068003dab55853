package ngap

import (
	"context"
	"errors"
	"net/netip"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
)

// A Load is a set of gNBs and UEs, and what they are to do. It implements [load.Load]. One operation
// is one UE's flow.
type Load struct {
	// Without a duration, each subscriber runs one flow. With a duration, a subscriber
	// whose flow has ended may run another.
	load.Settings

	Addr      string
	Transport link.Transport

	Network     network.Network
	Subscribers network.Subscribers
	Scenario    Scenario
	Concealment Concealment
	Ciphering   []nas.Ciphering // the algorithms that the UEs offer

	GNBs     int
	FirstGNB uint32     // the id of the first gNB
	N3       netip.Addr // the address for user traffic; by default, that of the gNB's association

	InFlight int           // a flow starts only while fewer UEs are in a procedure; 0 for the default
	Timeout  time.Duration // replaces every NAS timer; 0 keeps the standard's
	Retries  int           // how often an unanswered request is repeated

	Pcap string // if set, a file to write the messages to

	// Progress, if set, is called a few times a second.
	Progress func(Progress)
}

// Progress says how far a load has come.
type Progress struct {
	Done, Of   int // in flows, or in seconds if the load has a duration
	Registered int
	IsLeaving  bool // the load is over, and its UEs are being deregistered
}

// bench is the name of the load's records.
const bench = "ngap"

// DefaultInFlight is how many UEs may be in a procedure at once, in a load that has no rate. If they
// all began together, the last would wait in the core's queue until their timers expired.
const DefaultInFlight = 100

// Outline describes the load's size and length, for the lab.
func (l Load) Outline() load.Outline {
	var maxHoldTime time.Duration
	var weights, weightedHoldTime float64
	for _, f := range l.Scenario.Flows {
		maxHoldTime = max(maxHoldTime, f.maxHoldTime())
		weights += f.weight
		weightedHoldTime += f.weight * float64(f.meanHoldTime())
	}

	duration := l.Warmup + l.Duration
	if l.Duration == 0 {
		duration += l.Ramp + load.TimeFor(float64(l.Subscribers.Len()), l.Rate) + maxHoldTime
	}

	o := load.Outline{
		Settings: l.Settings, Bench: bench, Host: hostOf(l.Addr), ExpectedDuration: duration,
		Size: l.Subscribers.Len(), SizeFlag: "ues", MaxInFlight: l.Subscribers.Len(), Threads: 1,
		Pause: time.Duration(weightedHoldTime / weights),
	}
	if l.InFlight > 0 && l.InFlight < o.MaxInFlight {
		o.MaxInFlight, o.InFlightFlag = l.InFlight, "in-flight"
	}
	return o
}

// hostOf returns the first host of an address, which for SCTP may have several.
func hostOf(addr string) string {
	hosts := addr[:max(0, strings.LastIndexByte(addr, ':'))]
	first, _, _ := strings.Cut(hosts, "/")
	return strings.Trim(first, "[]")
}

// Steps returns the procedures that --require may name.
func (l Load) Steps() []load.Step {
	var steps []load.Step
	for p := setup; p < hold; p++ {
		if p == setup || l.Scenario.has(p) {
			steps = append(steps, load.Step{Name: p.String(), Prefix: load.StepPrefix(p.String()), Repeated: p != setup})
		}
	}
	return steps
}

// RunPart runs one shard's share of the subscribers and of the rate. Each shard has its own range of gNB ids.
func (l Load) RunPart(ctx context.Context, shard measure.Shard, settings load.Settings) (measure.Record, error) {
	l.Settings = settings
	all := l.Subscribers.Len()
	l.Subscribers = l.Subscribers.Part(shard.Of(all))
	l.Rate = shard.Rate(l.Rate, all)
	l.FirstGNB += uint32(max(0, shard.I-1) * l.GNBs)

	r := newRun(l)
	if err := r.sucis.prepare(ctx, l.expectedFlows()); err != nil {
		return measure.Record{}, err
	}
	if err := l.Begin(ctx); err != nil {
		return measure.Record{}, err
	}
	if l.Pcap != "" {
		var err error
		r.capture, err = link.NewCapture(l.Pcap)
		if err != nil {
			return measure.Record{}, err
		}
	}

	rec, err := r.run(ctx)
	return rec, errors.Join(err, r.capture.Close())
}

// expectedFlows estimates how many flows the load will start. Without a rate, it assumes one per subscriber.
func (l Load) expectedFlows() int64 {
	if l.Rate == 0 {
		return int64(l.Subscribers.Len())
	}
	flows := l.Schedule().TurnsBefore(l.Warmup + l.Duration)
	if l.Duration == 0 {
		flows += int64(l.Subscribers.Len())
	}
	return flows
}
