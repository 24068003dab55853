package endpoint

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
)

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

// Both ends call each other, with quick, slow and long replies.
func TestEachCallIsExecutedOnceOnABadNetwork(t *testing.T) {
	const callers, calls = 10, 30
	for seed := range badNetworkSeeds {
		simulate(t, func(t *testing.T, n *network) {
			n.random = rand.New(rand.NewPCG(seed, seed))
			n.loss, n.duplication, n.jitter = 0.2, 0.2, 600*time.Millisecond
			config := Config{MaxMessageSize: 300, MaxRetransmit: time.Second, Timeout: time.Minute}
			config.Handler = func(ctx context.Context, from *Peer, request *megaco.Request) ([]megaco.Action, error) {
				if request.Actions[0].Context == megaco.AllContexts {
					return actions(addMany(200)), nil
				}
				return new(gateway).handle(ctx, from, request)
			}
			a, b := n.node("a", config), n.node("b", config)
			var wg sync.WaitGroup
			for caller := range callers {
				peer := []*Peer{a.peer(b.port), b.peer(a.port)}[caller%2]
				wg.Go(func() {
					for i := range calls {
						checkCall(t, peer, caller*calls+i)
					}
				})
			}
			wg.Wait()
			expectEmpty(t, a, b)
			for _, stats := range []Stats{a.Stats(), b.Stats()} {
				if stats.Executed != callers*calls/2 || stats.Duplicates == 0 || stats.Retransmissions == 0 {
					t.Errorf("seed %d: %+v", seed, stats)
				}
			}
		})
	}
}

func checkCall(t *testing.T, peer *Peer, i int) {
	request := fmt.Sprintf("C=1{A=t%d}", i)
	want := request
	switch i % 5 {
	case 0:
		request, want = "C=*{AV=*{AT{}}}", addMany(200)
	case 1:
		request = fmt.Sprintf("C=1{A=%dms}", 3000+i)
		want = request
	}
	reply, err := peer.Call(t.Context(), actions(request)...)
	if err != nil {
		t.Error(err)
	} else if fmt.Sprint(reply.Actions) != fmt.Sprint(actions(want)) {
		t.Errorf("%s got %v", request, reply.Actions)
	}
}

func TestRepeatsBackOffUntilTheTimeout(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		var times []time.Time
		mgc := n.node("mgc", Config{Trace: func(bool, net.Addr, []byte) { times = append(times, time.Now()) }})
		err := (<-start(mgc.peer(n.open()), "C=${A=a}")).err
		if !errors.Is(err, ErrTimeout) || time.Since(times[0]) != 25*time.Second || len(times) < 10 {
			t.Fatalf("%v, after %d sends in %v", err, len(times), time.Since(times[0]))
		}
		most := 200 * time.Millisecond
		for i := range times[1:] {
			if wait := times[i+1].Sub(times[i]); wait > most || wait < most*3/4 {
				t.Errorf("wait %d is %v", i, wait)
			}
			most = min(2*most, 4*time.Second)
		}
	})
}

func TestTheFirstWaitFollowsTheRoundTrip(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mgc, mg := n.node("mgc", Config{}), n.gateway(Config{})
		peer := mgc.peer(mg.port)
		<-start(peer, "C=${A=150ms}")
		<-start(peer, "C=${A=400ms}")
		if stats := mgc.Stats(); stats.Retransmissions != 0 {
			t.Errorf("%+v", stats)
		}
	})
}

func TestPendingProlongsACall(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mgc, mg := n.node("mgc", Config{FirstID: 1}), n.open()
		done := start(mgc.peer(mg), "C=${A=a}")
		expect(t, mg.received(), "!/3 mgc T=1{C=${A=a}}")
		for range 20 {
			expect(t, mg.exchange(mgc, "!/3 mg PN=1{}"))
			time.Sleep(3 * time.Second)
		}
		time.Sleep(time.Second)
		expect(t, mg.received(), "!/3 mgc T=1{C=${A=a}}")
		expect(t, mg.exchange(mgc, "!/3 mg P=1{C=1{A=a}}"), "!/3 mgc K{1}")
		if got := <-done; got.err != nil {
			t.Error(got.err)
		}
		expect(t, mg.exchange(mgc, "!/3 mg PN=1{}P=1{C=1{A=a}}"))
		expect(t, mg.exchange(mgc, "!/3 mg P=1{IA,C=1{A=a}}"), "!/3 mgc K{1}")

		done = start(mgc.peer(mg), "C=${A=a}")
		for len(done) == 0 {
			time.Sleep(time.Second)
			mg.exchange(mgc, "!/3 mg PN=2{}")
		}
		expectError(t, (<-done).err, "no reply in 2m25s, though the peer sent Pending")
	})
}

func TestRepliesAreAcknowledgedInRanges(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mgc, mg := n.node("mgc", Config{FirstID: math.MaxUint32}), n.open()
		for range 4 {
			start(mgc.peer(mg), "C=${A=a}")
		}
		mg.received()
		expect(t, mg.exchange(mgc, "!/3 mg P=3{C=1}P=4294967295{C=1}P=1{C=1}P=2{C=1}"))
		time.Sleep(2 * time.Second)
		expect(t, mg.received())
		time.Sleep(time.Second)
		expect(t, mg.received(), "!/3 mgc K{1-3,4294967295}")
	})
}

