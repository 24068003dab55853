// Package timers keeps the timers of an event loop that has millions of them.
//
// A [Timer] is a field of its owner, so starting one allocates nothing. A timer of Go's runtime
// would need a closure, and would start a goroutine when it fired. A [Queue] is a binary heap
// of the running timers. The loop asks it when the next one expires, and takes the expired
// ones out. Nothing here is safe for concurrent use.
package timers

import (
	"container/heap"
	"time"

	"github.com/busyhour/busyhour/internal/load"
)

// A Timer is a field of a value of type Owner. The zero value is a timer that is not running.
type Timer[Owner any] struct {
	at       time.Duration
	owner    *Owner
	position int // its index in the heap plus 1, or 0 if it is not running
}

// IsRunning reports whether the timer has been started, and has neither been stopped nor expired.
func (t *Timer[Owner]) IsRunning() bool { return t.position != 0 }

// A Queue holds running timers. It has no clock, so the loop passes in every time. A timer must always
// be used with the same queue.
type Queue[Owner any] struct {
	running byTime[Owner]
}

// Start sets a timer to expire at the given time. If it is running already, it is moved.
func (q *Queue[Owner]) Start(t *Timer[Owner], owner *Owner, at time.Duration) {
	t.at = at
	t.owner = owner
	if t.IsRunning() {
		heap.Fix(&q.running, t.position-1)
	} else {
		heap.Push(&q.running, t)
	}
}

// Stop stops a timer, if it is running.
func (q *Queue[Owner]) Stop(t *Timer[Owner]) {
	if t.IsRunning() {
		heap.Remove(&q.running, t.position-1)
	}
}

// Next returns when the first timer expires, or [load.Never].
func (q *Queue[Owner]) Next() time.Duration {
	if len(q.running) == 0 {
		return load.Never
	}
	return q.running[0].at
}

// TakeExpired stops the first timer if it has expired by now, and returns its owner. Otherwise it returns nil.
func (q *Queue[Owner]) TakeExpired(now time.Duration) *Owner {
	if len(q.running) == 0 || q.running[0].at > now {
		return nil
	}
	t := q.running[0]
	q.Stop(t)
	return t.owner
}

// Owners returns the owner of each running timer, in no order.
func (q *Queue[Owner]) Owners() []*Owner {
	owners := make([]*Owner, len(q.running))
	for i, t := range q.running {
		owners[i] = t.owner
	}
	return owners
}

// TakeAll stops every timer, and returns their owners.
func (q *Queue[Owner]) TakeAll() []*Owner {
	owners := q.Owners()
	for _, t := range q.running {
		t.position = 0
	}
	q.running = nil
	return owners
}

// byTime is a [heap.Interface] that keeps each timer's position up to date.
type byTime[Owner any] []*Timer[Owner]

func (h *byTime[Owner]) Len() int           { return len(*h) }
func (h *byTime[Owner]) Less(i, j int) bool { return (*h)[i].at < (*h)[j].at }

func (h *byTime[Owner]) Swap(i, j int) {
	timers := *h
	timers[i], timers[j] = timers[j], timers[i]
	timers[i].position = i + 1
	timers[j].position = j + 1
}

func (h *byTime[Owner]) Push(timer any) {
	t := timer.(*Timer[Owner])
	*h = append(*h, t)
	t.position = len(*h)
}

func (h *byTime[Owner]) Pop() any {
	timers := *h
	last := len(timers) - 1
	t := timers[last]
	t.position = 0
	timers[last] = nil
	*h = timers[:last]
	return t
}
