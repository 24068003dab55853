package load

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/busyhour/busyhour/internal/measure"
)

// Sleeper returns a sleep that keeps a schedule's times. It is for one goroutine.
// When ctx ends, the sleep returns at once and frees its timer. So the caller must end ctx.
//
// It sleeps on a timerfd. In an idle program Go's own timers fire up to a
// millisecond late, which would be counted as the server's latency.
func Sleeper(ctx context.Context) func(time.Duration) {
	coarse := func(d time.Duration) { measure.Sleep(ctx, d) }
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return coarse
	}
	timer := os.NewFile(uintptr(fd), "timerfd")
	context.AfterFunc(ctx, func() { timer.Close() })
	raw, err := timer.SyscallConn()
	if err != nil {
		return coarse
	}
	return func(d time.Duration) {
		// Through raw, so that the descriptor cannot be closed and reused meanwhile.
		err := os.ErrClosed
		_ = raw.Control(func(fd uintptr) {
			err = unix.TimerfdSettime(int(fd), 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}, nil)
		})
		if err != nil {
			coarse(d)
			return
		}
		var expirations [8]byte
		_, _ = timer.Read(expirations[:]) // fails only when ctx has ended
	}
}
