package poll

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// Special arguments of Loop.Wait, which need no alarm.
const (
	AtOnce time.Duration = 0
	Never  time.Duration = math.MaxInt64
)

// ErrStopped is what a Loop's Wait returns once its context has ended.
var ErrStopped = errors.New("interrupted")

// A Loop is a Set with a clock, an alarm and a context. Its times are durations since it was made, which are
// cheaper to read than a time.Time. It reserves the negative tokens for itself.
type Loop struct {
	*Set
	epoch   time.Time
	cancel  *CancelFD
	alarm   int           // a timerfd, since epoll's own timeout is in whole milliseconds
	alarmAt time.Duration // when the alarm is set to ring, or Never
}

const (
	cancelToken = -1
	alarmToken  = -2
)

// NewLoop returns a loop that runs until ctx ends.
func NewLoop(ctx context.Context) (*Loop, error) {
	set, err := NewSet()
	if err != nil {
		return nil, err
	}
	cancel, err := NewCancelFD(ctx)
	if err != nil {
		set.Close()
		return nil, err
	}

	l := &Loop{Set: set, epoch: time.Now(), cancel: cancel, alarmAt: Never}
	l.alarm, err = unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC)
	err = os.NewSyscallError("timerfd_create", err)
	if err == nil {
		err = l.Add(cancel.FD, unix.EPOLLIN, cancelToken)
	}
	if err == nil {
		// Edge-triggered, so that the timerfd never has to be read.
		err = l.Add(l.alarm, unix.EPOLLIN|unix.EPOLLET, alarmToken)
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// Now returns the time on the loop's clock.
func (l *Loop) Now() time.Duration { return time.Since(l.epoch) }

// Wait returns the pending events, or waits for some until the clock reads until. It may return early with none.
// The events are valid until the next call. Each change of until, other than to AtOnce or Never, costs a system
// call.
func (l *Loop) Wait(until time.Duration) ([]Event, error) {
	timeout := Forever
	if until == AtOnce {
		timeout = 0
	} else if err := l.setAlarm(until); err != nil {
		return nil, err
	}
	events, err := l.Set.Wait(timeout)

	// Act on the loop's own events, and leave the rest to the caller.
	events = slices.DeleteFunc(events, func(e Event) bool {
		switch e.Token() {
		case cancelToken:
			err = ErrStopped
		case alarmToken:
			l.alarmAt = Never
		}
		return e.Token() < 0
	})
	return events, err
}

func (l *Loop) setAlarm(at time.Duration) error {
	if at == l.alarmAt || at == Never {
		return nil
	}
	l.alarmAt = at
	in := unix.NsecToTimespec(int64(max(1, at-l.Now()))) // zero would disarm it
	return os.NewSyscallError("timerfd_settime", unix.TimerfdSettime(l.alarm, 0, &unix.ItimerSpec{Value: in}, nil))
}

// Close frees the loop, and leaves its connections open.
func (l *Loop) Close() {
	l.Set.Close()
	l.cancel.Close()
	unix.Close(l.alarm)
}

// A CancelFD is a descriptor that becomes readable when a context ends, so that an
// event loop can wait for that too.
type CancelFD struct {
	FD   int
	file *os.File    // owns FD, so that a late write cannot reach a descriptor that was closed and reused
	stop func() bool // stops watching the context
}

// NewCancelFD returns a descriptor that becomes readable when ctx ends.
func NewCancelFD(ctx context.Context) (*CancelFD, error) {
	fd, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("eventfd", err)
	}
	file := os.NewFile(uintptr(fd), "cancel")
	stop := context.AfterFunc(ctx, func() { _ = binary.Write(file, binary.NativeEndian, uint64(1)) })
	return &CancelFD{FD: fd, file: file, stop: stop}, nil
}

// Close frees the descriptor.
func (c *CancelFD) Close() {
	c.stop()
	c.file.Close()
}
