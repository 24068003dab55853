package endpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/busyhour/busyhour/megaco"
)

func TestARepeatedRequestGetsTheSameReply(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mg, mgc, moved := n.gateway(Config{}), n.open(), n.open()
		const request, reply = "!/2 <mgc> T=7{C=${A=a}}", "!/2 mg P=7{C=1{A=a}}"
		expect(t, mgc.exchange(mg, request), reply)
		expect(t, mgc.exchange(mg, request), reply)
		expect(t, mgc.exchange(mg, "!/2 <mgc> T=7{C=${A=other}}"), reply)
		expect(t, moved.exchange(mg, "MEGACO/2 <MGC> Pending = 1 {} Transaction = 7 { Context = $ { Add = a } }"), reply)
		expect(t, mgc.exchange(mg, "!/2 <other> T=7{C=${A=a}}"), "!/2 mg P=7{C=2{A=a}}")

		for range 5 { // a reply is kept for as long as it is asked for
			time.Sleep(29 * time.Second)
			expect(t, mgc.exchange(mg, request), reply)
		}
		time.Sleep(62 * time.Second)
		expect(t, mgc.exchange(mg, request), "!/2 mg P=7{C=3{A=a}}")
	})
}

func TestARepeatInAnotherSpellingIsNotExecuted(t *testing.T) {
	const request = "C=${A=rtp/${M{O{MO=SR,nt/jit=40,x/y=ab},L{v=0\nm=audio $ RTP/AVP 8\n}},E=1{al/on},SG{cg/rt}}}"
	for _, c := range []struct {
		old, new string
		executed uint64
	}{
		{"rtp/$", "RTP/$", 1},
		{"al/on", "AL/ON", 1},
		{"x/y=ab", `X/Y="ab"`, 1},
		{"nt/jit=40,x/y=ab", "x/y=ab,nt/jit=40", 1},
		{"E=1{al/on},SG{cg/rt}", "Signals{cg/rt},Events=1{al/on}", 1},
		{"\nm=audio $", "\r\n  m=audio  $", 1},
		{"O{MO=SR,nt/jit=40,x/y=ab},L{v=0\nm=audio $ RTP/AVP 8\n}", "ST=1{O{MO=SR,nt/jit=40,x/y=ab},L{v=0\nm=audio $ RTP/AVP 8\n}}", 1},
		// These are other requests, from a controller that has restarted.
		{"rtp/$", "rtp/1", 2},
		{"C=$", "C=1", 2},
		{"al/on", "al/of", 2},
		{"AVP 8", "AVP 0", 2},
	} {
		simulate(t, func(t *testing.T, n *network) {
			mg := n.gateway(Config{})
			n.open().exchange(mg, "!/1 mgc T=7{"+request+"}")
			n.open().exchange(mg, "!/3 mgc T=7{"+strings.Replace(request, c.old, c.new, 1)+"}")
			if stats := mg.Stats(); stats.Executed != c.executed || stats.Malformed != 0 {
				t.Errorf("with %q for %q: %+v", c.new, c.old, stats)
			}
		})
	}
}

func TestAnAcknowledgedRequestIsIgnored(t *testing.T) {
	for ack, kept := range map[string][]int{
		"2":              {1, 3, 4},
		"1-2,4":          {3},
		"2-4294967295":   {1},
		"0-4294967295":   nil,
		"4-1,9,100-4000": {1, 2, 3, 4},
	} {
		simulate(t, func(t *testing.T, n *network) {
			mg, mgc := n.gateway(Config{}), n.open()
			ask := func(id int) []string { return mgc.exchange(mg, fmt.Sprintf("!/1 mgc T=%d{C=${A=a}}", id)) }
			for id := 1; id <= 4; id++ {
				ask(id)
			}
			expect(t, mgc.exchange(mg, "!/1 other K{1-4}"))
			expect(t, mgc.exchange(mg, "!/1 mgc K{"+ack+"}"))
			for id := 1; id <= 4; id++ {
				if got := ask(id); (got != nil) != slices.Contains(kept, id) {
					t.Errorf("after K{%s}, request %d gets %q", ack, id, got)
				}
			}
			expect(t, ask(9), "!/1 mg P=9{C=5{A=a}}")
		})
	}
}

