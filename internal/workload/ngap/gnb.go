package ngap

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

// A gnb is a base station with one cell, and one association with the AMF.
type gnb struct {
	run      *run
	id       uint32
	location pdu.Location

	link       *link.Link // or nil
	isUp       bool       // NG Setup has succeeded on it
	refusal    error      // why NG Setup has failed on it
	setupBegan time.Duration
	hasQueued  bool
	n3         pdu.Address

	byRANID map[pdu.RANID]*ue
	byAMFID map[pdu.AMFID]*ue
}

// A gNB's id has 32 bits here, which leaves 4 of a cell's identity.
const gnbIDBits, cellIDBits = 32, 36

func (r *run) newGNB(id uint32) *gnb {
	cell := pdu.NRCell{PLMN: r.Network.PLMN.RAN(), Id: uint64(id) << (cellIDBits - gnbIDBits)}
	return &gnb{
		run: r, id: id, location: pdu.Location{Alt: &pdu.Location_NR{Cell: cell, TAI: r.Network.TAI()}},
		byRANID: map[pdu.RANID]*ue{}, byAMFID: map[pdu.AMFID]*ue{},
	}
}

// startGNBs returns when all the gNBs are up, or one has failed. Either way they run until stop is called.
func (r *run) startGNBs(ctx context.Context) (stop func(), err error) {
	// They outlast an interruption, to deregister their UEs.
	lifetime, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	stop = func() {
		r.handle(func() { r.phase = finished })
		cancel()
		running.Wait()
	}

	const mostAtOnce = 32 // a listener's backlog may be short
	outcomes := make(chan error, len(r.gnbs))
	for i := range len(r.gnbs) + mostAtOnce {
		if i < len(r.gnbs) {
			running.Go(func() { r.gnbs[i].keepUp(lifetime, outcomes) })
		}
		if i < mostAtOnce {
			continue
		}
		select {
		case err = <-outcomes:
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			break
		}
	}
	return stop, err
}

// keepUp sets up the association, says how that went, and then serves it. If it is lost, it sets it up again.
func (g *gnb) keepUp(ctx context.Context, first chan<- error) {
	const retryEvery = 200 * time.Millisecond
	var once sync.Once
	var hasBeenUp bool
	for ctx.Err() == nil {
		err := g.associate(ctx, func() {
			hasBeenUp = true
			once.Do(func() { first <- nil })
		})
		if !hasBeenUp {
			first <- err
			return
		}
		measure.Sleep(ctx, retryEvery)
	}
}

// associate runs one association from its start to its end.
func (g *gnb) associate(ctx context.Context, onUp func()) error {
	r := g.run
	setup, cancel := context.WithTimeout(ctx, r.timer(setupTimeout))
	defer cancel()
	l, err := r.Transport.Dial(setup, r.Addr, r.capture)
	if err != nil {
		return fmt.Errorf("cannot reach the AMF: %w", err)
	}
	defer l.Close()
	defer context.AfterFunc(ctx, l.Hangup)()
	stopTimeout := context.AfterFunc(setup, l.Hangup)
	defer stopTimeout()

	// Only this goroutine changes isUp and refusal, so it may read them without the lock.
	r.handle(func() { g.requestSetup(l) })
	for err == nil && !g.isUp && g.refusal == nil {
		err = g.receive()
	}
	if g.isUp {
		stopTimeout()
		onUp()
	}
	for err == nil && g.isUp {
		err = g.receive()
	}
	r.handle(func() { g.onLinkLost(err) })
	if setup.Err() != nil {
		return cmp.Or(g.refusal, error(failure{cause: "no answer", detail: "to NG Setup", hint: "check that this is an AMF's address, and --transport"}))
	}
	return cmp.Or(g.refusal, error(failure{cause: associationLost.cause, detail: "during NG Setup: " + whyLost(err), hint: "see the core's log"}))
}

func whyLost(err error) string {
	if err == nil || errors.Is(err, io.EOF) {
		return "the AMF closed it"
	}
	return err.Error()
}

// receive handles a batch of messages.
func (g *gnb) receive() error {
	r := g.run
	messages, err := g.link.Receive()
	if err != nil {
		return err
	}
	r.handle(func() {
		for _, message := range messages {
			if r.phase != finished {
				r.tick()
				g.onMessage(message)
			}
		}
	})
	return nil
}

func (g *gnb) requestSetup(l *link.Link) {
	r := g.run
	g.link, g.refusal, g.setupBegan = l, nil, r.now
	n3 := cmp.Or(r.N3, link.IPOf(l.LocalAddr()))
	g.n3 = pdu.Address{Bytes: n3.AsSlice(), Len: n3.BitLen()}
	r.tally.steps[setup].requests++

	id := pdu.GNB_Id_Bits{Bytes: binary.BigEndian.AppendUint32(nil, g.id), Len: gnbIDBits}
	g.send(link.NodeStream, &pdu.PDU_Request{Value: &pdu.SetupRequest{
		Node:          &pdu.Node{Alt: &pdu.Node_GNB{PLMN: r.Network.PLMN.RAN(), Id: pdu.GNB_Id{Alt: &id}}},
		RANName:       asn1.Some(pdu.NodeName(fmt.Sprint("busyhour-", g.id))),
		TrackingAreas: pdu.TrackingAreas{{TAC: pdu.TAC(r.Network.TAC), Plmns: r.Network.ServedPLMNs()}},
		PagingCycle:   asn1.Some(pdu.PagingCycle_Frames128),
	}})
}

// onLinkLost fails the procedures that were under way. UEs that were in none are now idle.
func (g *gnb) onLinkLost(err error) {
	r := g.run
	wasUp := g.isUp
	g.link, g.isUp = nil, false
	if !wasUp || r.phase == finished {
		return
	}
	r.gnbsUp--
	r.downSince = r.now
	if r.phase < leaving {
		r.tally.addFailure(setup, r.phase, failure{cause: associationLost.cause, detail: whyLost(err)}, 0)
	}
	g.loseAllConnections(associationLost)
}

func (g *gnb) loseAllConnections(f failure) {
	// A UE may connect again at once, so they are listed first.
	for _, u := range slices.Collect(maps.Values(g.byRANID)) {
		u.onConnectionLost(f, false)
	}
}

// sendAbout sends a message about the UE that has an id.
func (g *gnb) sendAbout(id pdu.RANID, message pdu.PDU_Alt_) {
	if g.link != nil {
		g.send(g.link.StreamOf(uint32(id)), message)
	}
}

func (g *gnb) send(stream uint16, message pdu.PDU_Alt_) {
	r := g.run
	b, err := r.codec.Encode(message)
	if err != nil {
		// Only a value that we repeat from the AMF can be out of its range.
		r.tally.addFailure(setup, r.phase, failure{cause: "a message of the AMF could not be answered", detail: err.Error()}, 0)
		return
	}
	g.link.Send(stream, b)
	r.tally.events[messageSent]++
	if !g.hasQueued {
		g.hasQueued = true
		r.unflushed = append(r.unflushed, g)
	}
}

func (g *gnb) flush() {
	g.hasQueued = false
	if g.link != nil {
		g.link.Flush()
	}
}
