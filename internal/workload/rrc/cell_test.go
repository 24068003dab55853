package rrc

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/corpus"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/peer"
	"github.com/busyhour/busyhour/internal/workload/rrc/pdu"
)

// patient is longer than anything here should take.
const patient = time.Minute

// An enb is a running eNodeB. Stopping it gives its summary.
type enb struct {
	addr string
	stop func() string
}

func goENB(t testing.TB, config CellConfig) enb {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	cell := NewCell(config)
	var serving sync.WaitGroup
	serving.Go(func() { cell.Serve(ctx, l) })
	stop := func() string {
		cancel()
		serving.Wait()
		return cell.Summary()
	}
	t.Cleanup(func() { stop() })
	return enb{l.Addr().String(), stop}
}

func erlangENB(t testing.TB, config CellConfig) enb {
	t.Setenv("XDG_CACHE_HOME", filepath.Join(corpus.Repository(), ".cache"))
	e, err := peer.BuildErlang()
	if errors.Is(err, peer.ErrMissing) {
		corpus.Missing(t, "Erlang/OTP with asn1")
	} else if err != nil {
		t.Fatal(err)
	}
	cmd := e.ENB(&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, config.PeerParams(), config.MaxUEs+config.Subscribers)
	pipe, err := cmd.StdoutPipe()
	err = errors.Join(err, cmd.Start())
	if err != nil {
		t.Fatal(err)
	}
	stdout := bufio.NewReader(pipe)
	stop := sync.OnceValue(func() string {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		rest, _ := io.ReadAll(stdout)
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
		return strings.TrimSpace(string(rest))
	})
	t.Cleanup(func() { stop() })
	line, _ := stdout.ReadString('\n')
	return enb{strings.TrimSpace(strings.TrimPrefix(line, "listening on ")), stop}
}

// eachENB holds both eNodeBs to the same behaviour, and the same final summary.
func eachENB(t *testing.T, config CellConfig, summary string, test func(t *testing.T, addr string)) {
	for name, start := range map[string]func(testing.TB, CellConfig) enb{"go": goENB, "erlang": erlangENB} {
		t.Run(name, func(t *testing.T) {
			e := start(t, config)
			test(t, e.addr)
			if got := e.stop(); summary != "" && got != summary {
				t.Errorf("got  %s\nwant %s", got, summary)
			}
		})
	}
}

func dial(t testing.TB, addr string) *link {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	l := newLink(conn, patient)
	go l.route(func(frame) {})
	return l
}

func newTestUE(l *link, id uint32) *ue {
	return &ue{phone: newPhone(id), id: id, link: l, inbox: l.open(id)}
}

// sequence returns what a phone sends.
func sequence(p *phone) []func(*codec) message {
	return []func(*codec) message{p.request, p.setupComplete, p.securityModeComplete, p.capabilityInformation, p.reconfigurationComplete, p.detach}
}

// gaveUp reads replies up to a release, and reports whether that ended no attach.
func gaveUp(t *testing.T, u *ue) bool {
	for {
		f, err := u.inbox.next()
		var c codec
		err = errors.Join(err, c.decode(f.message))
		if err != nil {
			t.Fatal(err)
		}
		if release := c.dlDCCH.Message.GetC1().GetConnectionRelease().GetForm().GetR8(); release != nil {
			return release.Redirect == nil
		}
	}
}

