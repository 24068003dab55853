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

// A gnb is a base station. It has one cell, and one association with the AMF.
type gnb struct {
	run      *run
	id       uint32
	location pdu.Location // of all its UEs

	link       *link.Link // nil between associations
	isUp       bool       // NG Setup has succeeded on the link
	setupErr   error      // why NG Setup has failed on the link, or nil
	setupBegan time.Duration
	hasQueued  bool        // the gNB is in run.unflushed
	n3         pdu.Address // the address that it gives for user traffic

	// These hold its connected UEs. A UE is in byAMFID once the AMF has given it an id.
	byRANID map[pdu.RANID]*ue
	byAMFID map[pdu.AMFID]*ue
}

// An NR cell identity has 36 bits, and begins with the id of its gNB. Our gNB ids have 32.
const gnbIDBits, cellIDBits = 32, 36

func (r *run) newGNB(id uint32) *gnb {
	cell := pdu.NRCell{PLMN: r.Network.PLMN.RAN(), Id: uint64(id) << (cellIDBits - gnbIDBits)}
	return &gnb{
		run: r, id: id, location: pdu.Location{Alt: &pdu.Location_NR{Cell: cell, TAI: r.Network.TAI()}},
		byRANID: map[pdu.RANID]*ue{}, byAMFID: map[pdu.AMFID]*ue{},
	}
}

// startGNBs starts a goroutine for each gNB, and returns when all are up or one has failed. In both
// cases the caller must call stop.
func (r *run) startGNBs(ctx context.Context) (stop func(), err error) {
	// The gNBs keep running after Ctrl-C, so that their UEs can deregister.
	lifetime, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	stop = func() {
		r.handle(func() { r.phase = finished })
		cancel()
		running.Wait()
	}

	// The AMF's listen backlog may be short, so only a few setups are under way at once.
	// Turn i starts gNB i, and then waits for one result if that many are outstanding.
	const maxAtOnce = 32
	outcomes := make(chan error, len(r.gnbs))
	for i := range len(r.gnbs) + maxAtOnce {
		if i < len(r.gnbs) {
			running.Go(func() { r.gnbs[i].maintainAssociation(lifetime, outcomes) })
		}
		if i < maxAtOnce {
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

// maintainAssociation sets up the association and serves it, until ctx ends. It sends the result of
// the first NG Setup to firstSetup, and gives up if that failed. Later, it sets the association up
// again whenever it is lost.
func (g *gnb) maintainAssociation(ctx context.Context, firstSetup chan<- error) {
	const retryEvery = 200 * time.Millisecond
	var hasBeenUp bool
	for ctx.Err() == nil {
		err := g.associate(ctx, func() {
			if !hasBeenUp {
				hasBeenUp = true
				firstSetup <- nil
			}
		})
		if !hasBeenUp {
			firstSetup <- err
			return
		}
		measure.Sleep(ctx, retryEvery)
	}
}

// associate runs one association from its start to its end, and calls onUp if NG Setup succeeds. Its
// error is of use only if onUp was not called.
func (g *gnb) associate(ctx context.Context, onUp func()) error {
	r := g.run
	setup, cancel := context.WithTimeout(ctx, r.timeout(setupTimeout))
	defer cancel()
	l, err := r.Transport.Dial(setup, r.Addr, r.capture)
	if err != nil {
		return fmt.Errorf("cannot reach the AMF: %w", err)
	}
	defer l.Close()
	stopHangup := context.AfterFunc(ctx, l.Hangup)
	defer stopHangup()
	stopTimeout := context.AfterFunc(setup, l.Hangup)
	defer stopTimeout()

	// Only this goroutine changes isUp and setupErr, so it may read them without the lock.
	r.handle(func() { g.requestSetup(l) })
	for err == nil && !g.isUp && g.setupErr == nil {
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

	switch {
	case g.setupErr != nil:
		return g.setupErr
	case setup.Err() != nil:
		return failure{cause: "no answer", detail: "to NG Setup", hint: "check that this is an AMF's address, and --transport"}
	}
	return failure{cause: associationLost.cause, detail: "during NG Setup: " + lossReason(err), hint: "see the core's log"}
}

func lossReason(err error) string {
	if err == nil || errors.Is(err, io.EOF) {
		return "the AMF closed it"
	}
	return err.Error()
}

// receive waits for a batch of messages, and handles them under the lock.
func (g *gnb) receive() error {
	r := g.run
	messages, err := g.link.Receive()
	if err != nil {
		return err
	}
	r.handle(func() {
		for _, message := range messages {
			if r.phase != finished {
				r.readClock()
				g.onMessage(message)
			}
		}
	})
	return nil
}

// requestSetup takes a new link into use, and sends the NG Setup Request on it.
func (g *gnb) requestSetup(l *link.Link) {
	r := g.run
	g.link = l
	g.setupErr = nil
	g.setupBegan = r.now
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

// onLinkLost handles the end of the association. The procedures under way fail, and the gNB's other
// UEs become idle.
func (g *gnb) onLinkLost(err error) {
	r := g.run
	wasUp := g.isUp
	g.link = nil
	g.isUp = false
	if !wasUp || r.phase == finished {
		return
	}

	r.gnbsUp--
	r.downSince = r.now
	if r.phase < leaving {
		r.tally.addFailure(setup, r.phase, failure{cause: associationLost.cause, detail: lossReason(err)}, 0)
	}
	g.loseAllConnections(associationLost)
}

func (g *gnb) loseAllConnections(f failure) {
	// Copy the list first, because a UE may connect again at once and so change the map.
	for _, u := range slices.Collect(maps.Values(g.byRANID)) {
		u.onConnectionLost(f, false)
	}
}

// sendForUE sends a message on the SCTP stream of the UE that has the given id. It does nothing
// between associations.
func (g *gnb) sendForUE(id pdu.RANID, message pdu.PDU_Alt_) {
	if g.link != nil {
		g.send(g.link.StreamOf(uint32(id)), message)
	}
}

// send queues a message. It is written when the current event has been handled.
func (g *gnb) send(stream uint16, message pdu.PDU_Alt_) {
	r := g.run
	b, err := r.codec.Encode(message)
	if err != nil {
		// Our own values are in range, so this one was copied from a message of the AMF.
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
