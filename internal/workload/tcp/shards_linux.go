package tcp

import (
	"context"
	"fmt"
	"math"
	"net"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/workload/poll"
)

// maxShards is the most event loops that a load can have. Each needs its own block of source addresses.
const maxShards = poll.MaxBlocks

// A share is one shard's part of a load: a Load with its counts divided.
type share struct {
	Load
	Target      *net.TCPAddr
	Index       int
	FirstID     int // the number of its first connection within the whole load
	OwnSchedule load.Schedule
	Connects    int // how many connects the whole load will make
}

// startShards starts the load's event loops. They run in this process if it can hold all the connections, and
// otherwise each in a worker. The caller closes them, even after an error.
func (l Load) startShards(ctx context.Context) ([]shard, error) {
	target, err := net.ResolveTCPAddr("tcp", l.Addr)
	if err != nil {
		return nil, fmt.Errorf("%w; ADDR should be HOST:PORT, as the server printed it", err)
	}
	if target.IP == nil || target.IP.IsUnspecified() {
		target.IP = net.IPv4(127, 0, 0, 1)
	}

	loops := min(l.Threads, l.Conns, maxShards)
	capacity, err := connsPerProcess(loops)
	if err != nil {
		return nil, err
	}
	loops = max(loops, ceilDiv(l.Conns, capacity))
	if loops > maxShards {
		return nil, limitf("%d connections need more than %d processes, as each may open %d files; %s",
			l.Conns, maxShards, fileLimit(), raiseFiles)
	}
	if err := checkTarget(target, l.Conns); err != nil {
		return nil, err
	}

	var shards []shard
	for _, part := range l.divide(target, loops) {
		s, err := part.start(ctx, l.Conns > capacity)
		if err != nil {
			return shards, err
		}
		shards = append(shards, s)
	}
	return shards, nil
}

// divide splits the load into n shares, whose numbers of connections differ by at most one.
func (l Load) divide(target *net.TCPAddr, n int) []share {
	connects := l.Conns * min(l.Rounds, math.MaxInt/l.Conns) // capped to avoid overflow
	shares := make([]share, n)
	firstID := 0
	for i := range shares {
		s := share{Load: l, Target: target, Index: i, FirstID: firstID, Connects: connects}
		s.Conns = ceilDiv(l.Conns-i, n)
		s.Active = ceilDiv(l.Active-i, n)
		s.OwnSchedule = l.Schedule().Share(i, s.Active, l.Active)
		shares[i] = s
		firstID += s.Conns
	}
	return shares
}

// start starts the shard that runs this share.
func (s share) start(ctx context.Context, inWorker bool) (shard, error) {
	if !inWorker {
		return newClient(ctx, s)
	}
	cmd := workerCommand(s.Worker)
	cmd.Stderr = s.Stderr
	w, err := startWorker(cmd, &job{Share: &s})
	return remoteShard{w, func() { fmt.Fprintln(w.orders, interrupt) }}, err
}
