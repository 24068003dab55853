//go:build linux

package sctp_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/sctptest"
	"github.com/busyhour/busyhour/sctp"
)

// hangTimeout ends a test that would wait for ever.
const hangTimeout = time.Minute

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got the error %v, want %v", got, want)
	}
}

func listen(t testing.TB, config sctp.Config, address string) *sctp.Listener {
	t.Helper()
	sctptest.Need(t)
	l, err := config.Listen(address)
	check(t, err)
	t.Cleanup(func() { l.Close() })
	check(t, l.SetDeadline(time.Now().Add(hangTimeout)))
	return l
}

func dial(t testing.TB, config sctp.Config, address string) *sctp.Conn {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), hangTimeout)
	defer cancel()
	conn, err := config.Dial(ctx, address)
	check(t, err)
	t.Cleanup(func() { _ = conn.Abort() })
	check(t, conn.SetDeadline(time.Now().Add(hangTimeout)))
	return conn
}

func accept(t testing.TB, l *sctp.Listener) *sctp.Conn {
	t.Helper()
	conn, err := l.Accept()
	check(t, err)
	t.Cleanup(func() { _ = conn.Abort() })
	check(t, conn.SetDeadline(time.Now().Add(hangTimeout)))
	return conn
}

// pair returns the two ends of an association.
func pair(t testing.TB, config sctp.Config) (client, server *sctp.Conn) {
	t.Helper()
	l := listen(t, config, "127.0.0.1:0")
	return dial(t, config, l.Addr().String()), accept(t, l)
}

func write(t testing.TB, conn *sctp.Conn, text string) {
	t.Helper()
	check(t, conn.WriteMessage(sctp.Message{Data: []byte(text)}))
}

func wantText(t testing.TB, conn *sctp.Conn, want string) {
	t.Helper()
	wantMessage(t, conn, sctp.Message{Data: []byte(want)})
}

func wantMessage(t testing.TB, conn *sctp.Conn, want sctp.Message) {
	t.Helper()
	got, err := conn.ReadMessage()
	check(t, err)
	compare(t, got, want)
}

func compare(t testing.TB, got, want sctp.Message) {
	t.Helper()
	if !bytes.Equal(got.Data, want.Data) || got.Stream != want.Stream || got.Protocol != want.Protocol {
		const format = "%d octets (%.20q) on stream %d of protocol %d"
		t.Fatalf("got "+format+", want "+format,
			len(got.Data), got.Data, got.Stream, got.Protocol, len(want.Data), want.Data, want.Stream, want.Protocol)
	}
}

func wantReadError(t testing.TB, conn *sctp.Conn, want error) {
	t.Helper()
	_, err := conn.ReadMessage()
	wantError(t, err, want)
}

// noise returns size pseudo-random octets, which are the same on every call with that size.
func noise(size int) []byte {
	var seed [32]byte
	binary.BigEndian.PutUint32(seed[:], uint32(size))
	b := make([]byte, size)
	_, _ = rand.NewChaCha8(seed).Read(b)
	return b
}

// background starts f, and returns a function that waits for its error.
func background(f func() error) (wait func() error) {
	done := make(chan error, 1)
	go func() { done <- f() }()
	return func() error { return <-done }
}

// fill writes a message again and again to a peer that does not read, until no more fit. It returns how many did.
func fill(t *testing.T, conn *sctp.Conn, m sctp.Message) (sent int) {
	t.Helper()
	for {
		check(t, conn.SetWriteDeadline(time.Now().Add(500*time.Millisecond)))
		n, err := conn.WriteBatch([]sctp.Message{m, m, m})
		sent += n
		if err != nil {
			wantError(t, err, os.ErrDeadlineExceeded)
		}
		if n == 0 {
			check(t, conn.SetWriteDeadline(time.Now().Add(hangTimeout)))
			return sent
		}
	}
}

func TestStreamsAndProtocols(t *testing.T) {
	client, server := pair(t, sctp.Config{Streams: 300})
	if client.Streams() != 300 || server.Streams() != 300 {
		t.Fatalf("the ends have %d and %d streams", client.Streams(), server.Streams())
	}
	for _, m := range []sctp.Message{{Data: []byte("a"), Protocol: 60}, {Data: []byte("b"), Stream: 299, Protocol: 0x01020304}} {
		check(t, client.WriteMessage(m))
		wantMessage(t, server, m)
		check(t, server.WriteMessage(m))
		wantMessage(t, client, m)
	}
}

func TestInvalidMessages(t *testing.T) {
	client, server := pair(t, sctp.Config{})
	good := sctp.Message{Data: []byte("good")}
	for want, bad := range map[string]sctp.Message{
		"cannot be empty":                      {},
		"no stream 16: the association has 16": {Data: []byte("x"), Stream: 16},
		"net.core.wmem_max":                    {Data: make([]byte, 32<<20)},
	} {
		n, err := client.WriteBatch([]sctp.Message{good, bad, good})
		if n != 1 || err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("sent %d with the error %v, want 1 and %q", n, err, want)
		}
		wantMessage(t, server, good)
	}
	write(t, client, "end")
	wantText(t, server, "end")
}