func TestWhyACallFails(t *testing.T) {
	for answer, want := range map[string]string{
		`P=1{ER=510{}}`:                      "H.248 error 510",
		`P=1{C=1{A=a{ER=430{}}}}`:            "H.248 error 430",
		`P=1{C=1{A=`:                         "the reply does not parse",
		`ER=406{"Old"}`:                      "meanwhile the peer sent H.248 error 406: Old",
		`P=0{ER=403{}}`:                      "meanwhile the peer sent H.248 error 403",
		`P=1/1{C=1{A=a}}P=1/3/&{C=1{A=c}}`:   "segment 2 is missing",
		`P=1/3{C=1{A=a}}P=1/2/END{C=1{A=c}}`: "ends with segment 2, but has a segment 3",
		`P=1/0/END{C=1{A=a}}`:                "has a segment 0",
	} {
		simulate(t, func(t *testing.T, n *network) {
			mgc, mg, stranger := n.node("mgc", Config{FirstID: 1}), n.open(), n.open()
			done := start(mgc.peer(mg), "C=${A=a}")
			mg.received()
			expect(t, stranger.exchange(mgc, "!/3 mg P=1{IA,C=1{A=a}}"))
			mg.exchange(mgc, "!/3 mg "+answer)
			expectError(t, (<-done).err, want)
			expectEmpty(t, mgc)
		})
	}
}

func TestACallEndsWithItsContextOrItsEndpoint(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mgc := n.node("mgc", Config{MaxMessageSize: 300})
		peer := mgc.peer(n.open())
		_, err := peer.Call(t.Context())
		expectError(t, err, "without actions")
		expectError(t, (<-start(peer, addMany(100))).err, "MaxMessageSize is 300")

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := peer.Call(ctx, actions("C=${A=a}")...); !errors.Is(err, context.DeadlineExceeded) {
			t.Error(err)
		}
		time.AfterFunc(time.Second, func() { mgc.Close() })
		for range 2 {
			if err := (<-start(peer, "C=${A=a}")).err; !errors.Is(err, net.ErrClosed) {
				t.Error(err)
			}
		}
		expectEmpty(t, mgc)
	})
}

func TestSegmentsAreSentInAWindow(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mg, mgc := n.gateway(Config{MaxMessageSize: 256}), n.open()
		segment := func(number int) string { return fmt.Sprintf("!/3 mg P=1/%d{C=1{A=line/...", number) }
		expect(t, mgc.exchange(mg, "!/3 mgc T=1{"+addMany(128)+"}"), segment(1), segment(2), segment(3), segment(4))
		expect(t, mgc.exchange(mg, "!/3 mgc SM=1/2 SM=1/2 SM=1/0 SM=1/7 SM=2/1"), segment(5))
		time.Sleep(200 * time.Millisecond)
		expect(t, mgc.received(), segment(1), segment(3), segment(4), segment(5))
		expect(t, mgc.exchange(mg, "!/3 mgc SM=1/1 SM=1/3 SM=1/4 SM=1/5"), segment(6), segment(7), "!/3 mg P=1/8/...")
		mgc.exchange(mg, "!/3 mgc SM=1/6 SM=1/7 SM=1/8/END")
		time.Sleep(10 * time.Second)
		expect(t, mgc.received())
		expect(t, mgc.exchange(mg, "!/3 mgc T=2{C=${A="+strings.Repeat("a", 300)+"}}"), "!/3 mg P=2{ER=533...")
	})
}

func TestEndsOfDifferentEncodingsDoNotTradeErrors(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		a, b := n.node("a", Config{}), n.node("b", Config{Encoding: Binary(binary.BER)})
		for _, peer := range []*Peer{a.peer(b.port), b.peer(a.port)} {
			expectError(t, (<-start(peer, "C=${A=$}")).err, "meanwhile the peer sent H.248 error 400")
		}
	})
}

func TestNewChecksItsConfig(t *testing.T) {
	mid := megaco.Address{Device: "mg"}
	for want, config := range map[string]Config{
		"the MID":        {},
		"Version":        {MID: mid, Version: 4},
		"negative":       {MID: mid, Timeout: -1},
		"MaxRetransmit":  {MID: mid, MaxRetransmit: time.Millisecond},
		"MaxMessageSize": {MID: mid, MaxMessageSize: 1 << 16},
		"MaxMemory":      {MID: mid, MaxMemory: 64},
	} {
		_, err := New(config)
		expectError(t, err, want)
	}
}

// BenchmarkCall counts both ends of one transaction over loopback.
func BenchmarkCall(b *testing.B) {
	reply, request := actions("C=1{A=a}"), actions("C=${A=a}")
	answer := func(context.Context, *Peer, *megaco.Request) ([]megaco.Action, error) { return reply, nil }
	mg := newEndpoint(b, "mg", Config{MaxMemory: 1 << 30, Handler: answer})
	peer := must(newEndpoint(b, "mgc", Config{}).Dial(b.Context(), "udp", must(mg.Listen("udp", "127.0.0.1:0")).String()))
	b.ReportAllocs()
	for b.Loop() {
		must(peer.Call(b.Context(), request...))
	}
}
