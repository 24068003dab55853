//go:build linux

package sctp_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/busyhour/busyhour/internal/sctptest"
	"github.com/busyhour/busyhour/sctp"
)

// quickTimers sets SCTP_RTOINFO, so that a lost packet is noticed in a tenth of a second.
func quickTimers(raw syscall.RawConn) error {
	const rtoInfo = 0
	value, err := binary.Append(nil, binary.NativeEndian, struct{ Association, Initial, Max, Min uint32 }{0, 100, 100, 100})
	if err != nil {
		return err
	}
	controlErr := raw.Control(func(fd uintptr) { err = unix.SetsockoptString(int(fd), unix.IPPROTO_SCTP, rtoInfo, string(value)) })
	return errors.Join(controlErr, err)
}

// shell runs a command that changes the guest's network.
func shell(t *testing.T, command string) {
	t.Helper()
	sctptest.NeedGuest(t)
	if out, err := exec.Command("sh", "-ec", command).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", command, err, out)
	}
}

// blackhole drops every packet to a loopback address, until restore is called or the test ends.
func blackhole(t *testing.T, ip string) (restore func()) {
	t.Helper()
	shell(t, "ip route add blackhole "+ip+" table local; ip route flush cache")
	restore = func() { shell(t, "ip route del "+ip+" table local || true") }
	t.Cleanup(restore)
	return restore
}

func wantIPs(t *testing.T, addr any, want ...string) {
	t.Helper()
	var got []string
	for _, ip := range addr.(*sctp.Addr).IPs {
		got = append(got, ip.String())
	}
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("the addresses are %v, want %v", got, want)
	}
}

func port(l *sctp.Listener) uint16 { return l.Addr().(*sctp.Addr).Port }

func TestAddressFamilies(t *testing.T) {
	sctptest.NeedGuest(t) // it listens on every address, and needs IPv6
	for _, c := range []struct{ listen, dial string }{
		{":0", "127.0.0.1"},
		{":0", "[::1]"},
		{"0.0.0.0:0", "localhost"},
		{"[::]:0", "127.0.0.1"},
		{"[::1]:0", "[::1]"},
		{"[::1]/127.0.0.1:0", "127.0.0.1/[::1]"},
	} {
		l := listen(t, sctp.Config{}, c.listen)
		client, server := dial(t, sctp.Config{}, fmt.Sprintf("%s:%d", c.dial, port(l))), accept(t, l)
		write(t, client, c.listen)
		wantText(t, server, c.listen)
		if slices.ContainsFunc(server.RemoteAddr().(*sctp.Addr).IPs, netip.Addr.Is4In6) {
			t.Errorf("%v: the peer is %v", c, server.RemoteAddr())
		}
	}
}

func TestManyAddresses(t *testing.T) {
	all := &sctp.Addr{}
	for i := range 100 {
		all.IPs = append(all.IPs, netip.AddrFrom4([4]byte{127, 0, 1, byte(i + 1)}))
	}
	l := listen(t, sctp.Config{}, all.String())
	client := dial(t, sctp.Config{}, fmt.Sprintf("127.0.1.1:%d", port(l)))
	if got := len(client.RemoteAddr().(*sctp.Addr).IPs); got != len(all.IPs) {
		t.Errorf("the peer has %d addresses, want %d", got, len(all.IPs))
	}
}

func TestMultiHoming(t *testing.T) {
	config := sctp.Config{Local: "127.0.2.1/127.0.2.2:0", Control: quickTimers}
	l := listen(t, config, "127.0.1.1/127.0.1.2:0")
	client, server := dial(t, config, fmt.Sprintf("127.0.1.1:%d", port(l))), accept(t, l)
	wantIPs(t, l.Addr(), "127.0.1.1", "127.0.1.2")
	wantIPs(t, client.RemoteAddr(), "127.0.1.1", "127.0.1.2")
	wantIPs(t, client.LocalAddr(), "127.0.2.1", "127.0.2.2")
	wantIPs(t, server.RemoteAddr(), "127.0.2.1", "127.0.2.2")

	blackhole(t, "127.0.1.1")
	write(t, client, "by the other path")
	wantText(t, server, "by the other path")

	second := dial(t, config, fmt.Sprintf("127.0.1.1/127.0.1.2:%d", port(l)))
	write(t, second, "set up by the other path")
	wantText(t, accept(t, l), "set up by the other path")
}

func TestPeerStopsAnswering(t *testing.T) {
	l := listen(t, sctp.Config{}, "127.0.1.1:0")
	client := dial(t, sctp.Config{Local: "127.0.2.1:0", Control: quickTimers}, l.Addr().String())
	accept(t, l)
	blackhole(t, "127.0.1.1")
	write(t, client, "into the void")
	wantReadError(t, client, syscall.ETIMEDOUT)
}