func TestHostileRangesTakeFewSteps(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mg, mgc := n.gateway(Config{}), n.open()
		for id := range 2 * maxAckSteps {
			mgc.exchange(mg, fmt.Sprintf("!/1 mgc T=%d{C=${A=a}}", id))
		}
		var in inbound
		mg.receive(&in, route{mg.socket, mgc.addr}, []byte("!/1 mgc"+strings.Repeat(" K{9000-4294967295,9000-9999}", 2000)))
		if in.ackSteps != maxAckSteps {
			t.Errorf("it took %d steps", in.ackSteps)
		}
	})
}

func TestAWideRangeReleasesAllItsReplies(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		const count = 3 * maxAckSteps
		mg, mgc := n.gateway(Config{}), n.open()
		for id := range count {
			mgc.exchange(mg, fmt.Sprintf("!/1 mgc T=%d{C=${A=a}}", id+1))
		}
		mgc.exchange(mg, fmt.Sprintf("!/1 mgc K{1-%d}", count))
		expect(t, mgc.exchange(mg, fmt.Sprintf("!/1 mgc T=%d{C=${A=a}}", count)))
	})
}

// The manual promises 5,000 transactions a second in 64 MiB. This is a fiftieth of both.
func TestAPeerThatNeverAcknowledgesIsServed(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mg, mgc := n.gateway(Config{MaxMemory: 64 << 20 / 50}), n.open()
		for id := range 7000 {
			mgc.exchange(mg, fmt.Sprintf("!/1 mgc T=%d{C=${A=%s}}", id+1, strings.Repeat("a", 60)))
			time.Sleep(time.Second / 100)
		}
		if stats := mg.Stats(); stats.Executed != 7000 {
			t.Errorf("%+v", stats)
		}
	})
}

func TestOneMessageCannotAskForRepeatsWithoutEnd(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mg, mgc := n.gateway(Config{}), n.open()
		mgc.exchange(mg, "!/1 mgc T=1{"+addMany(5000)+"}")
		if repeats := len(mgc.exchange(mg, "!/1 mgc "+strings.Repeat("T=1{C=-{}}", 1000))); repeats < 1 || repeats > 5 {
			t.Errorf("the reply came %d times", repeats)
		}
	})
}

func TestARestartedPeerMayUseItsIDsAgain(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mg, mgc, moved := n.gateway(Config{}), n.open(), n.open()
		expect(t, mgc.exchange(mg, "!/1 mgc T=1{C=${A=a}}"), "!/1 mg P=1{C=1{A=a}}")
		expect(t, mgc.exchange(mg, "!/1 mgc T=2{C=${A=b}}"), "!/1 mg P=2{C=2{A=b}}")
		expect(t, mgc.exchange(mg, `!/1 mgc T=1{C=-{SC=ROOT{SV{MT=RS,RE="901"}}}}`), "!/1 mg P=1{C=3{SC=ROOT}}")
		expect(t, mgc.exchange(mg, "!/1 mgc T=2{C=${A=c}}"), "!/1 mg P=2{C=4{A=c}}")
		expect(t, moved.exchange(mg, "!/1 mgc T=2{C=${A=d}}"), "!/1 mg P=2{C=5{A=d}}")
		// Late copies of all three are still known.
		expect(t, mgc.exchange(mg, "!/1 mgc T=2{C=${A=b}}"), "!/1 mg P=2{C=2{A=b}}")
		expect(t, mgc.exchange(mg, "!/1 mgc T=2{C=${A=c}}"), "!/1 mg P=2{C=4{A=c}}")
		expect(t, mgc.exchange(mg, "!/1 mgc T=2{C=${A=d}}"), "!/1 mg P=2{C=5{A=d}}")
		expectEmpty(t, mg)
	})
}

