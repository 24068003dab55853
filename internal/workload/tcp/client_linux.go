package tcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/workload/poll"
)

// A client is a shard that runs in this process: one event loop and its connections. It uses epoll directly,
// because a load that costs more CPU than its server measures only itself. Its times are on the loop's clock.
type client struct {
	share
	payload
	loop   *poll.Loop
	dialer poll.Dialer
	buf    []byte // for reading; all connections share it
	conns  []conn // the active ones come first
	stage  stage
	talked time.Duration // the length of the talk steps of earlier rounds
}

// A stage is a client's state during one step.
type stage struct {
	step
	tally
	load.Pacer
	origin time.Duration    // what the tally's times count from
	busy   int              // how many connections wait for a connect or a reply
	free   load.Queue[conn] // connections that await their turn
	err    error
}

func newClient(ctx context.Context, s share) (*client, error) {
	loop, err := poll.NewLoop(ctx)
	if err != nil {
		return nil, err
	}
	c := &client{
		share:   s,
		payload: newPayload(s.Size, s.Expect),
		loop:    loop,
		dialer:  poll.NewDialer(s.Target, s.Connects, s.Index),
		buf:     make([]byte, chunk),
		conns:   make([]conn, s.Conns),
	}
	c.dialer.NoDelay = s.NoDelay
	for i := range c.conns {
		c.conns[i] = conn{index: i, window: firstWindow(s.FirstID + i)}
	}
	poll.GrowDescriptorTable(s.Conns * s.Threads)
	return c, nil
}

// do takes one step. The loop watches the context that newClient was given.
func (c *client) do(_ context.Context, s step) (tally, error) {
	now := c.loop.Now()
	c.stage = stage{step: s, tally: c.newTally(), origin: now - c.talked, free: load.NewQueue[conn](len(c.conns))}
	st := &c.stage
	st.Pacer = load.Pacer{Began: now, End: load.Never}

	switch s {
	case stepOpen:
		for i := range c.conns {
			st.free.Push(&c.conns[i])
		}
	case stepWarm:
		c.startTalking(0, c.Warmup)
		c.OwnSchedule.Passed = c.Warmup
	case stepTalk:
		c.startTalking(c.Requests, c.Duration)
	case stepClose:
		c.closeConns()
	default:
		return tally{}, fmt.Errorf("there is no step %q", s)
	}

	completed := c.run()
	if s == stepTalk {
		c.countUnsent(completed)
		c.talked += c.loop.Now() - st.Began
		c.OwnSchedule.Passed = c.Warmup + c.talked
	}
	return st.tally, st.err
}

// startTalking queues the active connections, each to make the given number of requests. If that is 0, they talk
// for the duration d instead.
func (c *client) startTalking(requests int, d time.Duration) {
	st := &c.stage
	st.Schedule = c.OwnSchedule
	if requests == 0 {
		requests = math.MaxInt
		st.End = st.Began + d
	}
	for i := range c.Active {
		if k := &c.conns[i]; k.state == idle {
			k.left = requests
			k.since = 0
			st.free.Push(k)
		}
	}
}

// run is the event loop. It returns true when the step has nothing left to do, and false if it was interrupted or
// failed.
func (c *client) run() (completed bool) {
	st := &c.stage
	// To find timeouts, the loop scans all connections now and then. That is cheaper than a timer for each request.
	sweepEvery := max(c.Timeout/8, time.Millisecond)
	sweep := st.Began + sweepEvery
	for st.err == nil {
		if now := c.loop.Now(); now >= sweep {
			c.expire(now)
			sweep = now + sweepEvery
		}

		next := c.sendDue()
		if c.Active == 0 && st.End != load.Never && c.loop.Now() < st.End {
			next = st.End // no connection is active, so only hold them open until the end
		} else if st.busy == 0 && st.free.Len() == 0 {
			return true
		}

		events, err := c.loop.Wait(min(next, sweep))
		if errors.Is(err, poll.ErrStopped) {
			return false
		}
		st.err = cmp.Or(st.err, err)
		for _, e := range events {
			c.handle(&c.conns[e.Token()], e)
		}
	}
	return false
}

// countUnsent counts the requests that were never made, because their connection was lost or none was free.
func (c *client) countUnsent(completed bool) {
	st := &c.stage
	now := c.loop.Now()
	if !completed {
		st.End = min(st.End, now)
		c.abandonAll(now)
	} else if c.Requests > 0 {
		st.AddUnscheduled(int64(c.Active)*int64(c.Requests) - st.Taken)
	}

	limit := int64(math.MaxInt64)
	if c.Requests > 0 {
		limit = int64(c.Active) * int64(c.Requests)
	}
	for due, count := range st.Unsent(limit) {
		st.AddUnsent(due-st.origin, max(now, st.End)-st.origin, count)
	}
}

// abandonAll times the requests that are under way when the load is stopped.
func (c *client) abandonAll(now time.Duration) {
	for i := range c.conns {
		if k := &c.conns[i]; k.state == waiting {
			c.stage.AddAbandoned(k.due-c.stage.origin, now-c.stage.origin)
		}
	}
}

// sendDue starts what is due, and returns when to call it again at the latest.
func (c *client) sendDue() time.Duration {
	st := &c.stage
	batch := load.MaxBatch
	if st.step == stepOpen {
		batch = 1 // a connect costs as much as a batch of requests
	} else if c.unpaced() {
		batch = c.Active // start them all, or the first would crowd out the rest
	}

	for ; st.free.Len() > 0 && st.err == nil; batch-- {
		k, now := st.free.First(), c.loop.Now()
		due, isOver := c.nextTurn(k, now)
		switch {
		case isOver, st.step != stepOpen && k.state == closed:
			// The connection has nothing more to do, and only leaves the queue.
		case due > now:
			return min(due, st.End)
		case batch <= 0:
			return poll.AtOnce
		case st.step == stepOpen:
			c.dial(k)
		default:
			c.sendRequest(k, now, due)
		}
		st.free.Pop()
	}
	return load.Never
}

// unpaced reports whether each reply is followed at once by the next request.
func (c *client) unpaced() bool { return c.Rate == 0 && c.Pause == 0 }

// nextTurn returns when the next turn, which is k's, is due, and whether the step is over instead.
func (c *client) nextTurn(k *conn, now time.Duration) (due time.Duration, isOver bool) {
	// More connects at once would overflow the server's accept queue, and the kernel retries only after a second.
	// The limit is lifted after a timeout, so that a dead server does not cost one timeout for each batch.
	const maxOpening = 128
	st := &c.stage
	switch {
	case st.step != stepOpen:
		due, isOver = st.Next(now)
		if c.Pause > 0 {
			due = max(due, k.since)
		}
		return due, isOver
	case c.Ramp > 0:
		return st.Began + load.Schedule{Ramp: c.Ramp}.JoinTime(k.index, c.Conns), false
	case st.busy >= maxOpening && st.Timeouts == 0:
		return load.Never, false
	}
	return now, false
}

// expire gives up on the connections that have waited too long.
func (c *client) expire(now time.Duration) {
	for i := range c.conns {
		if k := &c.conns[i]; k.busy() && now-k.since > c.Timeout {
			c.timeOut(k)
		}
	}
}

func (c *client) closeConns() {
	for i := range c.conns {
		c.conns[i].close()
	}
}

func (c *client) close() {
	c.closeConns()
	c.loop.Close()
}
