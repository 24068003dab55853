package load

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// NewAlarm returns an alarm that is not set.
func NewAlarm() Alarm {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return newRuntimeAlarm()
	}
	file := os.NewFile(uintptr(fd), "timerfd")
	raw, _ := file.SyscallConn() // fails only for a nil file
	return kernelAlarm{file, raw}
}

// A kernelAlarm is an Alarm that uses a timerfd. The descriptor is non-blocking, so Wait parks its goroutine in
// Go's network poller and holds no thread.
type kernelAlarm struct {
	file *os.File
	raw  syscall.RawConn // keeps the descriptor from being closed and reused during a call
}

func (a kernelAlarm) Set(after time.Duration) {
	setting := unix.ItimerSpec{Value: unix.NsecToTimespec(int64(max(after, 1)))} // 0 would stop it
	// Both calls fail only when the alarm is closed.
	_ = a.raw.Control(func(fd uintptr) { _ = unix.TimerfdSettime(int(fd), 0, &setting, nil) })
}

func (a kernelAlarm) Wait() {
	var expirations [8]byte
	_, _ = a.file.Read(expirations[:]) // fails only when the alarm is closed
}

func (a kernelAlarm) Close() { a.file.Close() }