// expectEmpty lets every timer run out, and checks that nothing is left.
func expectEmpty(t *testing.T, nodes ...*node) {
	t.Helper()
	time.Sleep(5 * time.Minute)
	for _, n := range nodes {
		n.mu.Lock()
		c := &n.cache
		left := []int{c.used, c.usedByRefusals, len(c.senders), len(c.records), len(c.superseded), len(n.calls)}
		if slices.Max(left) != 0 || slices.Min(left) != 0 || !n.acks.isEmpty() || n.ticking {
			t.Errorf("%v is left with %v", n.config.MID, left)
		}
		n.mu.Unlock()
	}
}

func TestASlowRequestIsPendingAndHoldsUpNoOther(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mg, mgc := n.gateway(Config{}), n.open()
		const slow, pending, reply = "!/1 mgc T=1{C=${A=2500ms}}", "!/1 mg PN=1{}", "!/1 mg P=1{IA,C=1{A=2500ms}}"
		expect(t, mgc.exchange(mg, slow))
		expect(t, mgc.exchange(mg, slow+"T=2{C=${A=a}}K{1}"), pending, "!/1 mg P=2{C=2{A=a}}")
		time.Sleep(2500 * time.Millisecond)
		expect(t, mgc.received(), pending, pending, reply)
		time.Sleep(700 * time.Millisecond)
		expect(t, mgc.received(), reply, reply)
		mgc.exchange(mg, "!/1 mgc K{1}")
		time.Sleep(time.Minute)
		expect(t, mgc.received())
	})
}

func TestAHandlerIsStoppedAtThePendingLimit(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mg, mgc := n.gateway(Config{PendingLimit: 1500 * time.Millisecond}), n.open()
		mgc.exchange(mg, "!/1 mgc T=1{C=${A=1h}}")
		time.Sleep(1500 * time.Millisecond)
		expect(t, mgc.received(), "!/1 mg PN=1{}", "!/1 mg P=1{IA,ER=506...")
		expectEmpty(t, mg)
	})
}

func TestAHandlerThatFailsIsAnsweredOnce(t *testing.T) {
	const internal = `ER=500{"Internal software failure"}`
	const tooLarge = `ER=533{"Response exceeds maximum transport PDU size"}`
	for _, c := range []struct {
		handle        func() ([]megaco.Action, error)
		reply, logged string
	}{
		{func() ([]megaco.Action, error) { panic("boom") }, internal, "panic: boom"},
		{func() ([]megaco.Action, error) { runtime.Goexit(); return nil, nil }, internal, "did not return"},
		{func() ([]megaco.Action, error) { return nil, errors.New("secret") }, internal, "secret"},
		{func() ([]megaco.Action, error) { return nil, nil }, internal, "neither actions"},
		{func() ([]megaco.Action, error) { return []megaco.Action{{Audit: &megaco.ContextAudit{}}}, nil }, internal, "cannot audit"},
		{func() ([]megaco.Action, error) { return actions(addMany(9000)), nil }, tooLarge, "no segments"},
		{func() ([]megaco.Action, error) {
			return nil, fmt.Errorf("wrapped: %w", &megaco.Error{Code: 430, Text: "no \"é\""})
		}, `ER=430{"no '?'"}`, ""},
	} {
		simulate(t, func(t *testing.T, n *network) {
			var log bytes.Buffer
			mgc := n.open()
			mg := n.node("mg", Config{
				Logger:  slog.New(slog.NewTextHandler(&log, nil)),
				Handler: func(context.Context, *Peer, *megaco.Request) ([]megaco.Action, error) { return c.handle() },
			})
			for range 2 {
				expect(t, mgc.exchange(mg, "!/2 mgc T=1{C=${A=a}}"), "!/2 mg P=1{"+c.reply+"}")
			}
			if executed := mg.Stats().Executed; executed != 1 || !strings.Contains(log.String(), c.logged) {
				t.Errorf("executed %d times, and logged %q", executed, &log)
			}
		})
	}
}

