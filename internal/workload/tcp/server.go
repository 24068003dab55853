package tcp

import (
	"context"
	"fmt"
	"net"
	"sync/atomic"
	"time"
)

// The engines.
const (
	Goroutine = "goroutine"
	Epoll     = "epoll"
	Select    = "select"
)

// Engines lists them all.
var Engines = []string{Epoll, Select, Goroutine}

// acceptPause is how long a server that is out of descriptors waits before it accepts again.
const acceptPause = 100 * time.Millisecond

// A Server echoes what it receives, or answers each request with a fixed reply.
type Server struct {
	Engine  string
	Threads int    // event loops in each process
	Reply   string // if set, the answer to every Size bytes
	Size    int
	NoDelay bool

	Conns      int         // how many connections to start workers for; more start when they are needed
	MaxWorkers int         // the most processes, this one included
	Worker     []string    // the command line that calls Work
	Warn       func(error) `json:"-"`
}

// Listen listens for a Server.
func Listen(ctx context.Context, addr string) (net.Listener, error) {
	// Go's defaults would give one engine work that the others do not have.
	config := net.ListenConfig{KeepAlive: -1}
	config.SetMultipathTCP(false)
	return config.Listen(ctx, "tcp", addr)
}

// Totals are what a server has done, in all of its processes.
type Totals struct{ Conns, Received, Sent, Peak int64 }

func (t Totals) String() string {
	return fmt.Sprintf("%d connections, %d bytes received, %d bytes sent, peak concurrency %d",
		t.Conns, t.Received, t.Sent, t.Peak)
}

// counters lie in memory that a server's processes share, so that the peak is
// that of one moment, and not a sum of several peaks.
type counters struct{ conns, open, peak, received, sent, workers atomic.Int64 }

func (c *counters) totals() Totals {
	return Totals{c.conns.Load(), c.received.Load(), c.sent.Load(), c.peak.Load()}
}

// traffic is counted privately and added at the end, to keep atomics off the hot path.
type traffic struct{ received, sent int64 }

func (c *counters) add(t traffic) {
	c.received.Add(t.received)
	c.sent.Add(t.sent)
}

// A process is what the engines of one process share.
type process struct {
	Server
	responder
	*counters
	capacity int64        // how many connections it has descriptors for
	held     atomic.Int64 // how many it has now
	overflow func()       // called whenever it is too full to accept
}

// canAccept reports whether the process may accept another connection.
func (p *process) canAccept() bool {
	if p.held.Load() < p.capacity {
		return true
	}
	p.overflow()
	return false
}

// opened counts a new connection, and raises the peak if need be.
func (p *process) opened() {
	p.held.Add(1)
	p.conns.Add(1)
	open := p.open.Add(1)
	for {
		peak := p.peak.Load()
		if open <= peak {
			return
		}
		if p.peak.CompareAndSwap(peak, open) {
			return
		}
	}
}

func (p *process) closed() {
	p.held.Add(-1)
	p.open.Add(-1)
}
