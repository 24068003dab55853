//go:build !linux

package tcp

import (
	"context"
	"io"
	"math"
	"net"
)

// Serve serves l until ctx ends, and closes it. Here it has one engine, and one process.
func (s Server) Serve(ctx context.Context, l net.Listener, ready func()) (Totals, error) {
	defer l.Close()
	if s.Engine != Goroutine {
		return Totals{}, limitf("the %s engine needs Linux; use --engine %s", s.Engine, Goroutine)
	}
	p := process{Server: s, responder: newResponder(s.Reply, s.Size), counters: new(counters), capacity: math.MaxInt64}
	ready()
	p.serveGoroutines(ctx, l)
	return p.totals(), nil
}

var errNeedsLinux = limitf("tcp load needs Linux; the peers' tcp-load does not")

func (Load) startShards(context.Context) ([]shard, error) { return nil, errNeedsLinux }

// Work is a worker process, on Linux.
func Work(io.Reader, io.Writer, func(error)) error { return errNeedsLinux }

// PreparePeer checks a peer's limits, on Linux.
func PreparePeer(int) error { return nil }
