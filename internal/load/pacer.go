package load

import (
	"iter"
	"math"
	"time"
)

// Never is a time that does not come. A sum with it does not overflow.
const Never time.Duration = math.MaxInt64 / 2

// MaxBatch is how many turns an event loop may take before it looks for replies.
// Otherwise their wait for the loop would count as the server's time.
const MaxBatch = 64

// lastCall is how long after the end a turn that was due before it is still taken.
// So a loop that wakes a little late does not blame the server.
const lastCall = 50 * time.Millisecond

// A Pacer gives out the turns of one phase to an event loop. It has no clock: its
// times are those of the loop's, which a test can simulate.
type Pacer struct {
	Schedule Schedule
	Began    time.Duration
	End      time.Duration // or Never
	Taken    int64         // turns; the loop adds one for each
}

// IsPaced reports whether there is a rate. Without one, a turn is due whenever a client is free.
func (p *Pacer) IsPaced() bool { return p.Schedule.Rate > 0 }

// Next returns when the next turn is due, and whether the phase is over instead.
func (p *Pacer) Next(now time.Duration) (due time.Duration, isOver bool) {
	if !p.IsPaced() {
		return now, now >= p.End
	}
	due = p.Began + p.Schedule.Due(p.Taken)
	return due, min(now, due) >= p.End || now >= p.End+lastCall
}

// Unsent yields the turns that were due before the end and were not taken, of at most so many in all.
// Each is given by its due time, and stands for a count of them: there may be billions.
func (p *Pacer) Unsent(most int64) iter.Seq2[time.Duration, int64] {
	return func(yield func(due time.Duration, count int64) bool) {
		if !p.IsPaced() || p.End == Never {
			return
		}
		const mostGroups = 100_000
		all := min(p.Schedule.TurnsBefore(p.End-p.Began), most)
		group := 1 + max(0, all-p.Taken)/mostGroups
		for turn := p.Taken; turn < all; turn += group {
			if !yield(p.Began+p.Schedule.Due(turn), min(group, all-turn)) {
				return
			}
		}
	}
}

// A Queue holds the clients that await their turn, first come first served.
type Queue[Client any] struct {
	ring         []*Client
	head, length int
}

// NewQueue returns an empty queue with room for so many clients.
func NewQueue[Client any](room int) Queue[Client] {
	return Queue[Client]{ring: make([]*Client, room)}
}

// Len returns how many wait.
func (q *Queue[Client]) Len() int { return q.length }

// First returns the client that has waited longest.
func (q *Queue[Client]) First() *Client { return q.ring[q.head] }

// Pop removes the first.
func (q *Queue[Client]) Pop() {
	q.length--
	q.head++
	if q.head == len(q.ring) {
		q.head = 0
	}
}

// Push adds a client, for which there must be room.
func (q *Queue[Client]) Push(c *Client) {
	q.ring[(q.head+q.length)%len(q.ring)] = c
	q.length++
}
