package load

import (
	"context"
	"time"
)

// An Alarm wakes one goroutine at a schedule's times. Any goroutine may set it.
//
// On Linux it is a timerfd. In an idle program Go's own timers fire up to a
// millisecond late, which would be counted as the server's latency.
type Alarm interface {
	// Set has it ring after a time, and no longer when it was set to.
	Set(after time.Duration)
	// Wait returns when it has rung, or is closed.
	Wait()
	// Close frees it. It must be called once.
	Close()
}

// A runtimeAlarm is on Go's own timers.
type runtimeAlarm struct {
	timer  *time.Timer
	closed chan struct{}
}

func newRuntimeAlarm() Alarm { return runtimeAlarm{time.NewTimer(Never), make(chan struct{})} }

func (a runtimeAlarm) Set(after time.Duration) { a.timer.Reset(after) }
func (a runtimeAlarm) Close()                  { close(a.closed) }

func (a runtimeAlarm) Wait() {
	select {
	case <-a.timer.C:
	case <-a.closed:
	}
}

// Sleeper returns a sleep that keeps a schedule's times. It is for one goroutine.
// When ctx ends, the sleep returns at once and frees its timer. So the caller must end ctx.
func Sleeper(ctx context.Context) func(time.Duration) {
	alarm := NewAlarm()
	context.AfterFunc(ctx, alarm.Close)
	return func(d time.Duration) {
		alarm.Set(d)
		alarm.Wait()
	}
}