func TestAFullCacheRefusesAndForgetsNothing(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mg, flood, other := n.gateway(Config{MaxMemory: 256 << 10}), n.open(), n.open()
		ask := func(id int) []string { return flood.exchange(mg, fmt.Sprintf("!/1 flood T=%d{C=${A=a}}", id)) }
		var answers [][]string
		refused := 0
		for id := range 2000 {
			answers = append(answers, ask(id))
			if strings.Contains(fmt.Sprint(answers[id]), "ER=510") {
				refused++
			}
		}
		if refused == 0 || answers[1999] != nil {
			t.Fatalf("%d were refused, and the last got %q", refused, answers[1999])
		}
		expect(t, other.exchange(mg, "!/1 mgc T=1{C=${A=a}}"), "!/1 mg P=1{C=...")
		for id, answer := range answers {
			expect(t, ask(id), answer...)
		}
		expectEmpty(t, mg)
		expect(t, ask(1999), "!/1 mg P=1999{C=...")
	})
}

func TestLongRepliesCannotOverfillTheCache(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		const limit = 256 << 10
		long, mgc := actions(addMany(9000)), n.open()
		mg := n.node("mg", Config{MaxMemory: limit, Handler: func(context.Context, *Peer, *megaco.Request) ([]megaco.Action, error) {
			time.Sleep(time.Millisecond)
			return long, nil
		}})
		for id := range 10 {
			mgc.exchange(mg, fmt.Sprintf("!/3 mgc T=%d{C=${A=a}}", id))
		}
		time.Sleep(time.Millisecond)
		refused := strings.Count(fmt.Sprint(mgc.received()), "ER=510")
		if memory := mg.Stats().Memory; memory > limit || refused == 0 || refused == 10 {
			t.Errorf("%d bytes are held, and %d replies were refused", memory, refused)
		}
		expectEmpty(t, mg)
	})
}

func TestAFloodTakesBoundedMemory(t *testing.T) {
	const limit = 1 << 20
	count := floodSize
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc + stats.StackInuse)
	}
	padding := strings.Repeat(" ", 1000) // which nothing may keep alive
	for _, termination := range []string{"a", "1h"} {
		for _, spread := range []struct{ mids, ports int }{{1, 1}, {count, 1}, {1, count}, {count, count}} {
			simulate(t, func(t *testing.T, n *network) {
				mg, mgc := n.gateway(Config{MaxMemory: limit}), n.open()
				controller, flood := mg.peer(mgc), n.open()
				before := heap()
				var in inbound
				for i := range count {
					from := route{mg.socket, withPort(flood.addr, 3000+i%spread.ports)}
					mg.receive(&in, from, fmt.Appendf(nil, "!/1 mid%d T=%d{C=${A=%s}}%s", i%spread.mids, i, termination, padding))
				}
				expect(t, mgc.exchange(mg, "!/1 mgc T=1{C=${A=a}}"), "!/1 mg P=1{C=...")
				if grown := heap() - before; grown > 2*limit || mg.Stats().Overloaded == 0 {
					t.Errorf("%+v adding %s: memory grew by %d, with %+v", spread, termination, grown, mg.Stats())
				}
				runtime.KeepAlive(controller)
			})
		}
	}
}

func TestPeersAreForgottenUnlessKept(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mg, mgc := n.gateway(Config{}), n.open()
		kept := mg.peer(mgc)
		var in inbound
		for i := range 5000 {
			mg.receive(&in, route{mg.socket, withPort(mgc.addr, 3000+i)}, fmt.Appendf(nil, "!/1 x T=%d{C=${A=a}}", i))
			if i%500 == 0 {
				time.Sleep(time.Minute)
				runtime.GC()
			}
		}
		if mg.peer(mgc) != kept || len(mg.peers.byRoute) > 1500 {
			t.Errorf("%d peers are known, or the one that was kept is not", len(mg.peers.byRoute))
		}
	})
}
