package rrc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/busyhour/busyhour/internal/workload/synthetic"
)

// A ue is a simulated phone on a link.
type ue struct {
	phone
	id      uint32
	link    *link
	inbox   *inbox
	pcap    *capture
	retries int

	rejections int
	rounds     uint32 // of synthetic work, as the cell claims
}

// A rejected is a rejection's wait time.
type rejected time.Duration

func (r rejected) Error() string { return fmt.Sprintf("told to wait %v", time.Duration(r)) }

// run attaches and detaches, after waiting out as many rejections as it may.
func (u *ue) run(ctx context.Context) error {
	u.inbox = u.link.open(u.id)
	defer u.link.forget(u.id)
	for {
		err := u.attach()
		wait, ok := errors.AsType[rejected](err)
		if !ok {
			return err
		}
		if u.rejections++; u.rejections > u.retries {
			return err
		}
		select {
		case <-time.After(time.Duration(wait)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// The UE's side of an attach: what it sends, and then the reply that it must get.
var exchanges = [...]struct {
	send   []func(*phone) message
	awaits string
	want   func(*ue, *codec) message
}{
	{sends((*phone).request), "RRCConnectionSetup", func(u *ue, _ *codec) message { return u.setup() }},
	{sends((*phone).setupComplete), "SecurityModeCommand", func(u *ue, _ *codec) message { return u.securityMode(u.subscriber) }},
	{sends((*phone).securityModeComplete), "UECapabilityEnquiry", func(u *ue, _ *codec) message { return u.enquiry() }},
	{sends((*phone).capabilityInformation), "RRCConnectionReconfiguration", (*ue).wantReconfiguration},
	{sends((*phone).reconfigurationComplete, (*phone).detach), "RRCConnectionRelease", func(u *ue, _ *codec) message {
		return u.release(u.checksumAfter(6))
	}},
}

func sends(messages ...func(*phone) message) []func(*phone) message { return messages }

func (u *ue) wantReconfiguration(got *codec) message {
	if nas := got.dlDCCH.Message.GetC1().GetReconfiguration().GetForm().GetR8().GetNas(); len(nas) > 0 {
		u.rounds = claimedRounds(nas[0])
	}
	return u.reconfiguration(u.measurements(u.bands), u.subscriber, proof{u.rounds, u.checksumAfter(4)})
}

func (u *ue) checksumAfter(messages uint64) uint32 {
	return synthetic.Expect(synthetic.Seed(uint64(u.identity)), messages*uint64(u.rounds))
}

func (u *ue) attach() error {
	for _, exchange := range &exchanges {
		for _, build := range exchange.send {
			u.link.transmit(u.id, build(&u.phone), u.pcap)
		}
		if err := u.expect(exchange.want); err != nil {
			return fmt.Errorf("awaiting %s: %w", exchange.awaits, err)
		}
	}
	return nil
}

// expect waits for a reply, and checks every bit of it.
func (u *ue) expect(build func(*ue, *codec) message) error {
	got, err := u.inbox.next()
	if err != nil {
		return err
	}
	u.pcap.add(got)
	c := borrowCodec()
	defer c.release()
	if err := c.decode(got); err != nil {
		return err
	}
	if reject := c.dlCCCH.Message.GetC1().GetConnectionReject().GetForm().GetR8(); reject != nil {
		return rejected(time.Duration(reject.WaitTime) * time.Second)
	}
	if release := c.dlDCCH.Message.GetC1().GetConnectionRelease().GetForm().GetR8(); release != nil && release.Redirect == nil {
		return errors.New("the eNodeB gave up on it, and released it")
	}
	if want := c.encode(u.id, build(u, c)); got.channel != want.channel || !bytes.Equal(got.message, want.message) {
		return fmt.Errorf("got %.100x on %v, and should have got %x on %v", got.message, got.channel, want.message, want.channel)
	}
	return nil
}
