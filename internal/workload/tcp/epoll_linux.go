package tcp

import (
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An epoll keeps its descriptors in the kernel, so that a wait costs only as
// much as there is to do.
type epoll struct {
	fd     int
	events [256]unix.EpollEvent
}

func newEpoll() (*epoll, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	return &epoll{fd: fd}, os.NewSyscallError("epoll_create1", err)
}

// control gives fd the events to watch for, and a token to report them under.
func (e *epoll) control(op, fd int, events uint32, token int) error {
	return os.NewSyscallError("epoll_ctl", unix.EpollCtl(e.fd, op, fd, &unix.EpollEvent{Events: events, Fd: int32(token)}))
}

// poll waits for events, for ever if the timeout is negative.
func (e *epoll) poll(timeout time.Duration) ([]unix.EpollEvent, error) {
	// A busy loop need not sleep, and so need not offer its thread's work to another.
	n, _, errno := syscall.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(e.fd), uintptr(unsafe.Pointer(&e.events)), uintptr(len(e.events)), 0, 0, 0)
	if errno == 0 && (n > 0 || timeout == 0) {
		return e.events[:n], nil
	}
	found, err := unix.EpollWait(e.fd, e.events[:], int(timeout.Milliseconds()))
	if err == unix.EINTR {
		return nil, nil
	}
	return e.events[:max(found, 0)], os.NewSyscallError("epoll_wait", err)
}

func (e *epoll) change(fd int, from, to interest) error {
	op := unix.EPOLL_CTL_MOD
	if from == nothing {
		op = unix.EPOLL_CTL_ADD
	} else if to == nothing {
		op = unix.EPOLL_CTL_DEL
	}
	return e.control(op, fd, [...]uint32{readable: unix.EPOLLIN, writable: unix.EPOLLOUT}[to], fd)
}

func (e *epoll) wait(ready []int, timeout time.Duration) ([]int, error) {
	events, err := e.poll(timeout)
	for _, event := range events {
		ready = append(ready, int(event.Fd))
	}
	return ready, err
}

func (e *epoll) close() { unix.Close(e.fd) }
