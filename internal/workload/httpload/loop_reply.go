package httpload

// finish judges and counts a reply, and moves its client on to the next step.
func (l *loop) finish(c *client) {
	st, s, r := &l.stage, c.step, &c.reply
	switch {
	case c.abortReason != succeeded:
		r.outcome, r.cause = c.abortReason, ""
	case r.outcome != succeeded: // the engine has found an error
	case !s.expect.allows(r.status):
		r.outcome = wrongStatus
	case s.keepsHeader:
		l.examine(c)
	}
	if r.outcome != succeeded {
		l.showFailure(c)
		if !r.outcome.wasServed() && r.outcome != wrongStatus {
			r.status = 0 // an incomplete reply counts as none
		}
	}

	l.mu.Lock()
	l.tally.add(st, c)
	l.mu.Unlock()
	if !c.untimed {
		l.rows.add(c, l.epoch)
	}

	st.busy--
	c.step = nil
	c.next++
	if !r.outcome.wasServed() {
		c.forget(s)
	}
	if r.connectFailed() {
		c.notBefore = r.at + reconnectDelay
	}
	if s.pause.most > 0 {
		l.startPause(c, s)
	}

	if st.phase == settingUp {
		// A login that lacked one value may have given another, which the tear-down needs.
		c.needsTeardown = c.needsTeardown || r.outcome.wasServed()
		c.setupFailed = r.outcome != succeeded
		if c.setupFailed {
			return
		}
	}
	l.advance(c)
}

// connectFailed reports whether the request got no working connection. That includes a new one that closed before
// its reply.
func (r *reply) connectFailed() bool {
	return r.outcome == refused || r.outcome == tlsFailed || r.outcome == localError || r.outcome == closed && r.dialed > 0
}

// examine checks a reply, and captures from it. A reply that fails a check may still hold what the tear-down needs.
func (l *loop) examine(c *client) {
	if problem := checkReply(c); problem != "" {
		c.reply.outcome, c.reply.cause = failedCheck, problem
	}
	if len(c.step.captures) > 0 {
		l.capture(c)
	}
}

// startPause begins the pause that follows a step.
func (l *loop) startPause(c *client, after *step) {
	st := &l.stage
	c.pausedUntil = c.reply.at + after.pause.length()

	// With a rate, the set-up's last pause must be over before the schedule starts. Without one, it runs into the
	// next phase and staggers the clients.
	if st.phase == settingUp && l.Rate > 0 {
		st.minEnd = max(st.minEnd, c.pausedUntil)
	}
}

// advance queues a client for its next step, unless it has finished the phase. It skips the steps that need a
// value which the client failed to capture.
func (l *loop) advance(c *client) {
	st := &l.stage
	for c.next < len(st.steps) && !c.has(st.steps[c.next].needs) {
		c.forget(st.steps[c.next])
		c.next++
		l.mu.Lock()
		l.tally.skipped++
		l.mu.Unlock()
	}
	if c.next == len(st.steps) {
		// The first repeated step is never skipped: it needs only values from the set-up.
		c.next = 0
		if c.passes == 0 || !st.repeats() {
			return
		}
		c.pass++
	}

	if st.IsPaced() {
		c.notBefore = 0 // the schedule makes the ramp, and keeps the clients from spinning
	}
	c.notBefore = max(c.notBefore, c.pausedUntil)
	if c.notBefore > 0 && c.notBefore > l.engine.now() {
		st.sleeping.add(c)
	} else {
		c.notBefore = 0
		st.ready.Push(c)
	}
}
