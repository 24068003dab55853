package load

import (
	"iter"
	"math"
	"time"
)

// Never is a time that no load reaches. Another time can be added to it without overflow.
const Never time.Duration = math.MaxInt64 / 2

// MaxBatch is how many turns an event loop may take before it looks for replies. Without a limit, replies would
// wait for the loop, and that wait would count as the server's latency.
const MaxBatch = 64

// gracePeriod is how long after the end of a phase an overdue turn is still taken. Without it, a loop that wakes a
// little late would count its own delay as unsent work.
const gracePeriod = 50 * time.Millisecond

// A Pacer hands out the turns of one phase to an event loop. It has no clock of its own: the loop passes in the
// time, so a test can simulate it.
type Pacer struct {
	Schedule Schedule
	Began    time.Duration // when the phase began, on the loop's clock
	End      time.Duration // when it ends, or Never
	Taken    int64         // how many turns have been taken; the loop adds one for each
}

// IsPaced reports whether there is a rate. Without one, a turn is due whenever a client is free.
func (p *Pacer) IsPaced() bool { return p.Schedule.Rate > 0 }

// Next returns when the next turn is due, and whether the phase is over instead.
func (p *Pacer) Next(now time.Duration) (due time.Duration, isOver bool) {
	if !p.IsPaced() {
		return now, now >= p.End
	}
	due = p.Began + p.Schedule.Due(p.Taken)
	return due, min(now, due) >= p.End || now >= p.End+gracePeriod
}

// Unsent yields the turns that were due before the end and were not taken. The phase has at most limit turns in
// all. There may be billions, so they come in groups, each with its first due time and its size.
func (p *Pacer) Unsent(limit int64) iter.Seq2[time.Duration, int64] {
	return func(yield func(due time.Duration, count int64) bool) {
		if !p.IsPaced() || p.End == Never {
			return
		}

		const maxGroups = 100_000
		all := min(p.Schedule.TurnsBefore(p.End-p.Began), limit)
		group := 1 + max(0, all-p.Taken)/maxGroups
		for turn := p.Taken; turn < all; turn += group {
			if !yield(p.Began+p.Schedule.Due(turn), min(group, all-turn)) {
				return
			}
		}
	}
}

// A Queue holds the clients that wait for a turn, first in, first out. It is a ring of fixed capacity, and never
// allocates after NewQueue.
type Queue[Client any] struct {
	ring         []*Client
	head, length int
}

// NewQueue returns an empty queue that can hold the given number of clients.
func NewQueue[Client any](capacity int) Queue[Client] {
	return Queue[Client]{ring: make([]*Client, capacity)}
}

// Len returns the number of clients that wait.
func (q *Queue[Client]) Len() int { return q.length }

// First returns the client that has waited longest.
func (q *Queue[Client]) First() *Client { return q.ring[q.head] }

// Pop removes the first client. The queue must not be empty.
func (q *Queue[Client]) Pop() {
	q.length--
	q.head++
	if q.head == len(q.ring) {
		q.head = 0
	}
}

// Push adds a client at the end. The queue must not be full.
func (q *Queue[Client]) Push(c *Client) {
	q.ring[(q.head+q.length)%len(q.ring)] = c
	q.length++
}
