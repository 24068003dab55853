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
	// Set makes the alarm ring after the given time. It replaces any earlier setting.
	Set(after time.Duration)
	// Wait blocks until the alarm rings or is closed.
	Wait()
	// Close frees it. It must be called once.
	Close()
}

// A runtimeAlarm is an Alarm that uses Go's own timers. It serves where there is no timerfd.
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

// Sleeper returns a sleep function that is precise enough for a schedule. Only one goroutine may call it. When ctx
// ends, a sleep returns at once and the timer is freed, so the caller must end ctx.
func Sleeper(ctx context.Context) func(time.Duration) {
	alarm := NewAlarm()
	context.AfterFunc(ctx, alarm.Close)
	return func(d time.Duration) {
		alarm.Set(d)
		alarm.Wait()
	}
}
