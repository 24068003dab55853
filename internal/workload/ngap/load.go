// Package ngap puts a 5G core's control plane under load. It plays gNBs, which speak NGAP to
// the AMF, and their UEs, which speak NAS through them. Package amf is a core to try it on.
//
// A [Load] says who the subscribers are, and which [Flow] of procedures each runs. The rest is one event loop:
//
//   - run.go starts flows as they fall due, expires timers, and ends the load.
//   - gnb.go keeps each gNB's association up, and gnb_messages.go answers the AMF's NGAP.
//   - ue.go is a UE's state. ue_flow.go takes it through its flow, and ue_procedure.go through one procedure.
//   - ue_connection.go keeps track of where it can be found. ue_requests.go sends what begins a procedure,
//     and ue_mobility.go, ue_security.go and ue_session.go answer the core's NAS.
//   - failure.go words what went wrong, and record.go gives the figures.
//
// A UE is a few hundred octets of state and no goroutine, so that a process can hold millions. One lock
// guards them all. Each association has a goroutine that reads a batch of messages and handles it under
// that lock, and another that writes. So system calls, which cost most, run outside the lock.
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

// A Load is gNBs and their UEs. An operation is one UE's flow.
type Load struct {
	// Without a duration, each subscriber runs a flow once. With one, a subscriber whose flow has ended runs another.
	load.Settings

	Addr      string
	Transport link.Transport

	Network     network.Network
	Subscribers network.Subscribers
	Scenario    Scenario
	Concealment Concealment
	Ciphering   []nas.Ciphering // that the UEs offer

	GNBs     int
	FirstGNB uint32     // its id
	N3       netip.Addr // that the gNBs give for user traffic; by default that of their association

	InFlight int           // UEs that may be in a procedure when another starts, or 0 for the default
	Timeout  time.Duration // in place of each NAS timer, or 0 for those of the standard
	Retries  int           // of a request whose timer has expired

	Pcap string // if set, a file to write the messages to

	// Progress, if set, is called a few times a second.
	Progress func(Progress)
}

// Progress is how far a load has come.
type Progress struct {
	Done, Of   int // flows, or with a duration seconds
	Registered int
	IsLeaving  bool // the load is over, and its UEs are being deregistered
}

// bench is the name of the load's records.
const bench = "ngap"

// DefaultInFlight is how many UEs are in a procedure at once in a load that has no rate. If all began
// together, the last would wait in the core's queue until their timers expired.
const DefaultInFlight = 100

// Outline describes the load.
func (l Load) Outline() load.Outline {
	var holding time.Duration
	var weights, weightedHolding float64
	for _, f := range l.Scenario.Flows {
		holding = max(holding, f.longestHolding())
		weights += f.weight
		weightedHolding += f.weight * float64(f.meanHolding())
	}
	lasts := l.Warmup + l.Duration
	if l.Duration == 0 {
		lasts += l.Ramp + load.TimeFor(float64(l.Subscribers.Len()), l.Rate) + holding
	}
	o := load.Outline{
		Settings: l.Settings, Bench: bench, Host: hostOf(l.Addr), ExpectedDuration: lasts,
		Size: l.Subscribers.Len(), SizeFlag: "ues", MaxInFlight: l.Subscribers.Len(), Threads: 1,
		Pause: time.Duration(weightedHolding / weights),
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

// Steps returns the procedures that a requirement may be about.
func (l Load) Steps() []load.Step {
	var steps []load.Step
	for p := setup; p < hold; p++ {
		if p == setup || l.Scenario.has(p) {
			steps = append(steps, load.Step{Name: p.String(), Prefix: load.StepPrefix(p.String()), Repeated: p != setup})
		}
	}
	return steps
}

// RunPart runs a shard's share of the subscribers and of the rate. Each shard has gNBs of its own.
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

// expectedFlows returns how many flows the load will start, as far as that is known.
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
