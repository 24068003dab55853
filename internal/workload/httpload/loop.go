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
	now() time.Duration
	// send starts the request of c.step, which ends when wait returns c.
	send(c *client)
	// abort makes c's request end soon.
	abort(c *client)
	// wait returns the clients whose reply is set, at the latest when the time
	// comes. Unless eager, it need not return before. They are valid until the next call.
	wait(until time.Duration, eager bool) ([]*client, error)
	close()
}

type phase int

const (
	settingUp phase = iota
	warmingUp
	measured
	tearingDown
)

func (p phase) repeats() bool { return p == warmingUp || p == measured }

const (
	atOnce time.Duration = 0

	// How often a loop looks at its context, and writes out its rows.
	tick = 50 * time.Millisecond
	// How long the requests under way have to finish once the context has ended.
	stopGrace = time.Second
	// A client that cannot connect rests, or it would spin and use up the ports.
	restAfterRefusal = 10 * time.Millisecond
)

// A loop takes some of the clients through the phases, on one goroutine.
type loop struct {
	*plan
	engine   engine
	epoch    time.Time // of the engine's clock
	first    int       // client, of the load's
	clients  []client
	schedule load.Schedule
	rows     rowBuffer
	stage    stage

	mu    sync.Mutex // for watchers, who read the tally
	tally tally
}

// A stage is the state of one phase.
type stage struct {
	phase
	load.Pacer
	steps      []*step
	stopped    time.Duration      // when the context ended, or never
	ready      load.Queue[client] // clients that await their turn
	resting    resting            // clients that await their notBefore
	lastsUntil time.Duration      // at least, for the sake of a pause
	busy       int                // clients that await a reply
	mostTurns  int64
	stalled    bool // a request has timed out
}

func newLoop(r *run, first, clients int) *loop {
	l := &loop{plan: r.plan, first: first, clients: make([]client, clients), tally: r.newTally(), schedule: r.Schedule()}
	l.rows = rowBuffer{to: r.rows, started: r.started}
	for i := range l.clients {
		c := &l.clients[i]
		c.index, c.values = i, make([]value, l.slots)
		c.drawn = make([]int64, len(l.sources))
		c.values[clientSlot] = number(int64(r.FirstClient + first + i))
	}
	return l
}

func (l *loop) startEngine() (err error) {
	if l.ownEngine() {
		l.engine, err = newEpollEngine(l)
	} else {
		l.engine = newNetHTTPEngine(l.plan, len(l.clients))
	}
	if err == nil {
		l.epoch = time.Now().Add(-l.engine.now())
	}
	return err
}

// run returns when the phase has nothing left to do.
func (l *loop) run(ctx context.Context, p phase, began time.Time) error {
	defer l.rows.flush()
	l.startPhase(p, began.Sub(l.epoch))
	st := &l.stage
	if ctx.Err() != nil {
		st.End = st.Began
	}
	for nextCheck := atOnce; ; {
		if now := l.engine.now(); now >= nextCheck {
			nextCheck = l.checkDeadlines(ctx, now)
		}
		woken, due := l.wake(), l.sendDue()
		next := min(woken, due)
		if st.busy == 0 && (next == load.Never || st.phase != tearingDown && l.neverReached()) {
			break
		}
		done, err := l.engine.wait(min(next, nextCheck), due == load.Never || !st.IsPaced())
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
		passes, st.End = math.MaxInt, began+l.Warmup
	case p == measured && l.Requests > 0:
		passes = l.Requests
	case p == measured && l.Duration > 0:
		passes, st.End = math.MaxInt, began+l.Duration
	case p == measured:
		passes = math.MaxInt
	}
	for i := range l.clients {
		c := &l.clients[i]
		if p.repeats() && c.setupFailed || p == tearingDown && !c.needsTeardown && len(l.setup) > 0 {
			continue
		}
		c.next, c.passes, c.notBefore = 0, passes, 0
		if st.Schedule.Ramp > st.Schedule.Passed {
			c.notBefore = began + st.Schedule.JoinTime(i, len(l.clients))
		}
		if !p.repeats() || st.IsPaced() {
			c.pausedUntil = 0 // of the phase before, which would hold up the tear-down or the schedule
		}
		c.pass++
		c.untimed = p == warmingUp
		l.advance(c)
	}
	st.mostTurns = int64(min(float64(st.ready.Len())*float64(passes)*float64(len(st.steps)), 1<<62))
}

