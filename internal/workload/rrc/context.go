package rrc

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/workload/rrc/pdu"
	"github.com/busyhour/busyhour/internal/workload/synthetic"
)

// A ueContext is what the cell knows of one UE.
type ueContext struct {
	cell  *Cell
	link  *link
	id    uint32
	inbox *inbox

	identity   identity
	subscriber subscriber
	step       int    // the procedure under way
	rounds     int    // of synthetic work on each message
	checksum   uint32 // the result of that work so far
}

// states lists the states of a context in order. Each waits for one message. Its handler checks that, does the
// synthetic work, and returns the reply, if there is one.
var states = [...]struct {
	awaits string
	handle func(*ueContext, *codec) (reply message, err error)
}{
	{"RRCConnectionRequest", (*ueContext).onRequest},
	{"RRCConnectionSetupComplete", (*ueContext).onSetupComplete},
	{"SecurityModeComplete", (*ueContext).onSecurityModeComplete},
	{"UECapabilityInformation", (*ueContext).onCapabilityInformation},
	{"RRCConnectionReconfigurationComplete", (*ueContext).onReconfigurationComplete},
	{"ULInformationTransfer", (*ueContext).onInformationTransfer},
}

var errUnexpected = errors.New("another message came, or one of another transaction")

// run is the context's goroutine.
func (u *ueContext) run() {
	growStack()
	var err error
	for _, state := range &states {
		err = u.await(state.handle)
		if err != nil {
			err = fmt.Errorf("awaiting %s: %w", state.awaits, err)
			break
		}
	}

	// The UE may come back as soon as it has the release, so free its id and its place before sending that.
	u.link.forget(u.id)
	u.cell.leave(u.id, err)
	if err == nil {
		u.link.transmit(u.id, nil, func(c *codec) message { return u.identity.release(c, u.checksum) })
	} else if !errors.Is(err, errDropped) {
		u.link.transmit(u.id, nil, func(c *codec) message { return u.identity.releaseAt(c, u.step+1, nil) })
	}
}

// await waits for the UE's next message, decodes and handles it, and sends the reply.
func (u *ueContext) await(handle func(*ueContext, *codec) (message, error)) error {
	f, err := u.inbox.next()
	if err != nil {
		return err
	}
	c := borrowCodec()
	defer c.release()
	if err := c.decode(f.message); err != nil {
		return err
	}
	reply, err := handle(u, c)
	if reply.uper != nil {
		u.link.send(frame{u.id, reply})
	}
	return err
}

// proceed does a message's synthetic work, and moves on to a procedure.
func (u *ueContext) proceed(step int) {
	u.step = step
	u.checksum = synthetic.Work(u.checksum, u.rounds)
}

// answers reports whether t is the transaction of the procedure under way.
func (u *ueContext) answers(t pdu.Transaction) bool { return t == u.identity.transaction(u.step) }

func (u *ueContext) onRequest(c *codec) (message, error) {
	ies := c.ulCCCH.Message.GetC1().GetConnectionRequest().GetForm().GetR8()
	if ies == nil {
		return message{}, errUnexpected
	}
	switch id := ies.Identity.Alt.(type) {
	case *pdu.RequestIEs_Identity_RandomValue:
		u.identity = identity(*id)
	case *pdu.RequestIEs_Identity_STMSI:
		u.identity = identity(*id)
	}
	u.rounds = u.cell.config.Work
	if ies.Cause == hogCause && u.cell.config.HogWork > 0 {
		u.rounds = u.cell.config.HogWork
	}
	u.checksum = synthetic.Seed(uint64(u.identity))
	u.proceed(setupStep)
	return u.identity.setup(c), nil
}

func (u *ueContext) onSetupComplete(c *codec) (_ message, err error) {
	m := c.ulDCCH.Message.GetC1().GetSetupComplete()
	ies := m.GetForm().GetR8()
	if ies == nil || !u.answers(m.Transaction) {
		return message{}, errUnexpected
	}
	if ies.SelectedPLMN != 1 {
		return message{}, fmt.Errorf("it selects PLMN %d, and the cell has one", ies.SelectedPLMN)
	}
	u.subscriber, err = parseAttachRequest(ies.NAS)
	if err != nil {
		return message{}, err
	}
	if bestAlgorithm(u.subscriber.integrity) == pdu.Algorithm_None {
		return message{}, errors.New("the UE has no integrity algorithm")
	}
	u.proceed(securityStep)
	return u.identity.securityMode(c, u.subscriber), nil
}

func (u *ueContext) onSecurityModeComplete(c *codec) (message, error) {
	m := c.ulDCCH.Message.GetC1().GetSecurityModeComplete()
	if m.GetForm().GetR8() == nil || !u.answers(m.Transaction) {
		return message{}, errUnexpected
	}
	u.proceed(capabilityStep)
	return u.identity.enquiry(c), nil
}

func (u *ueContext) onCapabilityInformation(c *codec) (message, error) {
	m := c.ulDCCH.Message.GetC1().GetCapabilityInformation()
	ies := m.GetForm().GetR8()
	if ies == nil || !u.answers(m.Transaction) {
		return message{}, errUnexpected
	}
	if len(ies.Containers) != 1 || ies.Containers[0].Technology != pdu.Technology_Eutra {
		return message{}, errors.New("it does not hold just the E-UTRA capability")
	}

	var capability pdu.EUTRACapability
	if err := capability.UnmarshalUPER(ies.Containers[0].Capability, asn1.In(&c.arena)); err != nil {
		return message{}, fmt.Errorf("a malformed capability: %w", err)
	}
	bands := capability.Bands
	hasWrongLength := func(g pdu.BandGaps) bool { return len(g.Needed) != len(bands) }
	if len(capability.Gaps) != len(bands) || slices.ContainsFunc(capability.Gaps, hasWrongLength) {
		return message{}, errors.New("the capability's measurement gaps do not match its bands")
	}

	objects := u.identity.measurements(bands)
	if len(objects) == 0 {
		return message{}, errors.New("the UE has none of the network's bands")
	}
	u.proceed(reconfigurationStep)
	return u.identity.reconfiguration(c, objects, u.subscriber, proof{uint32(u.rounds), u.checksum}), nil
}

func (u *ueContext) onReconfigurationComplete(c *codec) (message, error) {
	m := c.ulDCCH.Message.GetC1().GetReconfigurationComplete()
	if m.GetForm().GetR8() == nil || !u.answers(m.Transaction) {
		return message{}, errUnexpected
	}
	u.proceed(u.step)
	return message{}, nil
}

func (u *ueContext) onInformationTransfer(c *codec) (message, error) {
	ies := c.ulDCCH.Message.GetC1().GetInformationTransfer().GetForm().GetR8()
	if ies == nil {
		return message{}, errUnexpected
	}
	if !bytes.Equal(ies.Information.GetNAS(), u.subscriber.detachRequest()) {
		return message{}, errors.New("the NAS message is not a detach request with this UE's GUTI")
	}
	u.proceed(releaseStep)
	return message{}, nil
}
