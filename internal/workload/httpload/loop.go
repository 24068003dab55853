package httpload

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/load"
)

// An engine carries the requests of one loop's clients. Its times are durations
// on a clock of its own.
type engine interface {
	// now returns the time on the engine's clock.
	now() time.Duration

	// send starts the request of c.step. The client belongs to the engine until wait returns it.
	send(c *client)

	// abort makes c's request end soon. The client still comes back through wait.
	abort(c *client)

	// wait returns the clients whose requests have ended, with their replies set. It returns no later than until.
	// If eager is set, it returns as soon as there is a client. The slice is valid until the next call.
	wait(until time.Duration, eager bool) ([]*client, error)

	close()
}

// A phase is a part of a run that all loops go through together.
type phase int

const (
	settingUp phase = iota
	warmingUp
	measured
	tearingDown
)

// repeats reports whether the phase runs the scenario's repeated steps.
func (p phase) repeats() bool { return p == warmingUp || p == measured }

const (
	// atOnce is a time that has always passed.
	atOnce time.Duration = 0

	// tick is how often a loop looks at its context, and writes out its rows.
	tick = 50 * time.Millisecond

	// stopGrace is how long the requests under way have to finish once the context has ended.
	stopGrace = time.Second

	// reconnectDelay is how long a client waits after a failed connect. Without it, the client would spin and use
	// up the local ports.
	reconnectDelay = 10 * time.Millisecond
)

// A loop takes some of the load's clients through the phases, on one goroutine.
type loop struct {
	*plan
	engine   engine
	epoch    time.Time // when the engine's clock read zero
	first    int       // the index of its first client among the load's
	clients  []client
	schedule load.Schedule
	rows     rowBuffer
	stage    stage

	mu    sync.Mutex // guards tally, which watchers read while the loop runs
	tally tally
}

// A stage is the state of one phase.
type stage struct {
	phase
	load.Pacer
	steps    []*step
	stopped  time.Duration      // when the context ended, or load.Never
	ready    load.Queue[client] // clients that wait for a turn
	sleeping clientHeap         // clients that wait for their notBefore
	minEnd   time.Duration      // the phase lasts at least until then, for a pause to end
	busy     int                // how many clients wait for a reply
	maxTurns int64              // how many requests the phase can make at most
	stalled  bool               // a request has timed out
}

// newLoop returns a loop for the given number of clients, from the index first on. It has no engine yet.
func newLoop(r *run, first, clients int) *loop {
	l := &loop{plan: r.plan, first: first, clients: make([]client, clients), tally: r.newTally(), schedule: r.Schedule()}
	l.rows = rowBuffer{to: r.rows, started: r.started}
	for i := range l.clients {
		c := &l.clients[i]
		c.index = i
		c.values = make([]value, l.slots)
		c.drawn = make([]int64, len(l.sources))
		c.values[clientSlot] = number(int64(r.FirstClient + first + i))
	}
	return l
}

func (l *loop) startEngine() (err error) {
	if l.usesEpoll() {
		l.engine, err = newEpollEngine(l)
	} else {
		l.engine = newNetHTTPEngine(l.plan, len(l.clients))
	}
	if err == nil {
		l.epoch = time.Now().Add(-l.engine.now())
	}
	return err
}

// run is the event loop. It takes the clients through one phase, and returns when that has nothing left to do.
func (l *loop) run(ctx context.Context, p phase, began time.Time) error {
	defer l.rows.flush()
	l.startPhase(p, began.Sub(l.epoch))
	st := &l.stage
	if ctx.Err() != nil {
		st.End = st.Began
	}

	nextCheck := atOnce
	for {
		if now := l.engine.now(); now >= nextCheck {
			nextCheck = l.checkDeadlines(ctx, now)
		}
		nextWake := l.wake()
		nextDue := l.sendDue()
		next := min(nextWake, nextDue)
		if st.busy == 0 && (next == load.Never || l.givesUp()) {
			break
		}

		// While a ready client waits for its turn, a reply cannot make anything due sooner.
		eager := nextDue == load.Never || !st.IsPaced()
		done, err := l.engine.wait(min(next, nextCheck), eager)
		if err != nil {
			return err
		}
		for _, c := range done {
			l.finish(c)
		}
	}

	if p == measured {
		l.countUnsent()
	}
	if p == warmingUp {
		l.schedule.Passed = l.Warmup
	}
	return nil
}

// startPhase resets the stage, and queues each client that takes part for its first step.
func (l *loop) startPhase(p phase, began time.Duration) {
	st := &l.stage
	*st = stage{phase: p, Pacer: load.Pacer{Began: began, End: load.Never}, steps: l.stepsOf(p), stopped: load.Never}
	st.ready = load.NewQueue[client](len(l.clients))
	if p.repeats() {
		st.Schedule = l.schedule
	}

	passes := 1
	switch {
	case p == warmingUp:
		passes = math.MaxInt
		st.End = began + l.Warmup
	case p == measured && l.Requests > 0:
		passes = l.Requests
	case p == measured && l.Duration > 0:
		passes = math.MaxInt
		st.End = began + l.Duration
	case p == measured:
		passes = math.MaxInt
	}

	for i := range l.clients {
		c := &l.clients[i]
		if !l.takesPart(c, p) {
			continue
		}
		c.next = 0
		c.passes = passes
		c.notBefore = 0
		if st.Schedule.Ramp > st.Schedule.Passed {
			c.notBefore = began + st.Schedule.JoinTime(i, len(l.clients))
		}
		if !p.repeats() || st.IsPaced() {
			c.pausedUntil = 0 // a pause from the phase before must not delay the tear-down or the schedule
		}
		c.pass++
		c.untimed = p == warmingUp
		l.advance(c)
	}

	// The product is a float, since passes may be math.MaxInt.
	turns := float64(st.ready.Len()) * float64(passes) * float64(len(st.steps))
	st.maxTurns = int64(min(turns, 1<<62))
}

