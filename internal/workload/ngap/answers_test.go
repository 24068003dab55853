package ngap

import (
	"context"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

// A script plays the core to one UE that is registered and connected, a message at a time.
type script struct {
	ue       *ue
	core     *link.Link
	security security.Context // the core's
	codec    pdu.Codec
	unread   [][]byte
}

func newScript(t *testing.T) *script {
	listener := must(link.TCP.Listen("127.0.0.1:0"))
	defer listener.Close()
	r := newRun(newRig(t, DefaultFlow).Load)
	g := r.gnbs[0]
	g.link = must(link.TCP.Dial(context.Background(), listener.Addr().String(), nil))
	g.isUp, r.gnbsUp, r.phase = true, 1, measuring

	s := &script{ue: r.takeSubscriber(), core: must(listener.Accept())}
	t.Cleanup(g.link.Close)
	t.Cleanup(s.core.Close)
	s.security = must(security.NewContext(s.ue.kamf, nas.NEA2, nas.NIA2, security.Downlink))
	s.ue.security = must(security.NewContext(s.ue.kamf, nas.NEA2, nas.NIA2, security.Uplink))
	s.ue.connect()
	s.ue.setAMFID(7)
	s.ue.setRegistered()
	s.sendNAS(s.protect(&nas.ConfigurationUpdateCommand{}))
	return s
}

func (s *script) protect(m nas.Message) []byte {
	return s.security.Protect(nil, nas.Ciphered, m.Append(nil))
}

func (s *script) send(m pdu.Request_Value) {
	s.ue.gnb.onMessage(must(s.codec.Encode(&pdu.PDU_Request{Value: m})))
	s.ue.gnb.flush()
}

func (s *script) sendNAS(message []byte) {
	s.send(&pdu.DownlinkNASTransport{AMFID: asn1.Some(s.ue.amfID), RANID: asn1.Some(s.ue.ranID), NAS: message})
}

func (s *script) failures() string { return strings.Join(s.ue.run.tally.describeFailures(), "\n") }

// expect returns the gNB's next message.
func expect[M any](t *testing.T, s *script) *M {
	t.Helper()
	if len(s.unread) == 0 {
		s.unread = must(s.core.Receive())
	}
	got := must(s.codec.Decode(s.unread[0])).Message
	s.unread = s.unread[1:]
	m, ok := got.(*M)
	if !ok {
		t.Fatalf("got a %T, want a %T", got, m)
	}
	return m
}

func TestSessionModification(t *testing.T) {
	s := newScript(t)
	header := nas.SessionHeader{SessionID: 3}
	command := (&nas.SessionModificationCommand{SessionHeader: header}).Append(nil)
	changes := pdu.ModifyRequestTransfer{FlowChanges: pdu.FlowChanges{{Id: 2}, {Id: 5}}}
	downlink := s.protect(&nas.DLNASTransport{PayloadType: nas.PayloadSM, Payload: command, SessionID: 3})
	s.send(&pdu.SessionModifyRequest{
		AMFID: asn1.Some(s.ue.amfID), RANID: asn1.Some(s.ue.ranID),
		SessionsToModify: pdu.SessionChanges{{Id: 3, Transfer: must(changes.AppendAPER(nil)), NAS: downlink}},
	})
	accepted := pdu.ModifyResponseTransfer{Flows: []pdu.FlowIDItem{{Id: 2}, {Id: 5}}}
	want := pdu.SessionTransfers{{Id: 3, Transfer: must(accepted.AppendAPER(nil))}}
	if modified := expect[pdu.SessionModifyResponse](t, s).SessionsModified; !asn1.Equal(modified, want) {
		t.Errorf("the gNB modified %v, want %v", modified, want)
	}

	var transport nas.ULNASTransport
	var complete nas.SessionModificationComplete
	plain := must(s.security.Unprotect(nil, expect[pdu.UplinkNASTransport](t, s).NAS))
	if transport.Decode(plain) != nil || complete.Decode(transport.Payload) != nil ||
		complete.SessionHeader != header || transport.SessionID != 3 {
		t.Errorf("the UE answered %x", plain)
	}
}

func TestContextModificationChangesTheAMFsID(t *testing.T) {
	s := newScript(t)
	const newID pdu.AMFID = 8
	s.send(&pdu.ContextModificationRequest{AMFID: asn1.Some(s.ue.amfID), RANID: asn1.Some(s.ue.ranID), NewAMFID: asn1.Some(newID)})
	id := expect[pdu.ContextModificationResponse](t, s).AMFID.V
	if id != newID || s.ue.gnb.byAMFID[newID] != s.ue || len(s.ue.gnb.byAMFID) != 1 {
		t.Errorf("the answer has the id %d, and the gNB has %d ids", id, len(s.ue.gnb.byAMFID))
	}
}

func TestAMFConfigurationUpdate(t *testing.T) {
	s := newScript(t)
	s.send(&pdu.AMFConfigurationUpdate{})
	expect[pdu.AMFConfigurationUpdateAcknowledge](t, s)
}

func TestASecureConnectionTakesNoUnprotectedRequest(t *testing.T) {
	for _, m := range []nas.Message{
		&nas.IdentityRequest{Type: nas.IdentitySUCI},
		&nas.AuthenticationRequest{ABBA: []byte{0, 0}, RAND: make([]byte, 16), AUTN: make([]byte, 16)},
		&nas.ConfigurationUpdateCommand{},
		&nas.NetworkDeregistrationRequest{Access: nas.Access3GPP},
	} {
		s := newScript(t)
		s.sendNAS(m.Append(nil))
		if !strings.Contains(s.failures(), "was not protected") {
			t.Errorf("a plain %T gave %q", m, s.failures())
		}
	}
}

func TestAnUnprotectedDeregistrationAcceptIsWarnedOf(t *testing.T) {
	s := newScript(t)
	s.ue.begin(deregister, 0)
	s.sendNAS((&nas.DeregistrationAccept{}).Append(nil))
	if tally := &s.ue.run.tally; tally.steps[deregister].ops != 1 || len(tally.warnings) != 1 {
		t.Errorf("the failures are %q, and the warnings %v", s.failures(), tally.warnings)
	}
}

func TestAReplayIsIgnored(t *testing.T) {
	s := newScript(t)
	message := s.protect(&nas.IdentityRequest{Type: nas.IdentityIMEI})
	s.sendNAS(message)
	s.sendNAS(message)
	if events := &s.ue.run.tally.events; events[identityRequest] != 1 || events[ignoredMessage] != 1 || s.failures() != "" {
		t.Errorf("the events are %v, and the failures %q", events, s.failures())
	}
}

func TestARequestedRegistrationFollowsTheRelease(t *testing.T) {
	s := newScript(t)
	s.sendNAS(s.protect(&nas.ConfigurationUpdateCommand{Acknowledge: true, RegisterAgain: true}))
	must(s.security.Unprotect(nil, expect[pdu.UplinkNASTransport](t, s).NAS))
	ids := pdu.IDs_Pair{AMF: s.ue.amfID, RAN: s.ue.ranID}
	s.send(&pdu.ContextReleaseCommand{IDs: &pdu.IDs{Alt: &ids}, Cause: pdu.NASCause_NormalRelease.Cause()})
	expect[pdu.ContextReleaseComplete](t, s)

	var outer, inner nas.RegistrationRequest
	plain := must(s.security.Unprotect(nil, expect[pdu.InitialUEMessage](t, s).NAS))
	if err := outer.Decode(plain); err != nil || outer.Type != nas.MobilityRegistration || outer.RequestedNSSAI != nil {
		t.Fatalf("the UE sent %x: %v", plain, err)
	}
	s.security.DecipherContainer(outer.Container)
	if err := inner.Decode(outer.Container); err != nil || inner.RequestedNSSAI == nil {
		t.Errorf("its container has %x: %v", outer.Container, err)
	}
}

func TestEndlessRequestsToRegisterFailTheUE(t *testing.T) {
	s := newScript(t)
	for range 9 {
		s.sendNAS(s.protect(&nas.ConfigurationUpdateCommand{RegisterAgain: true}))
	}
	if !strings.Contains(s.failures(), "one registration after another") {
		t.Errorf("the failures are %q", s.failures())
	}
}
