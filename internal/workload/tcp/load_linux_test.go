package tcp

import (
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

const smallSize = 100

func smallLoad(addr string) Load {
	return Load{Addr: addr, Conns: 3, Active: 3, Requests: 4, Size: smallSize, NoDelay: true, Rounds: 1, Timeout: time.Minute, Threads: 2}
}

func runLoad(t *testing.T, l Load) measure.Record {
	t.Helper()
	rec, err := l.Run(t.Context())
	must(t, err)
	return rec
}

func wantMetrics(t *testing.T, rec measure.Record, want map[string]float64) {
	t.Helper()
	for name, v := range want {
		if got, ok := rec.Metrics[name]; !ok || got != v {
			t.Errorf("%s is %v, want %v (%s)", name, got, v, rec.Reason)
		}
	}
	if failed := rec.Status == measure.Failed; failed != (rec.Metrics[measure.Errors] > 0) {
		t.Errorf("the status is %q, with %v errors", rec.Status, rec.Metrics[measure.Errors])
	}
}

// mock serves each request with a function, which is told how many came before it.
func mock(t *testing.T, answer func(c net.Conn, n int, request, previous []byte)) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { l.Close() })
	go func() {
		for c, err := l.Accept(); err == nil; c, err = l.Accept() {
			go func() {
				defer c.Close()
				for n, previous := 0, []byte(nil); ; n++ {
					request := make([]byte, smallSize)
					if _, err := io.ReadFull(c, request); err != nil {
						return
					}
					answer(c, n, request, previous)
					previous = request
				}
			}()
		}
	}()
	return l.Addr().String()
}

// say leaves a failed write for the load to notice.
func say(c net.Conn, b []byte) { _, _ = c.Write(b) }

func TestFaultsAreCountedApart(t *testing.T) {
	for name, c := range map[string]struct {
		third  func(c net.Conn, request, previous []byte)
		metric string
		reason string
	}{
		"last byte": {func(c net.Conn, r, _ []byte) { r[smallSize-1]++; say(c, r) }, "wrong_replies", "at byte 99"},
		"stale":     {func(c net.Conn, _, p []byte) { say(c, p) }, "wrong_replies", "should have"},
		"too long":  {func(c net.Conn, r, _ []byte) { say(c, append(r, '!')) }, "wrong_replies", `"!", which nothing had asked for`},
		"cut short": {func(c net.Conn, r, _ []byte) { say(c, r[:50]); c.Close() }, "resets", "3 reset"},
		"reset":     {func(c net.Conn, _, _ []byte) { _ = c.(*net.TCPConn).SetLinger(0); c.Close() }, "resets", "3 reset"},
	} {
		t.Run(name, func(t *testing.T) {
			rec := runLoad(t, smallLoad(mock(t, func(conn net.Conn, n int, request, previous []byte) {
				if n == 2 {
					c.third(conn, request, previous)
					return
				}
				say(conn, request[:10])
				say(conn, request[10:])
			})))
			wantMetrics(t, rec, map[string]float64{"ops": 6, "errors": 3, c.metric: 3})
			if !strings.Contains(rec.Reason, c.reason) {
				t.Errorf("the reason is %q, and lacks %q", rec.Reason, c.reason)
			}
		})
	}
}

func TestSilenceTimesOut(t *testing.T) {
	l := smallLoad(mock(t, func(net.Conn, int, []byte, []byte) {}))
	l.Conns, l.Timeout = 600, 20*time.Millisecond // most are idle, and time out as they open
	wantMetrics(t, runLoad(t, l), map[string]float64{"ops": 0, "errors": 600, "timeouts": 600})
}

func TestServerMayCloseAfterTheLastReply(t *testing.T) {
	l := smallLoad(mock(t, func(c net.Conn, _ int, request, _ []byte) { say(c, request); c.Close() }))
	l.Requests, l.Rounds = 1, 5
	wantMetrics(t, runLoad(t, l), map[string]float64{"ops": 15, "errors": 0, "connections": 15})
}

func TestRequestLargerThanTheSocketBuffers(t *testing.T) {
	addr, _ := serve(t, Server{Engine: Epoll, Threads: 1, MaxWorkers: 1})
	l := smallLoad(addr)
	l.Size, l.Requests = 16<<20, 1
	wantMetrics(t, runLoad(t, l), map[string]float64{"ops": 3, "errors": 0})
}

