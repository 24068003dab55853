package ngap

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

// intercept puts a relay before the AMF, for one gNB. It sends the UE a 5GMM status in
// answer to each message that matches, and passes that message on or not.
func (r *rig) intercept(matches func(message any) (*pdu.DownlinkNASTransport, bool), passOn bool) {
	r.GNBs = 1
	r.Ciphering = []nas.Ciphering{nas.NEA0}
	r.startAMF()
	listener := must(link.TCP.Listen("127.0.0.1:0"))
	core := must(link.TCP.Dial(context.Background(), r.Addr, nil))
	r.Addr = listener.Addr().String()
	var relays sync.WaitGroup
	r.tb.Cleanup(relays.Wait)

	var mu sync.Mutex // both directions send to the gNB
	var codec pdu.Codec
	relay := func(from, to *link.Link, isUplink bool) {
		defer to.Close()
		for {
			messages, err := from.Receive()
			if err != nil {
				return
			}
			mu.Lock()
			for _, m := range messages {
				answer, isMatch := matches(must(codec.Decode(m)).Message)
				if isMatch && isUplink {
					answer.NAS = (&nas.MMStatus{Cause: nas.MMProtocolError}).Append(nil)
					from.Send(0, must(codec.Encode(&pdu.PDU_Request{Value: answer})))
					from.Flush()
				}
				if !isMatch || passOn {
					to.Send(0, m)
				}
			}
			to.Flush()
			mu.Unlock()
		}
	}
	relays.Go(func() {
		defer listener.Close()
		gnb := must(listener.Accept())
		relays.Go(func() { relay(core, gnb, false) })
		relay(gnb, core, true)
	})
}

// uplinkNAS matches the NAS messages of a type, which must not be ciphered.
func uplinkNAS(want nas.Type) func(any) (*pdu.DownlinkNASTransport, bool) {
	return func(message any) (*pdu.DownlinkNASTransport, bool) {
		m, ok := message.(*pdu.UplinkNASTransport)
		if !ok {
			return nil, false
		}
		_, body, _ := nas.ParseHeader(m.NAS)
		got, _ := nas.TypeOf(body)
		return &pdu.DownlinkNASTransport{AMFID: m.AMFID, RANID: m.RANID}, got == want
	}
}

func TestStrayStatusFailsNothing(t *testing.T) {
	r := newRig(t, "register,session,release,idle,deregister")
	r.intercept(uplinkNAS(nas.TypeULNASTransport), true)
	r.run().succeeded().has(counts{"ops": ues, "messages_ignored": 3 * ues})
}

func TestStatusExplainsATimeout(t *testing.T) {
	t.Parallel()
	r := newRig(t, "register,session")
	r.Timeout, r.Retries = time.Second, 0
	r.intercept(uplinkNAS(nas.TypeULNASTransport), false)
	o := r.run()
	if o.Metrics["step_register_ops"] == 0 {
		t.Skip("the machine is too slow for so short a timeout")
	}
	o.failedWith("#111", "a 5GMM status, and then no answer")
}

func TestStatusAfterAuthenticationPointsToAlgorithms(t *testing.T) {
	r := newRig(t, "register")
	r.intercept(uplinkNAS(nas.TypeAuthenticationResponse), false)
	r.run().failedWith("#111", "algorithm")
}
