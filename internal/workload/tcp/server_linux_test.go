package tcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

func eachEngine(t *testing.T, test func(*testing.T, Server)) {
	for _, engine := range []string{Goroutine, Epoll, Select} {
		t.Run(engine, func(t *testing.T) { test(t, Server{Engine: engine, Threads: 1, NoDelay: true, MaxWorkers: 1}) })
	}
}

// serve starts s. Its stop function may be called early, for the totals.
func serve(t *testing.T, s Server) (addr string, stop func() Totals) {
	ctx, cancel := context.WithCancel(t.Context())
	l, err := Listen(ctx, "127.0.0.1:0")
	must(t, err)
	var totals Totals
	ready, done := make(chan struct{}), make(chan error, 1)
	go func() {
		var err error
		totals, err = s.Serve(ctx, l, func() { close(ready) })
		done <- err
	}()
	select {
	case <-ready:
	case err := <-done:
		t.Fatal(err)
	}
	stop = sync.OnceValue(func() Totals {
		cancel()
		must(t, <-done)
		return totals
	})
	t.Cleanup(func() { stop() })
	return l.Addr().String(), stop
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dial(t *testing.T, addr string) *net.TCPConn {
	c, err := net.Dial("tcp", addr)
	must(t, err)
	t.Cleanup(func() { c.Close() })
	must(t, c.SetDeadline(time.Now().Add(time.Minute)))
	return c.(*net.TCPConn)
}

func exchange(t *testing.T, c net.Conn, request, want string) {
	t.Helper()
	_, err := io.WriteString(c, request)
	must(t, err)
	got := make([]byte, len(want))
	if _, err := io.ReadFull(c, got); err != nil || string(got) != want {
		t.Fatalf("said %q and got %q, want %q: %v", request, got, want, err)
	}
}

// flood writes until the connection takes no more, and returns what it took.
func flood(t *testing.T, c net.Conn) []byte {
	var sent []byte
	for block := make([]byte, 1<<20); len(sent) < 256<<20; {
		rand.Read(block)
		must(t, c.SetWriteDeadline(time.Now().Add(50*time.Millisecond)))
		n, err := c.Write(block)
		sent = append(sent, block[:n]...)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return sent
		}
		must(t, err)
	}
	t.Fatal("the server reads on, though it cannot write")
	return nil
}

func TestStalledReaderHoldsUpOnlyItself(t *testing.T) {
	eachEngine(t, func(t *testing.T, s Server) {
		addr, stop := serve(t, s)
		stalled := dial(t, addr)
		sent := flood(t, stalled)
		exchange(t, dial(t, addr), "hello", "hello")

		// After a half-close it still gets all that it is owed, and then the end.
		must(t, stalled.CloseWrite())
		if got, err := io.ReadAll(stalled); err != nil || !bytes.Equal(got, sent) {
			t.Fatalf("got %d bytes for %d, or other ones: %v", len(got), len(sent), err)
		}
		total := int64(len(sent) + len("hello"))
		if got, want := stop(), (Totals{Conns: 2, Received: total, Sent: total, Peak: 2}); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestResetLeavesNothingForTheNextConnection(t *testing.T) {
	eachEngine(t, func(t *testing.T, s Server) {
		s.Reply, s.Size = "Pong!", 4
		addr, _ := serve(t, s)
		stalled, halfway := dial(t, addr), dial(t, addr)
		flood(t, stalled)
		exchange(t, halfway, "PingPi", "Pong!")
		for _, c := range []*net.TCPConn{stalled, halfway} {
			must(t, errors.Join(c.SetLinger(0), c.Close()))
		}
		for range 4 {
			c := dial(t, addr)
			exchange(t, c, "PingPi", "Pong!")
			exchange(t, c, "ngPingPin", "Pong!Pong!")
			must(t, c.CloseWrite())
			if rest, err := io.ReadAll(c); err != nil || len(rest) > 0 {
				t.Fatalf("part of a request got %q: %v", rest, err)
			}
		}
	})
}

func TestAnswerIsBounded(t *testing.T) {
	for _, c := range []struct{ reply, request int }{{4, 4}, {30_000, 1}, {1, 1 << 20}, {7, 3}, {3, 7}} {
		r := newResponder(strings.Repeat("x", c.reply), c.request)
		out, rest := r.answer(make([]byte, r.readSize), c.request-1)
		if total := r.readSize + c.request - 1; len(out) > chunk || len(out)/c.reply*c.request+rest != total {
			t.Errorf("%+v: %d bytes gave %d, and left %d", c, total, len(out), rest)
		}
	}
}

func TestMoreThan1024Descriptors(t *testing.T) {
	eachEngine(t, func(t *testing.T, s Server) {
		s.Threads = 3
		addr, stop := serve(t, s)
		l := smallLoad(addr)
		l.Conns, l.Active, l.Requests = 1100, 100, 3
		wantMetrics(t, runLoad(t, l), map[string]float64{"ops": 300, "errors": 0, "connections": 1100})
		// Each idle connection made one request.
		if got, want := stop(), (Totals{Conns: 1100, Received: 130_000, Sent: 130_000, Peak: 1100}); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
