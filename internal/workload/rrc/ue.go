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
	clock   *replyClock // nil unless each reply is timed
	retries int

	rejections int
	rounds     uint32 // of synthetic work, as the cell claims
	err        error  // the first error of an attach; send and expect do nothing once it is set
}

// A rejected is the error of a UE that the cell has rejected. Its value is how long the UE must wait.
type rejected time.Duration

func (r rejected) Error() string { return fmt.Sprintf("told to wait %v", time.Duration(r)) }

// run attaches and detaches. After a rejection it waits and tries again, as long as it has retries left.
func (u *ue) run(ctx context.Context) error {
	u.inbox = u.link.open(u.id)
	defer u.link.forget(u.id)
	for {
		err := u.attach()
		wait, ok := errors.AsType[rejected](err)
		if !ok {
			return err
		}
		u.rejections++
		if u.rejections > u.retries {
			return err
		}
		select {
		case <-time.After(time.Duration(wait)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// attach is the UE's side of the sequence.
func (u *ue) attach() error {
	u.err = nil
	u.send(u.request)
	u.expect("RRCConnectionSetup", u.setup)
	u.send(u.setupComplete)
	u.expect("SecurityModeCommand", func(c *codec) message { return u.securityMode(c, u.subscriber) })
	u.send(u.securityModeComplete)
	u.expect("UECapabilityEnquiry", u.enquiry)
	u.send(u.capabilityInformation)
	u.expect("RRCConnectionReconfiguration", u.wantReconfiguration)
	u.send(u.reconfigurationComplete)
	u.send(u.detach)
	u.expect("RRCConnectionRelease", func(c *codec) message { return u.release(c, u.checksumAfter(uplinkMessages)) })
	return u.err
}

// wantReconfiguration builds the reconfiguration that the UE should have got. The UE does not know how much work
// the cell does, so it takes the rounds from the reply, which c holds, and checks the checksum against them.
func (u *ue) wantReconfiguration(c *codec) message {
	if nas := c.dlDCCH.Message.GetC1().GetReconfiguration().GetForm().GetR8().GetNas(); len(nas) > 0 {
		u.rounds = claimedRounds(nas[0])
	}
	const messagesSoFar = 4
	done := proof{rounds: u.rounds, checksum: u.checksumAfter(messagesSoFar)}
	return u.reconfiguration(c, u.measurements(u.bands), u.subscriber, done)
}

// checksumAfter returns the result of the cell's synthetic work after it has received that many messages.
func (u *ue) checksumAfter(messages uint64) uint32 {
	return synthetic.Expect(synthetic.Seed(uint64(u.identity)), messages*uint64(u.rounds))
}

func (u *ue) send(build func(*codec) message) {
	if u.err == nil {
		u.link.transmit(u.id, u.pcap, build)
	}
}

// expect waits for the reply with the given name, which must equal what want builds.
func (u *ue) expect(name string, want func(*codec) message) {
	if u.err != nil {
		return
	}
	if err := u.receive(want); err != nil {
		u.err = fmt.Errorf("awaiting %s: %w", name, err)
		return
	}
	u.clock.noteReply()
}

// receive waits for a reply, and checks every bit of it.
func (u *ue) receive(build func(*codec) message) error {
	got, err := u.inbox.next()
	if err != nil {
		return err
	}
	u.pcap.add(got)

	c := borrowCodec()
	defer c.release()
	if err := c.decode(got.message); err != nil {
		return err
	}

	if reject := c.dlCCCH.Message.GetC1().GetConnectionReject().GetForm().GetR8(); reject != nil {
		return rejected(time.Duration(reject.WaitTime) * time.Second)
	}
	release := c.dlDCCH.Message.GetC1().GetConnectionRelease().GetForm().GetR8()
	if release != nil && release.Redirect == nil {
		return errors.New("the eNodeB gave up on it, and released it")
	}
	if want := build(c); got.channel != want.channel || !bytes.Equal(got.uper, want.uper) {
		return fmt.Errorf("got %.100x on %v, and should have got %x on %v", got.uper, got.channel, want.uper, want.channel)
	}
	return nil
}
