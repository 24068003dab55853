package endpoint

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/busyhour/busyhour/megaco"
)

var coldBoot = megaco.Services{Method: megaco.Restart, Reason: "901"}

func TestARegistrationNegotiatesTheLowerVersion(t *testing.T) {
	for ours := 1; ours <= 3; ours++ {
		for theirs := 1; theirs <= 3; theirs++ {
			simulate(t, func(t *testing.T, n *network) {
				mg, mgc := n.node("mg", Config{Version: ours}), n.gateway(Config{Version: theirs})
				controller, gateway := mg.peer(mgc.port), mgc.peer(mg.port)
				answer := must(controller.Register(t.Context(), coldBoot))
				want := min(ours, theirs)
				agreed := int(answer.Version.V) == want && controller.Version() == want && gateway.Version() == want
				if !agreed || gateway.MID().Device != "mg" {
					t.Errorf("%d and %d agree on %d and %d, by %+v", ours, theirs, controller.Version(), gateway.Version(), answer)
				}
			})
		}
	}
}

func TestAGatewayRegisters(t *testing.T) {
	for answer, want := range map[string]string{
		"":                 "3 <nil>",
		"{SV{V=2}}":        "2 <nil>",
		"{SV{V=1,MG=<b>}}": "3 <nil>",
		"{SV{V=4}}":        "3 H.248 error 406: The controller chose version 4, and was offered 3",
		"{ER=406{}}":       "3 H.248 error 406",
	} {
		simulate(t, func(t *testing.T, n *network) {
			mg, mgc := n.gateway(Config{FirstID: 1}), n.open()
			controller, done := mg.peer(mgc), make(chan error, 1)
			go func() {
				_, err := controller.Register(t.Context(), coldBoot)
				done <- err
			}()
			expect(t, mgc.received(), `!/1 mg T=1{C=-{SC=ROOT{SV{MT=RS,V=3,RE="901"}}}}`)
			expect(t, mgc.exchange(mg, "!/2 mgc T=1{C=${A=a}}"), "!/2 mg P=1{ER=505...")
			mgc.exchange(mg, "!/1 mgc P=1{C=-{SC=ROOT"+answer+"}}")
			err := <-done
			expect(t, []string{fmt.Sprint(controller.Version(), err)}, want)
			expect(t, mgc.exchange(mg, "!/2 mgc T=1{C=${A=a}}"), "!/2 mg P=1{ER=505...")
			expect(t, mgc.exchange(mg, "!/2 mgc T=2{C=${A=a}}"), "!/2 mg P=2{C=1{A=a}}")
		})
	}
}

func TestAControllerAnswersARegistrationBeforeItCalls(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mg := n.open()
		callAtOnce := func(_ context.Context, from *Peer, _ *megaco.Request) ([]megaco.Action, error) {
			start(from, "C=${A=a}")
			time.Sleep(time.Millisecond)
			lower := &megaco.Services{Version: megaco.Some[uint8](2)}
			return []megaco.Action{{Commands: []megaco.Command{
				{Verb: megaco.ServiceChange, Terminations: []megaco.TerminationID{megaco.Root}, Descriptors: megaco.Descriptors{lower}},
			}}}, nil
		}
		mgc := n.node("mgc", Config{FirstID: 1, Handler: callAtOnce})
		expect(t, mg.exchange(mgc, `!/1 mg T=1{C=-{SC=root{SV{MT=RS,V=9,RE="901"}}}}`))
		time.Sleep(time.Millisecond)
		expect(t, mg.received(), "!/1 mgc P=1{C=-{SC=ROOT{SV{V=2}}}}", "!/2 mgc T=1{C=${A=a}}")
	})
}

func TestAGatewayThatRestartsTwiceRegistersTwice(t *testing.T) {
	const register = `!/1 mg T=1{C=-{SC=ROOT{SV{MT=RS,RE="901"}}}}`
	simulate(t, func(t *testing.T, n *network) {
		mgc, first, second := n.gateway(Config{}), n.open(), n.open()
		expect(t, first.exchange(mgc, register), "!/1 mg P=1{C=1{SC=ROOT}}")
		expect(t, second.exchange(mgc, register), "!/1 mg P=1{C=1{SC=ROOT}}") // it may be a repeat
		first.exchange(mgc, "!/1 mg K{1}")
		expect(t, first.exchange(mgc, register))
		expect(t, second.exchange(mgc, register), "!/1 mg P=1{C=2{SC=ROOT}}")
		expect(t, second.exchange(mgc, register), "!/1 mg P=1{C=2{SC=ROOT}}")

		for range 2 {
			conn := connect(mgc.Endpoint)
			must(conn.Write(tpkt(register)))
			must(conn.Write(tpkt(register)))
			conn.Close()
			synctest.Wait()
		}
		if executed := mgc.Stats().Executed; executed != 4 {
			t.Errorf("%d registrations were executed, from two ports and two connections", executed)
		}
		expectEmpty(t, mgc)
	})
}

func TestAHigherVersionIsRefusedUnlessItRegisters(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		e, peer := n.gateway(Config{Version: 2}), n.open()
		expect(t, peer.exchange(e, "!/3 x T=1{C=${A=a}}"), "!/2 mg P=1{ER=406...")
		expect(t, peer.exchange(e, "!/4 x T=1{C=${Novel=a}}"), "!/2 mg P=1{ER=406...")
		expect(t, peer.exchange(e, "!/4 x Novel"), "!/2 mg ER=406...")
		expect(t, peer.exchange(e, `!/3 x T=2{C=-{SC=ROOT{SV{MT=RS,RE="901"}}}}`), "!/2 mg P=2{C=1{SC=ROOT{SV{V=2}}}}")
	})
}
