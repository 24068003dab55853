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

// A client is a shard: one event loop, and its connections. It is built as the
// epoll engine is, since a load that costs more than its server measures itself.
// Its times are on the loop's clock.
type client struct {
	share
	payload
	loop   *poll.Loop
	dialer poll.Dialer
	buf    []byte
	conns  []conn // those that talk come first
	stage  stage
	talked time.Duration // in earlier rounds
}

// A stage is the state of one step.
type stage struct {
	step
	tally
	load.Pacer
	origin time.Duration    // what the tally's times count from
	busy   int              // connections that await a connect or a reply
	free   load.Queue[conn] // connections that await their turn
	err    error
}

func newClient(ctx context.Context, s share) (*client, error) {
	loop, err := poll.NewLoop(ctx)
	if err != nil {
		return nil, err
	}
	c := &client{share: s, payload: newPayload(s.Size, s.Expect), loop: loop,
		dialer: poll.NewDialer(s.Target, s.Connects, s.Index), buf: make([]byte, chunk), conns: make([]conn, s.Conns)}
	c.dialer.NoDelay = s.NoDelay
	for i := range c.conns {
		c.conns[i] = conn{index: i, window: firstWindow(s.FirstID + i)}
	}
	poll.GrowDescriptorTable(s.Conns * s.Threads)
	return c, nil
}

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
		c.hangUpAll()
	default:
		return tally{}, fmt.Errorf("there is no step %q", s)
	}
	isWhole := c.run()
	if s == stepTalk {
		c.countUnsent(isWhole)
		c.talked += c.loop.Now() - st.Began
		c.OwnSchedule.Passed = c.Warmup + c.talked
	}
	return st.tally, st.err
}

// startTalking readies the active connections to make so many requests each, or else to talk for so long.
func (c *client) startTalking(requests int, d time.Duration) {
	st := &c.stage
	st.Schedule = c.OwnSchedule
	if requests == 0 {
		requests = math.MaxInt
		st.End = st.Began + d
	}
	for i := range c.Active {
		if k := &c.conns[i]; k.state == idle {
			k.left, k.since = requests, 0
			st.free.Push(k)
		}
	}
}

// run is the event loop. It returns when the step has nothing left to do, and reports whether it got that far.
func (c *client) run() (isWhole bool) {
	st := &c.stage
	sweepEvery := max(c.Timeout/8, time.Millisecond)
	for sweep := st.Began + sweepEvery; st.err == nil; {
		if now := c.loop.Now(); now >= sweep {
			c.expire(now)
			sweep = now + sweepEvery
		}
		next := c.sendDue()
		if c.Active == 0 && st.End != load.Never && c.loop.Now() < st.End {
			next = st.End // with no one to talk, the time is spent holding the connections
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

// countUnsent counts the requests that no connection was left, or free, to make.
func (c *client) countUnsent(isWhole bool) {
	st := &c.stage
	now := c.loop.Now()
	if !isWhole {
		st.End = min(st.End, now)
		c.abandonAll(now)
	} else if c.Requests > 0 {
		st.AddUnscheduled(int64(c.Active)*int64(c.Requests) - st.Taken)
	}
	most := int64(math.MaxInt64)
	if c.Requests > 0 {
		most = int64(c.Active) * int64(c.Requests)
	}
	for due, count := range st.Unsent(most) {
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
		batch = 1 // a connect is dear enough to be a batch by itself
	} else if c.unpaced() {
		batch = c.Active // or the first to start would crowd out those yet to
	}
	for ; st.free.Len() > 0 && st.err == nil; batch-- {
		k, now := st.free.First(), c.loop.Now()
		due, isOver := c.nextTurn(k, now)
		switch {
		case isOver, st.step != stepOpen && k.state == closed:
		case due > now:
			return min(due, st.End)
		case batch <= 0:
			return poll.AtOnce
		case st.step == stepOpen:
			c.dial(k)
		default:
			c.ask(k, now, due)
		}
		st.free.Pop()
	}
	return load.Never
}

// unpaced reports whether each reply is followed at once by the next request.
func (c *client) unpaced() bool { return c.Rate == 0 && c.Pause == 0 }

// nextTurn returns when the next turn, which is k's, is due, and whether the step is over instead.
func (c *client) nextTurn(k *conn, now time.Duration) (due time.Duration, isOver bool) {
	// More connects at once would overflow a server's queue, and be retried only
	// after a second. But a server that has stopped answering is not waited for
	// one batch at a time.
	const mostOpening = 128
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
	case st.busy >= mostOpening && st.Timeouts == 0:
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

func (c *client) hangUpAll() {
	for i := range c.conns {
		c.conns[i].hangUp()
	}
}

func (c *client) close() {
	c.hangUpAll()
	c.loop.Close()
}