// The sizes lie around a slot's, a packet's and the socket buffers' (208 KiB).
func TestLargeMessages(t *testing.T) {
	var sent []sctp.Message
	for _, size := range []int{2047, 2048, 2049, 1, 4096, 70_000, 2, 400_000, 3} {
		sent = append(sent, sctp.Message{Data: noise(size), Stream: 3, Protocol: uint32(size)})
	}
	for _, batchSize := range []int{1, 3, 100} {
		client, server := pair(t, sctp.Config{})
		wait := background(func() error {
			_, err := client.WriteBatch(sent)
			return err
		})
		batch := make([]sctp.Message, batchSize)
		for rest := sent; len(rest) > 0; {
			n, err := server.ReadBatch(batch)
			check(t, err)
			for i := range n {
				compare(t, batch[i], rest[i])
			}
			rest = rest[n:]
		}
		check(t, wait())
	}
}

func TestMaxMessageSize(t *testing.T) {
	client, server := pair(t, sctp.Config{MaxMessageSize: 5000})
	for _, size := range []int{5001, 100_000} {
		_, err := client.WriteBatch([]sctp.Message{{Data: noise(5000)}, {Data: noise(size)}, {Data: noise(1)}})
		check(t, err)
		wantMessage(t, server, sctp.Message{Data: noise(5000)})
		wantReadError(t, server, sctp.ErrTooLarge)
		wantMessage(t, server, sctp.Message{Data: noise(1)})
	}
}

