package httpload

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func wantMetrics(t *testing.T, rec measure.Record, want measure.Metrics) {
	t.Helper()
	for name, v := range want {
		if rec.Metrics[name] != v {
			t.Errorf("%s is %v, not %v. %s", name, rec.Metrics[name], v, rec.Reason)
		}
	}
}

// A runner fills in what a test leaves out of a load, and runs it.
type runner func(Load) measure.Record

func runnerFor(t *testing.T, portable bool) runner {
	return func(l Load) measure.Record {
		l.portable, l.Clients, l.Timeout = portable, cmp.Or(l.Clients, 1), cmp.Or(l.Timeout, time.Minute)
		return must(l.Run(t.Context()))
	}
}

// onBothEngines holds our engine and net/http to the same figures.
func onBothEngines(t *testing.T, test func(*testing.T, runner)) {
	for name, portable := range map[string]bool{"own": false, "nethttp": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, runnerFor(t, portable))
		})
	}
}

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

// serveRaw calls answer with the number of each request on its connection, from
// 1, and closes the connection unless it returns true. It counts all requests.
func serveRaw(t *testing.T, answer func(conn net.Conn, n int) bool) (url string, requests *atomic.Int64) {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { l.Close() })
	requests = new(atomic.Int64)
	talk := func(conn net.Conn) {
		defer conn.Close()
		for in, n := bufio.NewReader(conn), 1; ; n++ {
			req, err := http.ReadRequest(in)
			if err != nil {
				return
			}
			_, _ = io.Copy(io.Discard, req.Body)
			requests.Add(1)
			if !answer(conn, n) {
				return
			}
		}
	}
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			go talk(conn)
		}
	}()
	return "http://" + l.Addr().String(), requests
}

func say(conn net.Conn, text string) bool {
	_, err := io.WriteString(conn, text)
	return err == nil
}

func TestEveryFraming(t *testing.T) {
	onBothEngines(t, func(t *testing.T, run runner) {
		for _, c := range replies {
			url, served := serveRaw(t, func(conn net.Conn, _ int) bool {
				for _, b := range []byte(c.text) {
					say(conn, string(b))
				}
				return !c.closes
			})
			rec := run(Load{URL: url, Request: Request{Method: c.method}, Requests: 3})
			connections := 1.0
			if c.closes {
				connections = 3
			}
			if m := rec.Metrics; m["ops"] != 3 || m["connections"] != connections || m["resent"] != 0 || served.Load() != 3 {
				t.Errorf("%s: %d were served, and we have %v. %s", c.name, served.Load(), m, rec.Reason)
			}
		}
	})
}

func TestFaultsByKind(t *testing.T) {
	kinds := map[string]string{
		"": "closed", "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhel": "closed",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n": "closed",
		"HTTP/1.1 302 Found\r\nLocation: /\r\nContent-Length: 0\r\n\r\n":   "status",
	}
	for text := range badReplies {
		kinds[text] = "malformed"
	}
	onBothEngines(t, func(t *testing.T, run runner) {
		for text, kind := range kinds {
			url, _ := serveRaw(t, func(conn net.Conn, _ int) bool { return say(conn, text) && kind != "closed" })
			if rec := run(Load{URL: url, Requests: 1}); rec.Metrics["errors_"+kind] != 1 || rec.Metrics["ops"] != 0 || rec.Status != measure.Failed {
				t.Errorf("%.60q is no error of the kind %s: %v. %s", text, kind, rec.Metrics, rec.Reason)
			}
		}
	})
}

func TestOnlyAHarmlessRequestIsSentAgain(t *testing.T) {
	onBothEngines(t, func(t *testing.T, run runner) {
		for _, c := range []struct {
			Request
			want measure.Metrics
		}{
			{Request{}, measure.Metrics{"ops": 4, "resent": 3}},
			{Request{Method: "POST", Headers: []string{"Idempotency-Key: ${request}"}}, measure.Metrics{"ops": 4, "resent": 3}},
			{Request{Body: &Body{Text: "pay"}}, measure.Metrics{"ops": 2, "errors_closed": 2, "resent": 0}},
			{Request{Method: "PATCH"}, measure.Metrics{"ops": 2, "errors_closed": 2, "resent": 0}},
		} {
			url, served := serveRaw(t, func(conn net.Conn, n int) bool { return n == 1 && say(conn, replies[0].text) })
			rec := run(Load{URL: url, Request: c.Request, Requests: 4})
			wantMetrics(t, rec, c.want)
			wantMetrics(t, rec, measure.Metrics{"requests": float64(served.Load()) - rec.Metrics["resent"]})
		}
	})
}

