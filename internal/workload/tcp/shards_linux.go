package tcp

import (
	"context"
	"fmt"
	"math"
	"net"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/workload/poll"
)

// The most event loops in a load. Each has a block of source addresses.
const maxShards = poll.MaxBlocks

// A share is one shard's part of a load: a Load with its counts divided.
type share struct {
	Load
	Target      *net.TCPAddr
	Index       int
	FirstID     int // of its connections, counted through the load
	OwnSchedule load.Schedule
	Connects    int // that the whole load will make
}

// startShards starts the load's event loops: here if all connections fit in this
// process, and else each in a worker. The caller closes them, even on an error.
func (l Load) startShards(ctx context.Context) ([]shard, error) {
	target, err := net.ResolveTCPAddr("tcp", l.Addr)
	if err != nil {
		return nil, fmt.Errorf("%w; ADDR should be HOST:PORT, as the server printed it", err)
	}
	if target.IP == nil || target.IP.IsUnspecified() {
		target.IP = net.IPv4(127, 0, 0, 1)
	}
	loops := min(l.Threads, l.Conns, maxShards)
	room, err := roomForConns(loops)
	if err != nil {
		return nil, err
	}
	loops = max(loops, ceilDiv(l.Conns, room))
	if loops > maxShards {
		return nil, limitf("%d connections need more than %d processes, as each may open %d files; %s", l.Conns, maxShards, fileLimit(), raiseFiles)
	}
	if err := checkTarget(target, l.Conns); err != nil {
		return nil, err
	}

	var shards []shard
	for _, part := range l.divide(target, loops) {
		s, err := part.start(ctx, l.Conns > room)
		if err != nil {
			return shards, err
		}
		shards = append(shards, s)
	}
	return shards, nil
}

func (l Load) divide(target *net.TCPAddr, n int) []share {
	shares, firstID := make([]share, n), 0
	for i := range shares {
		s := share{Load: l, Target: target, Index: i, FirstID: firstID, Connects: l.Conns * min(l.Rounds, math.MaxInt/l.Conns)}
		s.Conns, s.Active = ceilDiv(l.Conns-i, n), ceilDiv(l.Active-i, n)
		s.OwnSchedule = l.Schedule().Share(i, s.Active, l.Active)
		shares[i], firstID = s, firstID+s.Conns
	}
	return shares
}

func (s share) start(ctx context.Context, apart bool) (shard, error) {
	if !apart {
		return newClient(ctx, s)
	}
	cmd := workerCommand(s.Worker)
	cmd.Stderr = s.Stderr
	w, err := startWorker(cmd, &job{Share: &s})
	return remoteShard{w, func() { fmt.Fprintln(w.orders, interrupt) }}, err
}