func TestRestart(t *testing.T) {
	l := listen(t, sctp.Config{}, "127.0.1.1:0")
	first, server := dial(t, sctp.Config{Local: "127.0.2.1:0"}, l.Addr().String()), accept(t, l)
	write(t, first, "before")
	write(t, server, "sync")
	wantText(t, first, "sync")

	// The server does not hear the abort, so to it the client has crashed.
	restore := blackhole(t, "127.0.1.1")
	check(t, first.Abort())
	restore()
	second := dial(t, sctp.Config{Local: first.LocalAddr().String()}, l.Addr().String())
	write(t, second, "after")

	batch := make([]sctp.Message, 8)
	if n, err := server.ReadBatch(batch); n != 1 || string(batch[0].Data) != "before" {
		t.Fatalf("read %d messages and %v, want only the one from before", n, err)
	}
	wantReadError(t, server, sctp.ErrRestarted)
	wantText(t, server, "after")
	write(t, server, "welcome back")
	wantText(t, second, "welcome back")
}

func TestDialRefused(t *testing.T) {
	l := listen(t, sctp.Config{}, "127.0.0.1:0")
	check(t, l.Close())
	_, err := sctp.Dial(t.Context(), l.Addr().String())
	wantError(t, err, syscall.ECONNREFUSED)
}

func TestDialUnanswered(t *testing.T) {
	l := listen(t, sctp.Config{}, "127.0.1.1:0")
	blackhole(t, "127.0.1.1")
	before := openFiles(t)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err := sctp.Dial(ctx, l.Addr().String())
	wantError(t, err, context.DeadlineExceeded)

	if after := openFiles(t); after != before {
		t.Errorf("%d files are open, and %d were before", after, before)
	}
}

func TestContextBoundsOnlyTheSetup(t *testing.T) {
	l := listen(t, sctp.Config{}, "127.0.0.1:0")
	ctx, cancel := context.WithCancel(t.Context())
	client, err := sctp.Dial(ctx, l.Addr().String())
	cancel()
	check(t, err)
	defer client.Close()
	server := accept(t, l)
	write(t, client, "hello")
	wantText(t, server, "hello")

	_, err = sctp.Dial(ctx, l.Addr().String())
	wantError(t, err, context.Canceled)
}

func TestPortInUse(t *testing.T) {
	l := listen(t, sctp.Config{}, "127.0.0.1:0")
	address := l.Addr().String()
	check(t, l.Close())

	l = listen(t, sctp.Config{}, address)
	_, err := sctp.Listen(address)
	wantError(t, err, syscall.EADDRINUSE)

	// An association that is still up does not keep a new listener from the port.
	dial(t, sctp.Config{}, address)
	accept(t, l)
	check(t, l.Close())
	listen(t, sctp.Config{}, address)
}

func openFiles(t *testing.T) int {
	files, err := os.ReadDir("/proc/self/fd")
	check(t, err)
	return len(files)
}

// Both of our ends could swap the octets alike, so this test looks at the packet.
func TestProtocolOnTheWire(t *testing.T) {
	sctptest.NeedGuest(t) // a raw socket sees every association
	client, _ := pair(t, sctp.Config{})
	raw, err := net.ListenPacket("ip4:132", "127.0.0.1")
	check(t, err)
	defer raw.Close()
	check(t, raw.SetDeadline(time.Now().Add(hangTimeout)))
	check(t, client.WriteMessage(sctp.Message{Data: []byte("data"), Stream: 5, Protocol: 60}))

	// A DATA chunk ends with its stream, its sequence number, its protocol and its data.
	const want = "\x00\x05" + "\x00\x00" + "\x00\x00\x00\x3c" + "data"
	for packet := make([]byte, 2048); ; {
		n, _, err := raw.ReadFrom(packet)
		check(t, err)
		if got := string(packet[:n]); strings.HasSuffix(got, "data") {
			if !strings.HasSuffix(got, want) {
				t.Errorf("the packet is %x, and should end with %x", got, want)
			}
			return
		}
	}
}

func TestNoDelayedAck(t *testing.T) {
	for want, noDelay := range map[uint32]bool{2: false, 1: true} {
		var packetsPerAck uint32
		readOption := func(raw syscall.RawConn) error {
			return raw.Control(func(fd uintptr) {
				const delayedSack = 16
				var info [3]uint32 // struct sctp_sack_info
				size := uint32(unsafe.Sizeof(info))
				_, _, errno := unix.Syscall6(unix.SYS_GETSOCKOPT, fd, unix.IPPROTO_SCTP, delayedSack,
					uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&size)), 0)
				if errno == 0 {
					packetsPerAck = info[2]
				}
			})
		}
		listen(t, sctp.Config{NoDelayedAck: noDelay, Control: readOption}, "127.0.0.1:0")
		if packetsPerAck != want {
			t.Errorf("with NoDelayedAck %t, one acknowledgement is for %d packets, want %d", noDelay, packetsPerAck, want)
		}
	}
}