func TestAnIdleConnectionThatClosesIsNoError(t *testing.T) {
	onBothEngines(t, func(t *testing.T, run runner) {
		for _, farewell := range []string{"", "HTTP/1.1 408 Request Timeout\r\nConnection: close\r\n\r\n"} {
			// The load waits for its watchers between the step and the tear-down, and this one for the close.
			idle, gone := make(chan struct{}), make(chan struct{})
			var first atomic.Bool
			url, served := serveRaw(t, func(conn net.Conn, _ int) bool {
				say(conn, replies[0].text)
				if first.CompareAndSwap(false, true) {
					<-idle
					say(conn, farewell)
					_ = conn.(*net.TCPConn).CloseWrite()
					_ = conn.SetReadDeadline(time.Now().Add(200 * time.Millisecond))
					_, _ = conn.Read(make([]byte, 1))
					close(gone)
				}
				return true
			})
			scenario := must(parseScenario("s", "steps: [{request: POST /}]\nteardown: [{request: POST /}]", nil))
			rec := run(Load{URL: url, Scenario: scenario, Requests: 1, Watchers: []measure.Watcher{func(ctx context.Context, _ measure.Live) {
				<-ctx.Done()
				close(idle)
				<-gone
			}}})
			wantMetrics(t, rec, measure.Metrics{"errors": 0, "resent": 0, "connections": 2, "requests": float64(served.Load())})
		}
	})
}

func TestTimeout(t *testing.T) {
	onBothEngines(t, func(t *testing.T, run runner) {
		url, _ := serveRaw(t, func(conn net.Conn, _ int) bool { return say(conn, "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhel") })
		rec := run(Load{URL: url, Clients: 2, Requests: 2, Timeout: 20 * time.Millisecond})
		wantMetrics(t, rec, measure.Metrics{"errors_timeout": 4, "ops": 0})
		if least := rec.Metrics["latency_min_ns"]; least < 19e6 {
			t.Errorf("one was given up after %v", time.Duration(least))
		}
	})
}

func TestAWrongPortEndsTheLoad(t *testing.T) {
	onBothEngines(t, func(t *testing.T, run runner) {
		// The port of a connection that is open cannot be anyone else's, and has no listener.
		url, _ := serveRaw(t, nil)
		held := must(net.Dial("tcp", strings.TrimPrefix(url, "http://")))
		defer held.Close()
		rec := run(Load{Settings: load.Settings{Duration: time.Hour}, URL: held.LocalAddr().String(), Clients: 3})
		if rec.Metrics["errors_connect"] < 3 || !strings.Contains(rec.Reason, "refused") {
			t.Errorf("%v. %s", rec.Metrics, rec.Reason)
		}
	})
}

func TestLargeBodiesBothWays(t *testing.T) {
	large := strings.Repeat("0123456789", 800_000)
	onBothEngines(t, func(t *testing.T, run runner) {
		url := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if body, _ := io.ReadAll(r.Body); string(body) != large {
				w.WriteHeader(http.StatusBadRequest)
			}
			_, _ = io.WriteString(w, large)
		})
		rec := run(Load{URL: url, Request: Request{Headers: []string{"Expect: 100-continue"}, Body: &Body{Text: large, Literal: true}}, Requests: 2})
		wantMetrics(t, rec, measure.Metrics{"ops": 2, "connections": 1})
	})
}

func TestOurCountIsTheServers(t *testing.T) {
	onBothEngines(t, func(t *testing.T, run runner) {
		for _, rate := range []float64{0, 3000} {
			var served atomic.Int64
			url := serve(t, func(http.ResponseWriter, *http.Request) { served.Add(1) })
			rec := run(Load{Settings: load.Settings{Rate: rate, Warmup: 10 * time.Millisecond, Duration: 30 * time.Millisecond}, URL: url, Clients: 7, Threads: 3})
			wantMetrics(t, rec, measure.Metrics{"requests": float64(served.Load()), "status_200": float64(served.Load()), "errors": 0})
			if due := rec.Metrics["ops"] + rec.Metrics["unsent"]; rate > 0 && (due < 88 || due > 92) {
				t.Errorf("%v were due, not about 90", due)
			}
		}
	})
}
