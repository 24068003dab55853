package endpoint

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/text"
)

// A network carries datagrams in memory, on the simulated clock of testing/synctest.
type network struct {
	t                 *testing.T
	loss, duplication float64
	jitter            time.Duration // each copy is delayed by up to this much, which reorders them

	mu     sync.Mutex
	random *rand.Rand
	ports  map[netip.AddrPort]*port
}

// The sizes of the tests that repeat random work. The build tag slow raises them.
var (
	badNetworkSeeds uint64 = 2
	floodSize              = 6000
	damagedMessages        = 3000
)

// simulate runs a test on a simulated clock, with a network that has no loss until the test sets some.
func simulate(t *testing.T, test func(t *testing.T, n *network)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		test(t, &network{t: t, random: rand.New(rand.NewPCG(1, 1)), ports: map[netip.AddrPort]*port{}})
	})
}

type datagram struct {
	from    netip.AddrPort
	payload []byte
}

// A port is a socket on the network.
type port struct {
	network *network
	addr    netip.AddrPort
	inbox   chan datagram
	closed  chan struct{}
}

// open returns a new port, with an IP address of its own.
func (n *network) open() *port {
	n.mu.Lock()
	defer n.mu.Unlock()
	addr := netip.AddrPortFrom(netip.AddrFrom4([4]byte{192, 0, 2, byte(len(n.ports) + 1)}), 2944)
	n.ports[addr] = &port{n, addr, make(chan datagram, 4096), make(chan struct{})}
	return n.ports[addr]
}

func (p *port) WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error) {
	n := p.network
	n.mu.Lock()
	defer n.mu.Unlock()
	target, d := n.ports[to], datagram{p.addr, bytes.Clone(b)}
	deliver := func() {
		select {
		case target.inbox <- d:
		default:
		}
	}
	for more := target != nil; more; more = n.random.Float64() < n.duplication {
		switch {
		case n.random.Float64() < n.loss:
		case n.jitter == 0:
			deliver()
		default:
			time.AfterFunc(time.Duration(n.random.Int64N(int64(n.jitter))), deliver)
		}
	}
	return len(b), nil
}

func (p *port) ReadFromUDPAddrPort(b []byte) (int, netip.AddrPort, error) {
	select {
	case d := <-p.inbox:
		return copy(b, d.payload), d.from, nil
	case <-p.closed:
		return 0, netip.AddrPort{}, net.ErrClosed
	}
}

func (p *port) LocalAddr() net.Addr { return net.UDPAddrFromAddrPort(p.addr) }

func (p *port) Close() error {
	close(p.closed)
	return nil
}

// A node is an endpoint on the network.
type node struct {
	*Endpoint
	socket *socket
	port   *port
}

// newEndpoint returns an endpoint that logs nothing, writes compact text unless it is binary, and is
// closed with the test.
func newEndpoint(t testing.TB, name string, config Config) *Endpoint {
	t.Helper()
	config.MID = megaco.Address{Device: name}
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	if !config.Encoding.isBinary {
		config.Encoding.style |= text.Compact
	}
	e := must(New(config))
	t.Cleanup(func() { e.Close() })
	return e
}

// node returns a new endpoint on a port of its own.
func (n *network) node(name string, config Config) *node {
	e, p := newEndpoint(n.t, name, config), n.open()
	return &node{e, must(e.serveSocket(p, "udp")), p}
}

// peer returns the node's peer at a port, as Dial would.
func (n *node) peer(at *port) *Peer {
	n.mu.Lock()
	defer n.mu.Unlock()
	p := n.peerAt(route{n.socket, at.addr})
	p.contacted = true
	return p
}

// exchange sends a message, and returns all that has come back once the network is idle.
func (p *port) exchange(to *node, message string) []string {
	_, _ = p.WriteToUDPAddrPort([]byte(message), to.port.addr)
	return p.received()
}

// received returns the messages that have come since it was last called, each on one line.
func (p *port) received() (messages []string) {
	synctest.Wait()
	for len(p.inbox) > 0 {
		messages = append(messages, strings.ReplaceAll(string((<-p.inbox).payload), "\n", " "))
	}
	return messages
}

// expect checks a list of messages. A wanted message that ends in "..." gives only the beginning.
func expect(t *testing.T, got []string, want ...string) {
	t.Helper()
	same := len(got) == len(want)
	for i := 0; same && i < len(want); i++ {
		prefix, isPrefix := strings.CutSuffix(want[i], "...")
		same = got[i] == want[i] || isPrefix && strings.HasPrefix(got[i], prefix)
	}
	if !same {
		t.Errorf("\ngot  %q\nwant %q", got, want)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// actions parses the actions of a request from text.
func actions(source string) []megaco.Action {
	var m megaco.Message
	if err := text.Unmarshal([]byte("!/3 x T=1{"+source+"}"), &m); err != nil {
		panic(err)
	}
	return m.Transactions[0].(*megaco.Request).Actions
}

// A gateway gives each request a context of its own, so that a second execution shows.
// A termination named like "2s" makes it take that long.
type gateway struct{ executed atomic.Uint32 }

func (g *gateway) handle(ctx context.Context, _ *Peer, request *megaco.Request) ([]megaco.Action, error) {
	reply := megaco.Action{Context: megaco.ContextID(g.executed.Add(1))}
	for _, c := range request.Actions[0].Commands {
		if delay, err := time.ParseDuration(string(c.Terminations[0])); err == nil {
			select {
			case <-time.After(delay):
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
		reply.Commands = append(reply.Commands, megaco.Command{Verb: c.Verb, Terminations: c.Terminations})
	}
	return []megaco.Action{reply}, nil
}

// gateway returns a node whose handler is that of a gateway.
func (n *network) gateway(config Config) *node {
	config.Handler = new(gateway).handle
	return n.node("mg", config)
}

// addMany returns an action that adds so many terminations.
func addMany(count int) string {
	commands := make([]string, count)
	for i := range commands {
		commands[i] = fmt.Sprint("A=line/", i)
	}
	return "C=${" + strings.Join(commands, ",") + "}"
}

type result struct {
	reply *megaco.Reply
	err   error
}

// start makes a call in the background.
func start(p *Peer, source string) <-chan result {
	done := make(chan result, 1)
	go func() {
		reply, err := p.Call(context.Background(), actions(source)...)
		done <- result{reply, err}
	}()
	return done
}

func withPort(a netip.AddrPort, port int) netip.AddrPort {
	return netip.AddrPortFrom(a.Addr(), uint16(port))
}
