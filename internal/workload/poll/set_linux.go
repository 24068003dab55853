package poll

import (
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An Event tells what a descriptor is ready for. It has the layout of the kernel's.
type Event unix.EpollEvent

// Token returns the token that was given for the descriptor.
func (e Event) Token() int { return int(e.Fd) }

// Readable reports whether a read would find data or an end.
func (e Event) Readable() bool { return e.Events&unix.EPOLLIN != 0 || e.Ended() }

// Ended reports whether the connection is closed or broken. Data may still wait to be read. If the descriptor is
// edge-triggered, no later event reports the end again.
func (e Event) Ended() bool { return e.Events&(unix.EPOLLRDHUP|unix.EPOLLHUP|unix.EPOLLERR) != 0 }

// Forever is the timeout of a wait that has none.
const Forever = -time.Millisecond

// A Set is an epoll instance. The kernel keeps its descriptors, so the cost of a wait depends only on how many are
// ready.
type Set struct {
	fd     int
	events [256]Event
}

// NewSet returns an empty set.
func NewSet() (*Set, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("epoll_create1", err)
	}
	return &Set{fd: fd}, nil
}

// Add gives fd the epoll events to watch for, and a token to report them under.
func (s *Set) Add(fd int, events uint32, token int) error {
	return s.control(unix.EPOLL_CTL_ADD, fd, events, token)
}

// Modify replaces what Add gave.
func (s *Set) Modify(fd int, events uint32, token int) error {
	return s.control(unix.EPOLL_CTL_MOD, fd, events, token)
}

// Remove takes fd out of the set, as closing its last copy also does.
func (s *Set) Remove(fd int) error { return s.control(unix.EPOLL_CTL_DEL, fd, 0, 0) }

func (s *Set) control(op, fd int, events uint32, token int) error {
	return os.NewSyscallError("epoll_ctl", unix.EpollCtl(s.fd, op, fd, &unix.EpollEvent{Events: events, Fd: int32(token)}))
}

// Wait returns the pending events, or waits for some. The timeout counts in whole milliseconds. Wait may return
// early with no events. They are valid until the next call.
func (s *Set) Wait(timeout time.Duration) ([]Event, error) {
	// A busy loop finds events at once. So first ask without blocking, by a raw call that bypasses Go's scheduler.
	n, _, errno := syscall.RawSyscall6(unix.SYS_EPOLL_PWAIT,
		uintptr(s.fd), uintptr(unsafe.Pointer(&s.events)), uintptr(len(s.events)), 0, 0, 0)
	if errno == 0 && n == 0 && timeout != 0 {
		n, _, errno = syscall.Syscall6(unix.SYS_EPOLL_PWAIT,
			uintptr(s.fd), uintptr(unsafe.Pointer(&s.events)), uintptr(len(s.events)), uintptr(timeout.Milliseconds()), 0, 0)
	}
	switch errno {
	case 0:
		return s.events[:n], nil
	case unix.EINTR:
		return nil, nil
	}
	return nil, os.NewSyscallError("epoll_wait", errno)
}

// Close frees the set, and leaves its descriptors open.
func (s *Set) Close() { unix.Close(s.fd) }
