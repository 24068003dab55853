package endpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/busyhour/busyhour/internal/sctptest"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
	"github.com/busyhour/busyhour/sctp"
)

func TestUDP(t *testing.T) { testTransport(t, "udp") }

func TestTCP(t *testing.T) { testTransport(t, "tcp") }

func TestSCTP(t *testing.T) {
	sctptest.Need(t)
	testTransport(t, "sctp")
}

// testTransport has a gateway register over loopback, and its controller get long replies from it.
func testTransport(t *testing.T, network string) {
	for _, encoding := range []Encoding{{}, Binary(binary.BER), Binary(binary.PER)} {
		gateways := make(chan *Peer, 1)
		accept := func(ctx context.Context, from *Peer, request *megaco.Request) ([]megaco.Action, error) {
			gateways <- from
			return new(gateway).handle(ctx, from, request)
		}
		mgc := newEndpoint(t, "mgc", Config{Encoding: encoding, Handler: accept})
		mg := newEndpoint(t, "mg", Config{Encoding: encoding, Handler: new(gateway).handle, MaxMessageSize: 1000})
		controller := must(mg.Dial(t.Context(), network, must(mgc.Listen(network, "127.0.0.1:0")).String()))
		must(controller.Register(t.Context(), coldBoot))
		peer := <-gateways

		var wg sync.WaitGroup
		for range 8 {
			wg.Go(func() {
				reply, err := peer.Call(t.Context(), actions("C=${A=$"+strings.Repeat(",A=$", 499)+"}")...)
				if err != nil || len(reply.Actions) != 1 || len(reply.Actions[0].Commands) != 500 {
					t.Errorf("%v, %v", reply, err)
				}
			})
		}
		wg.Wait()

		controller.Close()
		if network != "udp" {
			<-peer.Done()
			if _, err := peer.Call(t.Context(), actions("C=${A=$}")...); !errors.Is(err, net.ErrClosed) {
				t.Error(err)
			}
		}
	}
}

func TestSCTPMarksItsMessages(t *testing.T) {
	sctptest.Need(t)
	mg := newEndpoint(t, "mg", Config{Handler: new(gateway).handle})
	conn := must(sctp.Dial(t.Context(), must(mg.Listen("sctp", "127.0.0.1:0")).String()))
	defer conn.Close()
	must(conn.WriteBatch([]sctp.Message{{Data: make([]byte, 70_000)}, {Data: []byte("!/1 mgc T=1{C=${A=a}}"), Stream: 1}}))
	if m := must(conn.ReadMessage()); m.Protocol != 7 {
		t.Errorf("%q has the payload protocol %d", m.Data, m.Protocol)
	}
}

func tpkt(message string) []byte {
	size := len(message) + 4
	return append([]byte{3, 0, byte(size >> 8), byte(size)}, message...)
}

// connect returns the far end of a connection in memory that e has accepted.
func connect(e *Endpoint) net.Conn {
	near, far := net.Pipe()
	_, _ = e.serveStream(tpktConn{near, e.config.Timeout}, true)
	return far
}

func expectExchange(t *testing.T, conn net.Conn, id int) {
	t.Helper()
	request := string(tpkt("")) + string(tpkt(fmt.Sprintf("!/1 mgc T=%d{C=${A=a}}", id)))
	must(io.Copy(conn, iotest.OneByteReader(strings.NewReader(request))))
	header := make([]byte, 4)
	must(io.ReadFull(conn, header))
	reply := make([]byte, header[3]-4)
	must(io.ReadFull(conn, reply))
	expect(t, []string{string(reply)}, fmt.Sprintf("!/1 mg\nP=%d{C=...", id))
}

func expectClosed(t *testing.T, conn net.Conn) {
	t.Helper()
	synctest.Wait()
	if _, err := conn.Write(tpkt("")); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("a write gives %v", err)
	}
}

func TestBadAndStalledConnectionsAreClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const limit = 256 << 10
		mg := newEndpoint(t, "mg", Config{Handler: new(gateway).handle, MaxMemory: limit})
		good, unframed, short, halfway, deaf := connect(mg), connect(mg), connect(mg), connect(mg), connect(mg)
		must(unframed.Write([]byte("MEGACO/1")))
		must(short.Write([]byte{3, 0, 0, 3}))
		must(halfway.Write(tpkt("!/1 mgc")[:6]))
		for range 3000 {
			must(deaf.Write(tpkt("!/1 deaf T=1{}")))
		}
		if queued := mg.queuedBytes.Load(); queued == 0 || queued > limit/8+200 {
			t.Errorf("%d bytes are queued", queued)
		}
		expectExchange(t, good, 1)
		expectClosed(t, unframed)
		expectClosed(t, short)
		time.Sleep(mg.config.Timeout)
		expectClosed(t, halfway)
		expectClosed(t, deaf)
		time.Sleep(time.Hour)
		expectExchange(t, good, 2)
		synctest.Wait()
		if queued := mg.queuedBytes.Load(); queued != 0 {
			t.Errorf("%d bytes are still queued", queued)
		}
	})
}

func TestOnlyASilentConnectionIsEvicted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		mg := newEndpoint(t, "mg", Config{Handler: new(gateway).handle, MaxConnections: 2})
		first, silent := connect(mg), connect(mg)
		expectExchange(t, first, 1)
		expectExchange(t, connect(mg), 2)
		expectClosed(t, silent)
		expectClosed(t, connect(mg))
		first.Close()
		synctest.Wait()
		expectExchange(t, connect(mg), 1)
		if executed := mg.Stats().Executed; executed != 2 {
			t.Errorf("%d requests were executed, though one was repeated on a new connection", executed)
		}
	})
}

func TestAPeerThatHasStoppedWritingGetsItsReply(t *testing.T) {
	mg := newEndpoint(t, "mg", Config{Handler: new(gateway).handle, PendingAfter: time.Hour})
	conn := must(net.Dial("tcp", must(mg.Listen("tcp", "127.0.0.1:0")).String())).(*net.TCPConn)
	defer conn.Close()
	must(conn.Write(tpkt("!/1 mgc T=1{C=${A=20ms}}")))
	if err := conn.CloseWrite(); err != nil {
		t.Fatal(err)
	}
	expect(t, []string{string(must(io.ReadAll(conn)))}, string(tpkt("!/1 mg\nP=1{C=1{A=20ms}}")))
}
