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

// The times to wait until that need no alarm.
const (
	AtOnce time.Duration = 0
	Never  time.Duration = math.MaxInt64
)

// ErrStopped is what a Loop's Wait returns once its context has ended.
var ErrStopped = errors.New("interrupted")

// A Loop is a Set with a clock. Its times are durations since it was made, which
// take one reading of one clock. Negative tokens are its own.
type Loop struct {
	*Set
	epoch   time.Time
	bell    *CancelFD
	alarm   int // a timerfd, since epoll's own timeout is in milliseconds
	alarmAt time.Duration
}

const (
	bellToken  = -1
	alarmToken = -2
)

// NewLoop returns a loop that runs until ctx ends.
func NewLoop(ctx context.Context) (*Loop, error) {
	set, err := NewSet()
	if err != nil {
		return nil, err
	}
	bell, err := NewCancelFD(ctx)
	if err != nil {
		set.Close()
		return nil, err
	}
	l := &Loop{Set: set, epoch: time.Now(), bell: bell, alarmAt: Never}
	l.alarm, err = unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC)
	err = os.NewSyscallError("timerfd_create", err)
	if err == nil {
		err = errors.Join(l.Add(bell.FD, unix.EPOLLIN, bellToken), l.Add(l.alarm, unix.EPOLLIN|unix.EPOLLET, alarmToken))
	}
	if err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// Now returns the time on the loop's clock.
func (l *Loop) Now() time.Duration { return time.Since(l.epoch) }

// Wait returns the events that there are, or waits for some until the clock
// reads until. It may return early with none. They are valid until the next call.
// Each change of until, other than to AtOnce or Never, costs a system call.
func (l *Loop) Wait(until time.Duration) ([]Event, error) {
	timeout := Forever
	if until == AtOnce {
		timeout = 0
	} else if err := l.setAlarm(until); err != nil {
		return nil, err
	}
	events, err := l.Set.Wait(timeout)
	return slices.DeleteFunc(events, func(e Event) bool {
		switch e.Token() {
		case bellToken:
			err = ErrStopped
		case alarmToken:
			l.alarmAt = Never
		}
		return e.Token() < 0
	}), err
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
	l.bell.Close()
	unix.Close(l.alarm)
}

// A CancelFD is a descriptor that becomes readable when a context ends, so that an
// event loop can wait for that too.
type CancelFD struct {
	FD   int
	file *os.File // so that a late ring cannot reach a descriptor that was reused
	stop func() bool
}

// NewCancelFD returns a bell that rings when ctx ends.
func NewCancelFD(ctx context.Context) (*CancelFD, error) {
	fd, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("eventfd", err)
	}
	file := os.NewFile(uintptr(fd), "bell")
	return &CancelFD{fd, file, context.AfterFunc(ctx, func() { _ = binary.Write(file, binary.NativeEndian, uint64(1)) })}, nil
}

// Close frees the bell.
func (b *CancelFD) Close() {
	b.stop()
	b.file.Close()
}