func TestAFaultCostsOnlyThatUE(t *testing.T) {
	raw := func(on channel, uper string) func(*codec) message {
		return func(*codec) message { return message{on, []byte(uper)} }
	}
	p, other := newPhone(1), newPhone(2)
	otherTransaction, defenceless, foreign := p, p, p
	otherTransaction.identity++
	other.identity = p.identity
	defenceless.integrity = 0
	foreign.bands = []pdu.Band{{Number: 64}}
	failures := []struct {
		name  string
		after int // good messages
		build func(*codec) message
	}{
		{"a truncated request", 0, raw(ulCCCH, "\x50")},
		{"an empty message", 1, raw(ulDCCH, "")},
		{"no such channel", 1, raw(9, "\x00")},
		{"a downlink message", 1, p.setup},
		{"a second request", 1, p.request},
		{"out of order", 1, p.securityModeComplete},
		{"no integrity algorithm", 1, defenceless.setupComplete},
		{"another transaction", 2, otherTransaction.securityModeComplete},
		{"none of our bands", 3, foreign.capabilityInformation},
		{"a detach too soon", 4, p.detach},
		{"another's detach", 5, other.detach},
	}
	const summary = "11 attached, 0 rejected, 11 failed, 0 expired, 0 dropped, 0 active"
	eachENB(t, CellConfig{Work: 3, MaxUEs: 10, Guard: patient}, summary, func(t *testing.T, addr string) {
		l := dial(t, addr)
		// Neither of these names a UE that has a context.
		if _, err := l.conn.Write([]byte("\x00\x02ab" + "\x00\x06\x00\x00\x00\x09\x03\xff")); err != nil {
			t.Fatal(err)
		}
		for _, fault := range failures {
			u := newTestUE(l, 1)
			for _, build := range sequence(&p)[:fault.after] {
				u.send(build)
			}
			u.send(fault.build)
			if !gaveUp(t, u) {
				t.Errorf("%s: the attach went through", fault.name)
			}
			if err := u.attach(); err != nil {
				t.Errorf("after %s, the same id cannot attach: %v", fault.name, err)
			}
		}
	})
}

func TestGuardTimerFreesAContext(t *testing.T) {
	const summary = "0 attached, 0 rejected, 0 failed, 2 expired, 0 dropped, 0 active"
	eachENB(t, CellConfig{MaxUEs: 1, Guard: 50 * time.Millisecond}, summary, func(t *testing.T, addr string) {
		l := dial(t, addr)
		for id := range uint32(2) {
			u := newTestUE(l, id)
			u.send(u.request)
			if !gaveUp(t, u) {
				t.Error("a silent UE attached")
			}
		}
	})
}

func TestAFullCellRejectsUntilAConnectionDrops(t *testing.T) {
	eachENB(t, CellConfig{MaxUEs: 1, Guard: patient}, "", func(t *testing.T, addr string) {
		holder := newTestUE(dial(t, addr), 1)
		holder.send(holder.request)
		holder.expect("RRCConnectionSetup", holder.setup)
		if holder.err != nil {
			t.Fatal(holder.err)
		}
		if err := newTestUE(dial(t, addr), 1).attach(); !errors.Is(err, rejected(time.Second)) {
			t.Fatalf("a second UE got %v", err)
		}
		storm := Storm{Addr: addr, UEs: 1, Conns: 1, Timeout: patient}
		if rec, err := storm.Run(t.Context()); err != nil || rec.Status != measure.Failed || rec.Metrics["rejected"] != 1 {
			t.Fatalf("a storm against the full cell gave %+v, %v", rec, err)
		}

		holder.link.conn.Close()
		storm.UEs, storm.Retries = 2, 30
		if rec, err := storm.Run(t.Context()); err != nil || rec.Metrics[measure.Ops] != 2 {
			t.Errorf("after the drop, a storm that retries gave %+v, %v", rec, err)
		}
	})
}

// FuzzCell checks that after any stream of bytes, every context is freed.
func FuzzCell(f *testing.F) {
	var stream []byte
	p := newPhone(1)
	for _, build := range sequence(&p) {
		stream = frame{1, build(new(codec))}.appendTo(stream)
	}
	f.Add(stream)
	f.Fuzz(func(t *testing.T, stream []byte) {
		ours, theirs := net.Pipe()
		go func() { _, _ = io.Copy(io.Discard, ours) }()
		go func() {
			_, _ = ours.Write(stream)
			ours.Close()
		}()
		cell := NewCell(CellConfig{MaxUEs: 4})
		l := newLink(theirs, patient)
		l.route(func(f frame) { cell.firstContact(l, f) })
		cell.running.Wait()
		if cell.active.Load() != 0 || len(l.inboxes) != 0 {
			t.Fatal(cell.Summary())
		}
	})
}