// checkDeadlines notices the end of the context and the requests that are overdue. It
// returns when to call it again.
func (l *loop) checkDeadlines(ctx context.Context, now time.Duration) time.Duration {
	st := &l.stage
	l.rows.flush()
	if st.stopped == load.Never && ctx.Err() != nil {
		st.stopped, st.End = now, min(st.End, now)
	}
	next := now + min(tick, l.Timeout)
	for i := range l.clients {
		c := &l.clients[i]
		switch {
		case c.step == nil || c.givenUp != succeeded:
			continue
		case now >= c.sent+l.Timeout:
			c.givenUp, st.stalled = timedOut, true
		case st.repeats() && now >= st.stopped+stopGrace: // what a set-up makes is waited for, to be torn down
			c.givenUp = abandoned
		default:
			next = min(next, c.sent+l.Timeout)
			continue
		}
		l.engine.abort(c)
	}
	return max(next, now+min(tick, l.Timeout/100))
}

// wake readies the clients that have rested, and returns when the next will have.
func (l *loop) wake() time.Duration {
	st := &l.stage
	for ; st.resting.Len() > 0; st.resting.removeFirst() {
		c := st.resting[0]
		if at := min(c.notBefore, st.End); at > l.engine.now() {
			return at
		}
		c.notBefore = 0
		st.ready.Push(c)
	}
	if until := min(st.lastsUntil, st.End); until > 0 && until > l.engine.now() {
		return until
	}
	return load.Never
}

// sendDue sends what is due. It returns when to call it again, or never if
// only a reply can change anything.
func (l *loop) sendDue() time.Duration {
	st := &l.stage
	// More logins at once would overflow a server's queue, and be retried only after
	// a second. But a server that has stopped answering is not waited for in batches.
	const mostUnmeasured = 128
	for sent := 0; st.ready.Len() > 0; st.ready.Pop() {
		c, now := st.ready.First(), l.engine.now()
		due, over := st.Next(now)
		switch {
		case over && (c.next == 0 || !st.repeats() || now >= st.stopped+stopGrace), st.phase != tearingDown && l.neverReached():
			continue
		case over:
			due = now // a pass is finished, since its last steps may undo its first
		case due > now:
			return min(due, st.End)
		case !st.repeats() && st.busy >= mostUnmeasured && !st.stalled:
			return load.Never
		case sent == load.MaxBatch && st.IsPaced():
			return atOnce
		}
		if s := st.steps[c.next]; len(s.sources) > 0 && !l.draw(c, s) {
			c.setupFailed = true // so it takes no more part
			continue
		}
		l.send(c, now, due)
		sent++
	}
	return load.Never
}

// neverReached reports whether the service has been tried once for each client, and
// never reached. A wrong port is then not worth the whole of a load's time.
func (l *loop) neverReached() bool {
	t := &l.tally
	return t.replies == 0 && t.outcomes[refused]+t.outcomes[tlsFailed]+t.outcomes[malformed] >= int64(len(l.clients))
}

func (l *loop) send(c *client, now, due time.Duration) {
	st := &l.stage
	if c.next == 0 {
		c.passes--
	}
	c.requests++
	c.step, c.due, c.sent, c.givenUp, c.reply = st.steps[c.next], due, now, succeeded, reply{body: c.reply.body[:0]}
	if c.step.numbered {
		c.values[requestSlot] = number(c.requests)
	}
	// At the end, all who are in a pause finish their passes at once. That burst is no part of the load.
	c.untimed = c.untimed || now < c.pausedUntil
	st.busy++
	st.Taken++
	l.engine.send(c)
}

