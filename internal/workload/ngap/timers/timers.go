// Package timers keeps the timers of an event loop that has millions of them.
//
// A timer is a field of its owner and takes no memory of its own, where one of
// the runtime's would need a closure and start a goroutine when it fires.
package timers

import (
	"container/heap"
	"time"

	"github.com/busyhour/busyhour/internal/load"
)

// A Timer belongs to a value of some type. The zero value is a timer that is not running.
type Timer[Owner any] struct {
	at    time.Duration
	owner *Owner
	place int // in its queue, counted from 1
}

// IsRunning reports whether the timer has been started, and has neither been stopped nor expired.
func (t *Timer[Owner]) IsRunning() bool { return t.place != 0 }

// A Queue holds running timers. It has no clock: its times are those of the loop's.
// A timer must always be used with the same queue.
type Queue[Owner any] struct {
	running byTime[Owner]
}

// Start has a timer expire at a time. One that is running is moved.
func (q *Queue[Owner]) Start(t *Timer[Owner], owner *Owner, at time.Duration) {
	t.at = at
	t.owner = owner
	if t.IsRunning() {
		heap.Fix(&q.running, t.place-1)
	} else {
		heap.Push(&q.running, t)
	}
}

// Stop stops a timer, if it is running.
func (q *Queue[Owner]) Stop(t *Timer[Owner]) {
	if t.IsRunning() {
		heap.Remove(&q.running, t.place-1)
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
		t.place = 0
	}
	q.running = nil
	return owners
}

// byTime is a heap.Interface.
type byTime[Owner any] []*Timer[Owner]

func (h *byTime[Owner]) Len() int           { return len(*h) }
func (h *byTime[Owner]) Less(i, j int) bool { return (*h)[i].at < (*h)[j].at }

func (h *byTime[Owner]) Swap(i, j int) {
	timers := *h
	timers[i], timers[j] = timers[j], timers[i]
	timers[i].place = i + 1
	timers[j].place = j + 1
}

func (h *byTime[Owner]) Push(timer any) {
	t := timer.(*Timer[Owner])
	*h = append(*h, t)
	t.place = len(*h)
}

func (h *byTime[Owner]) Pop() any {
	timers := *h
	last := len(timers) - 1
	t := timers[last]
	t.place = 0
	timers[last] = nil
	*h = timers[:last]
	return t
}