// The stall outlasts the load, so nearly all of its requests are never sent.
func TestAStallAtTheEndCountsAgainstAllThatItHeldUp(t *testing.T) {
	const stall = 400 * time.Millisecond
	l := smallLoad(mock(t, func(c net.Conn, _ int, request, _ []byte) {
		time.Sleep(stall)
		say(c, request)
	}))
	l.Requests, l.Duration, l.Rate, l.Deadline = 0, stall/2, 500, stall/4
	required, err := load.ParseRequirement("errors<1%")
	must(t, err)
	l.Require = []load.Requirement{required}

	rec := runLoad(t, l)
	latency := rec.Histograms[load.Latency]
	if latency.Count() != 100 || latency.Percentile(1) < float64(stall/2)*0.99 {
		t.Errorf("%d requests were timed, and the quickest took %v", latency.Count(), time.Duration(latency.Percentile(1)))
	}
	if m := rec.Metrics; m[load.Unsent] < 97 || m[load.DeadlineMisses] != 100 || !strings.Contains(rec.Reason, "never sent") {
		t.Errorf("got %v: %s", m, rec.Reason)
	}
}

func TestNoBoundAllowsTheLossOfEveryConnection(t *testing.T) {
	l := smallLoad(mock(t, func(c net.Conn, n int, request, _ []byte) {
		if n == 100 {
			c.Close()
		}
		say(c, request)
	}))
	required, err := load.ParseRequirement("errors<5%")
	must(t, err)
	l.Requests, l.Duration, l.Require = 0, time.Hour, []load.Requirement{required}
	if rec := runLoad(t, l); rec.Reason != "every connection was lost before the load's end" {
		t.Errorf("the record is %s: %s", rec.Status, rec.Reason)
	}
}

func TestTheRequestsOfALostConnectionAreUnsent(t *testing.T) {
	l := smallLoad(mock(t, func(c net.Conn, _ int, _, _ []byte) { c.Close() }))
	wantMetrics(t, runLoad(t, l), map[string]float64{"ops": 0, "errors": 3, "unsent": 9})
}

// A sleep is never short, so these lower bounds hold on any machine.
func TestPace(t *testing.T) {
	const stall = 120 * time.Millisecond
	stalling := mock(t, func(c net.Conn, n int, request, _ []byte) {
		if n == 0 {
			time.Sleep(stall)
		}
		say(c, request)
	})
	l := smallLoad(stalling)
	l.Conns, l.Active, l.Requests, l.Rate = 1, 1, 11, 1000
	if median := runLoad(t, l).Histograms["latency_ns"].Percentile(50); median < float64(stall/2) {
		t.Errorf("the median is %v, which hides the stall that every request was due in", time.Duration(median))
	}

	l.Requests, l.Duration = 0, stall/3
	if rec := runLoad(t, l); rec.Metrics["unsent"] < 19 || len(rec.Warnings) == 0 {
		t.Errorf("a rate that was not kept gave %v and %q", rec.Metrics, rec.Warnings)
	}

	addr, _ := serve(t, Server{Engine: Epoll, Threads: 1, MaxWorkers: 1})
	for name, slow := range map[string]func(*Load){
		"rate":  func(l *Load) { l.Rate = 300 },
		"pause": func(l *Load) { l.Pause = 10 * time.Millisecond },
		"ramp":  func(l *Load) { l.Ramp = 60 * time.Millisecond },
		"hold":  func(l *Load) { l.Active, l.Requests, l.Duration = 0, 0, 30*time.Millisecond },
	} {
		l, began := smallLoad(addr), time.Now()
		slow(&l)
		wantMetrics(t, runLoad(t, l), map[string]float64{"ops": float64(l.Active * l.Requests), "errors": 0})
		if took := time.Since(began); took < 30*time.Millisecond {
			t.Errorf("with a %s, the load was over in %v", name, took)
		}
	}
}

func TestEachShardHasItsOwnSources(t *testing.T) {
	var mu sync.Mutex
	sources := map[string]int{}
	addr := mock(t, func(c net.Conn, _ int, request, _ []byte) {
		mu.Lock()
		defer mu.Unlock()
		sources[c.RemoteAddr().(*net.TCPAddr).IP.String()]++
		say(c, request)
	})
	target, err := net.ResolveTCPAddr("tcp", addr)
	must(t, err)
	l := smallLoad(addr)
	l.Conns, l.Active = 5, 0
	c, err := newClient(t.Context(), share{Load: l, Target: target, Index: 6, Connects: 1 << 20})
	must(t, err)
	defer c.close()
	_, err = c.do(t.Context(), stepOpen)
	must(t, err)
	mu.Lock()
	defer mu.Unlock()
	if sources["127.7.0.1"] != 5 {
		t.Errorf("the connections came from %v", sources)
	}
}

func TestTooFewPorts(t *testing.T) {
	err := checkTarget(&net.TCPAddr{IP: net.IPv6loopback, Port: 1}, 70_000)
	if !errors.As(err, new(LimitError)) || !strings.Contains(err.Error(), "ip_local_port_range") {
		t.Error(err)
	}
}
