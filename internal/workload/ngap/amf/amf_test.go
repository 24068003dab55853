package amf

import (
	"context"
	"testing"
	"time"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

// Package ngap tests the AMF with UEs that behave. These are for peers that do not.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A peer is a gNB that a test drives message by message.
type peer struct {
	*AMF
	link   *link.Link
	codec  pdu.Codec
	unread [][]byte
}

func newPeer(t *testing.T, guard time.Duration) *peer {
	p := &peer{AMF: New(Config{
		Network:        network.Network{PLMN: telecom.MustParsePLMN("001-01"), Slice: nas.SNSSAI{SST: 1}},
		FindSubscriber: network.Subscriber{}.WithAnyIMSI, Ciphering: []nas.Ciphering{nas.NEA0}, MaxUEs: 10, Guard: guard,
	})}
	listener := must(link.TCP.Listen("127.0.0.1:0"))
	served := make(chan struct{})
	go func() {
		defer close(served)
		p.Serve(t.Context(), listener)
	}()
	p.link = must(link.TCP.Dial(context.Background(), listener.Addr().String(), nil))
	t.Cleanup(func() {
		p.link.Close()
		<-served
	})
	return p
}

func (p *peer) sendOctets(b []byte) {
	p.link.Send(0, b)
	p.link.Flush()
}

func (p *peer) send(m pdu.Request_Value) {
	p.sendOctets(must(p.codec.Encode(&pdu.PDU_Request{Value: m})))
}

func (p *peer) receive() any {
	if len(p.unread) == 0 {
		p.unread = must(p.link.Receive())
	}
	message := p.unread[0]
	p.unread = p.unread[1:]
	return must(p.codec.Decode(message)).Message
}

func (p *peer) setUp() {
	p.send(&pdu.SetupRequest{
		Node:          &pdu.Node{Alt: &pdu.Node_ENB{Id: pdu.ENB_Id{Alt: new(pdu.ENB_Id_Macro)}}},
		TrackingAreas: pdu.TrackingAreas{{Plmns: p.Network.ServedPLMNs()}}, PagingCycle: asn1.Some(pdu.PagingCycle_Frames32),
	})
	_ = p.receive().(*pdu.SetupResponse)
}

func (p *peer) sendInitial(id pdu.RANID, message []byte) {
	p.send(&pdu.InitialUEMessage{
		RANID: asn1.Some(id), NAS: message, Location: &pdu.Location{Alt: &pdu.Location_NR{}},
		EstablishmentCause: asn1.Some(pdu.EstablishmentCause_Data),
	})
}

func (p *peer) contextCount() (n int) {
	p.handle(func() { n = p.contexts })
	return n
}

// strangersRequest is a Registration request with an identity of another network's.
var strangersRequest = (&nas.RegistrationRequest{
	Type:               nas.InitialRegistration,
	Identity:           nas.Identity{Type: nas.IdentityGUTI, GUTI: nas.GUTI{PLMN: telecom.MustParsePLMN("999-99")}},
	SecurityCapability: nas.NewSecurityCapability([]nas.Ciphering{nas.NEA0}, []nas.Integrity{nas.NIA2}),
}).Append(nil)

func TestErrorIndications(t *testing.T) {
	p := newPeer(t, time.Hour)
	expect := func(cause string) {
		t.Helper()
		if m, ok := p.receive().(*pdu.ErrorIndication); !ok || m.Cause.Name() != cause {
			t.Errorf("got %v, want %s", m, cause)
		}
	}
	p.sendInitial(1, strangersRequest)
	expect("protocol/message-not-compatible-with-receiver-state")
	p.setUp()
	p.sendOctets([]byte("GET / HTTP/1.1"))
	expect("protocol/transfer-syntax-error")
	p.sendOctets([]byte{0, 200, 0x40, 3, 0, 0, 0}) // an unknown procedure that may be ignored
	p.sendOctets([]byte{0, 200, 0x00, 3, 0, 0, 0}) // and one that may not
	expect("protocol/abstract-syntax-error-reject")
	p.sendOctets([]byte{0, 46, 0x40, 3, 0, 0, 0}) // an Uplink NAS Transport with no IEs
	expect("radioNetwork/unknown-local-UE-NGAP-ID")
}

func TestAFloodTakesBoundedMemory(t *testing.T) {
	p := newPeer(t, time.Hour)
	p.setUp()
	for id := range pdu.RANID(1000) {
		p.sendInitial(id, strangersRequest)
		p.sendInitial(1000+id, []byte{0x7e, 0, 0x41})
	}
	p.send(&pdu.RANConfigurationUpdate{})
	for isLast := false; !isLast; {
		_, isLast = p.receive().(*pdu.RANConfigurationUpdateAcknowledge)
	}
	if n := p.contextCount(); n != p.MaxUEs {
		t.Errorf("there are %d contexts", n)
	}
	p.setUp()
	if n := p.contextCount(); n != 0 {
		t.Errorf("a new NG Setup left %d contexts", n)
	}
}

func TestASilentUEIsAskedAgainAndThenForgotten(t *testing.T) {
	p := newPeer(t, time.Millisecond)
	p.setUp()
	p.sendInitial(1, strangersRequest)
	for range 5 {
		if got := must(nas.TypeOf(p.receive().(*pdu.DownlinkNASTransport).NAS)); got != nas.TypeIdentityRequest {
			t.Fatalf("got %v", got)
		}
	}
	_ = p.receive().(*pdu.ContextReleaseCommand)
	for p.contextCount() != 0 {
		time.Sleep(time.Millisecond)
	}
}

func TestSlicesOfAGNB(t *testing.T) {
	a := AMF{Config: Config{Network: network.Network{Slice: must(network.ParseSlice("1-102030"))}}}
	for offered, want := range map[string]bool{"1-102030": true, "1": true, "1-000001": false, "2": false, "2-102030": false} {
		gnb := network.Network{Slice: must(network.ParseSlice(offered))}
		if got := a.acceptsSlice(gnb.SliceItems()[0]); got != want {
			t.Errorf("%s: got %t", offered, got)
		}
	}
}