func TestBatchesAllocateNothing(t *testing.T) {
	client, server := pair(t, sctp.Config{})
	out, in := make([]sctp.Message, 32), make([]sctp.Message, 32)
	for i := range out {
		out[i].Data = noise(100)
		in[i].Data = make([]byte, 100)
	}
	largest := 0
	allocations := testing.AllocsPerRun(20, func() {
		_, err := client.WriteBatch(out)
		for received := 0; received < len(out) && err == nil; {
			var n int
			n, err = server.ReadBatch(in)
			received += n
			largest = max(largest, n)
		}
		if err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 0 || largest < 2 {
		t.Errorf("%v allocations a batch, and at most %d messages a read", allocations, largest)
	}
}

func TestConcurrentWriters(t *testing.T) {
	const writers, each = 8, 200
	client, server := pair(t, sctp.Config{})
	var group sync.WaitGroup
	defer group.Wait()
	for stream := range uint16(writers) {
		group.Go(func() {
			for i := range each {
				if err := client.WriteMessage(sctp.Message{Data: noise(i + 1), Stream: stream}); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	var received [writers]int
	for range writers * each {
		m, err := server.ReadMessage()
		check(t, err)
		received[m.Stream]++
		compare(t, m, sctp.Message{Data: noise(received[m.Stream]), Stream: m.Stream})
	}
}

func TestFullSendBuffer(t *testing.T) {
	m := sctp.Message{Data: noise(10_000)}
	// blockedWriter returns an association on which a write waits.
	blockedWriter := func(t *testing.T) (client, server *sctp.Conn, sent int, wait func() error) {
		client, server = pair(t, sctp.Config{})
		sent = fill(t, client, m)
		wait = background(func() error {
			for range 100 {
				if err := client.WriteMessage(m); err != nil {
					return err
				}
			}
			return client.Shutdown()
		})
		time.Sleep(50 * time.Millisecond) // if the write has not begun by then, the result is the same
		return client, server, sent, wait
	}

	t.Run("the peer reads", func(t *testing.T) {
		_, server, sent, wait := blockedWriter(t)
		for range sent + 100 {
			wantMessage(t, server, m)
		}
		wantReadError(t, server, io.EOF)
		check(t, wait())
	})
	t.Run("Close", func(t *testing.T) {
		client, _, _, wait := blockedWriter(t)
		check(t, client.Close())
		wantError(t, wait(), net.ErrClosed)
	})
	t.Run("the peer aborts", func(t *testing.T) {
		client, server, _, wait := blockedWriter(t)
		check(t, server.Abort())
		wantReadError(t, client, syscall.ECONNRESET)
		if err := wait(); !errors.Is(err, syscall.ECONNRESET) && !errors.Is(err, syscall.EPIPE) {
			t.Errorf("the write gave %v", err)
		}
	})
}

func TestAbort(t *testing.T) {
	client, server := pair(t, sctp.Config{})
	write(t, client, "last words")
	check(t, client.Abort())
	wantText(t, server, "last words")
	wantReadError(t, server, syscall.ECONNRESET)
	wantReadError(t, server, syscall.ECONNRESET)
	wantError(t, server.WriteMessage(sctp.Message{Data: noise(1)}), syscall.EPIPE)
	wantReadError(t, client, net.ErrClosed)
}

// The kernel reports the cause once, and here the writer gets it.
func TestAbortSeenByWriterFirst(t *testing.T) {
	client, server := pair(t, sctp.Config{})
	check(t, client.Abort())
	var err error
	for err == nil {
		err = server.WriteMessage(sctp.Message{Data: noise(1)})
	}
	wantError(t, err, syscall.ECONNRESET)
	wantReadError(t, server, syscall.ECONNRESET)
}

func TestEndBeforeAccept(t *testing.T) {
	l := listen(t, sctp.Config{}, "127.0.0.1:0")
	for want, end := range map[error]func(*sctp.Conn) error{io.EOF: (*sctp.Conn).Close, syscall.ECONNRESET: (*sctp.Conn).Abort} {
		client := dial(t, sctp.Config{Local: "127.0.0.1:0"}, l.Addr().String())
		write(t, client, "hello")
		check(t, end(client))
		server := accept(t, l)
		wantText(t, server, "hello")
		wantReadError(t, server, want)
		if got, want := server.RemoteAddr().String(), client.LocalAddr().String(); got != want || server.Streams() < 1 {
			t.Errorf("the peer is %s with %d streams, want %s", got, server.Streams(), want)
		}
	}
}

func TestShutdown(t *testing.T) {
	client, server := pair(t, sctp.Config{})
	write(t, server, "unread")
	write(t, client, "goodbye")
	check(t, client.Shutdown())
	if err := client.WriteMessage(sctp.Message{Data: noise(1)}); err == nil {
		t.Error("a write after Shutdown succeeded")
	}
	wantText(t, server, "goodbye")
	wantText(t, client, "unread")
	for _, conn := range []*sctp.Conn{client, server, client, server} {
		if _, err := conn.ReadMessage(); err != io.EOF { //nolint:errorlint // it must be bare
			t.Errorf("got %v, want io.EOF", err)
		}
		check(t, conn.Shutdown())
	}
}

func TestCloseDeliversWhatWasWritten(t *testing.T) {
	client, server := pair(t, sctp.Config{})
	m := sctp.Message{Data: noise(10_000)}
	sent := fill(t, client, m)
	check(t, client.Close())
	for range sent {
		wantMessage(t, server, m)
	}
	wantReadError(t, server, io.EOF)
}

func TestDeadlines(t *testing.T) {
	l := listen(t, sctp.Config{}, "127.0.0.1:0")
	client, server := dial(t, sctp.Config{}, l.Addr().String()), accept(t, l)

	check(t, server.SetReadDeadline(time.Now().Add(10*time.Millisecond)))
	_, err := server.ReadMessage()
	wantError(t, err, os.ErrDeadlineExceeded)
	if netErr, ok := errors.AsType[net.Error](err); !ok || !netErr.Timeout() {
		t.Errorf("%v is not a net.Error that is a timeout", err)
	}
	check(t, server.SetReadDeadline(time.Time{}))
	write(t, client, "still up")
	wantText(t, server, "still up")

	check(t, l.SetDeadline(time.Now().Add(10*time.Millisecond)))
	_, err = l.Accept()
	wantError(t, err, os.ErrDeadlineExceeded)
}

func TestCloseEndsWaits(t *testing.T) {
	l := listen(t, sctp.Config{}, "127.0.0.1:0")
	client, server := dial(t, sctp.Config{}, l.Addr().String()), accept(t, l)
	accepting := background(func() error {
		_, err := l.Accept()
		return err
	})
	reading := background(func() error {
		_, err := server.ReadMessage()
		return err
	})
	time.Sleep(50 * time.Millisecond) // if they have not begun by then, the result is the same

	check(t, l.Close())
	wantError(t, accepting(), net.ErrClosed)
	write(t, server, "outlives the listener")
	wantText(t, client, "outlives the listener")

	check(t, server.Close())
	for _, err := range []error{reading(), l.Close(), server.Close(), server.Abort(), server.Shutdown(), server.SetDeadline(time.Time{})} {
		wantError(t, err, net.ErrClosed)
	}
}

func TestManyAssociationsShareThreads(t *testing.T) {
	const count = 500
	l := listen(t, sctp.Config{}, "127.0.0.1:0")
	threads := pprof.Lookup("threadcreate")
	before := threads.Count()
	var clients []*sctp.Conn
	var echoes []func() error
	for range count {
		clients = append(clients, dial(t, sctp.Config{}, l.Addr().String()))
		server := accept(t, l)
		echoes = append(echoes, background(func() error {
			m, err := server.ReadMessage()
			if err != nil {
				return err
			}
			return server.WriteMessage(m)
		}))
	}
	for i, client := range clients {
		write(t, client, client.LocalAddr().String())
		wantText(t, client, client.LocalAddr().String())
		check(t, echoes[i]())
	}
	if added := threads.Count() - before; added > count/10 {
		t.Errorf("%d readers took %d threads", count, added)
	}
}

// BenchmarkBatch shows what batches save. It means nothing in the guest, whose processor is emulated.
func BenchmarkBatch(b *testing.B) {
	for _, size := range []int{1, 8, 64} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			client, server := pair(b, sctp.Config{})
			out, in := slices.Repeat([]sctp.Message{{Data: noise(100)}}, size), make([]sctp.Message, size)
			for b.Loop() {
				_, err := client.WriteBatch(out)
				for received := 0; received < size && err == nil; {
					var n int
					n, err = server.ReadBatch(in)
					received += n
				}
				if err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*size), "ns/message")
		})
	}
}