// takesPart reports whether a client has anything to do in a phase.
func (l *loop) takesPart(c *client, p phase) bool {
	if p == tearingDown {
		return c.needsTeardown || len(l.setup) == 0
	}
	return !p.repeats() || !c.setupFailed
}

// checkDeadlines notices the end of the context, and aborts the requests that are overdue. It returns when to call
// it again.
func (l *loop) checkDeadlines(ctx context.Context, now time.Duration) time.Duration {
	st := &l.stage
	l.rows.flush()
	if st.stopped == load.Never && ctx.Err() != nil {
		st.stopped = now
		st.End = min(st.End, now)
	}

	next := now + min(tick, l.Timeout)
	for i := range l.clients {
		c := &l.clients[i]
		switch {
		case c.step == nil || c.abortReason != succeeded:
			continue
		case now >= c.sent+l.Timeout:
			c.abortReason = timedOut
			st.stalled = true
		case st.repeats() && now >= st.stopped+stopGrace:
			// A set-up request is never abandoned, since the tear-down needs its reply.
			c.abortReason = abandoned
		default:
			next = min(next, c.sent+l.Timeout)
			continue
		}
		l.engine.abort(c)
	}

	// Each call scans all clients, so let a timeout be up to 1% late to keep the calls rare.
	return max(next, now+min(tick, l.Timeout/100))
}

// wake moves the clients whose sleep is over to the ready queue. It returns when the next sleep ends. The end of
// the phase ends every sleep.
func (l *loop) wake() time.Duration {
	st := &l.stage
	for st.sleeping.Len() > 0 {
		c := st.sleeping[0]
		if at := min(c.notBefore, st.End); at > l.engine.now() {
			return at
		}
		c.notBefore = 0
		st.ready.Push(c)
		st.sleeping.removeFirst()
	}
	if until := min(st.minEnd, st.End); until > 0 && until > l.engine.now() {
		return until
	}
	return load.Never
}

// sendDue sends the requests that are due. It returns when to call it again, or load.Never if only a reply can
// make another request due.
func (l *loop) sendDue() time.Duration {
	// More set-up or tear-down requests at once would overflow the server's accept queue, and the kernel retries
	// only after a second. The limit is lifted after a timeout, so that a dead server does not cost one timeout
	// for each batch.
	const maxUnmeasured = 128

	st := &l.stage
	sent := 0
	for st.ready.Len() > 0 {
		c := st.ready.First()
		now := l.engine.now()
		due, over := st.Next(now)
		switch {
		case over && !st.finishesPass(c, now), l.givesUp():
			st.ready.Pop()
			continue
		case over:
			due = now
		case due > now:
			return min(due, st.End)
		case !st.repeats() && st.busy >= maxUnmeasured && !st.stalled:
			return load.Never
		case sent == load.MaxBatch && st.IsPaced():
			return atOnce
		}

		st.ready.Pop()
		if s := st.steps[c.next]; len(s.sources) > 0 {
			if drawn := l.draw(c, s); !drawn {
				c.setupFailed = true // which keeps it out of later phases too
				continue
			}
		}
		l.send(c, now, due)
		sent++
	}
	return load.Never
}

// finishesPass reports whether a client goes on after the end of the phase. It finishes a pass that it has begun,
// since the last steps may undo what the first did.
func (st *stage) finishesPass(c *client, now time.Duration) bool {
	return c.next != 0 && st.repeats() && now < st.stopped+stopGrace
}

// givesUp reports whether the phase ends early because the service cannot be reached. A tear-down is always tried.
func (l *loop) givesUp() bool { return l.stage.phase != tearingDown && l.neverReached() }

// neverReached reports whether there have been as many failed attempts as clients, and no reply at all. The port
// is then probably wrong, and the user should not have to wait for the whole load to learn that.
func (l *loop) neverReached() bool {
	t := &l.tally
	return t.replies == 0 && t.outcomes[refused]+t.outcomes[tlsFailed]+t.outcomes[malformed] >= int64(len(l.clients))
}

// send hands a client's next request to the engine.
func (l *loop) send(c *client, now, due time.Duration) {
	st := &l.stage
	if c.next == 0 {
		c.passes--
	}
	c.requests++
	c.step = st.steps[c.next]
	c.due = due
	c.sent = now
	c.abortReason = succeeded
	c.reply = reply{body: c.reply.body[:0]}
	if c.step.numbered {
		c.values[requestSlot] = number(c.requests)
	}

	// At the end of the phase, all paused clients finish their passes at once. That burst is not timed.
	c.untimed = c.untimed || now < c.pausedUntil
	st.busy++
	st.Taken++
	l.engine.send(c)
}

// countUnsent counts the turns that no client was free to take. It assigns them to the steps in rotation.
func (l *loop) countUnsent() {
	if l.neverReached() || l.tally.ranOut != "" {
		return
	}
	st := &l.stage
	now := max(l.engine.now(), st.End)
	l.mu.Lock()
	defer l.mu.Unlock()
	next := 0
	for due, count := range st.Unsent(st.maxTurns) {
		l.tally.measured.AddUnsent(due-st.Began, now-st.Began, count)
		step := &l.tally.steps[st.steps[next].index]
		step.latency.AddMany(int64(now-due), count)
		step.unsent += count
		next = (next + 1) % len(st.steps)
	}
}