// finish judges a reply, and moves its client on.
func (l *loop) finish(c *client) {
	st, s, r := &l.stage, c.step, &c.reply
	switch {
	case c.givenUp != succeeded:
		r.outcome, r.cause = c.givenUp, ""
	case r.outcome != succeeded: // the engine has judged it
	case !s.expect.allows(r.status):
		r.outcome = wrongStatus
	case s.keepsHeader:
		l.examine(c)
	}
	if r.outcome != succeeded {
		l.showFailure(c)
		if !r.outcome.wasServed() && r.outcome != wrongStatus {
			r.status = 0 // a part of a reply counts as none
		}
	}
	l.mu.Lock()
	l.tally.add(st, c)
	l.mu.Unlock()
	if !c.untimed {
		l.rows.add(c, l.epoch)
	}

	st.busy--
	c.step, c.next = nil, c.next+1
	if !r.outcome.wasServed() {
		c.forget(s)
	}
	if r.outcome == refused || r.outcome == tlsFailed || r.outcome == localFault || r.outcome == closed && r.dialed > 0 {
		c.notBefore = r.at + restAfterRefusal
	}
	if s.pause.most > 0 {
		l.startPause(c, s)
	}
	if st.phase == settingUp {
		// A login that lacked one value may have given another, which tear-down needs.
		c.needsTeardown = c.needsTeardown || r.outcome.wasServed()
		c.setupFailed = r.outcome != succeeded
		if c.setupFailed {
			return
		}
	}
	l.advance(c)
}

// examine checks a reply, and captures from it. One that fails a check may still hold what the tear-down needs.
func (l *loop) examine(c *client) {
	if fault := checkReply(c); fault != "" {
		c.reply.outcome, c.reply.cause = failedCheck, fault
	}
	if len(c.step.captures) > 0 {
		l.capture(c)
	}
}

func (l *loop) startPause(c *client, after *step) {
	st := &l.stage
	c.pausedUntil = c.reply.at + after.pause.length()
	// With a rate, a set-up's last pause is over before the schedule starts. Without one it staggers the clients.
	if st.phase == settingUp && l.Rate > 0 {
		st.lastsUntil = max(st.lastsUntil, c.pausedUntil)
	}
}

// advance queues a client for the next step that it has the values for, if any.
func (l *loop) advance(c *client) {
	st := &l.stage
	for ; c.next < len(st.steps) && !c.has(st.steps[c.next].needs); c.next++ {
		c.forget(st.steps[c.next])
		l.mu.Lock()
		l.tally.skipped++
		l.mu.Unlock()
	}
	if c.next == len(st.steps) {
		// The first of the repeated steps needs only what the set-up gave.
		c.next = 0
		if c.passes == 0 || !st.repeats() {
			return
		}
		c.pass++
	}
	if st.IsPaced() {
		c.notBefore = 0 // the schedule keeps the clients from spinning, and does the ramp
	}
	c.notBefore = max(c.notBefore, c.pausedUntil)
	if c.notBefore > 0 && c.notBefore > l.engine.now() {
		st.resting.add(c)
	} else {
		c.notBefore = 0
		st.ready.Push(c)
	}
}

// countUnsent counts the turns that no client was free to take. They are dealt out to the steps in turn.
func (l *loop) countUnsent() {
	if l.neverReached() || l.tally.ranOut != "" {
		return
	}
	st := &l.stage
	now := max(l.engine.now(), st.End)
	l.mu.Lock()
	defer l.mu.Unlock()
	next := 0
	for due, count := range st.Unsent(st.mostTurns) {
		l.tally.measured.AddUnsent(due-st.Began, now-st.Began, count)
		step := &l.tally.steps[st.steps[next].index]
		step.latency.AddMany(int64(now-due), count)
		step.unsent += count
		next = (next + 1) % len(st.steps)
	}
}
