package tcp

import (
	"errors"
	"fmt"
	"math"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"github.com/busyhour/busyhour/internal/workload/poll"
)

// shareListener turns a listener into n sockets on the same address. The kernel spreads connections over them.
//
// The first socket was bound without SO_REUSEPORT. So a second server on the same port fails to bind, and cannot
// silently take half of the load.
func shareListener(l net.Listener, n int, noDelay bool) (fds []int, err error) {
	defer func() {
		if err != nil {
			closeAll(fds)
			fds = nil
			err = fmt.Errorf("cannot listen on %v with %d sockets: %w; lower --threads, or raise 'ulimit -n'", l.Addr(), n, err)
		}
	}()

	first, err := detach(l)
	if err != nil {
		return nil, err
	}
	fds = []int{first}
	// An accepted connection inherits TCP_NODELAY, which saves a call for each.
	if err := errors.Join(allowSharing(first), poll.SetNoDelay(first, noDelay)); err != nil {
		return fds, err
	}

	addr, err := unix.Getsockname(first)
	for err == nil && len(fds) < n {
		var fd int
		fd, err = listenBeside(addr)
		if err == nil {
			fds = append(fds, fd)
			err = poll.SetNoDelay(fd, noDelay)
		}
	}
	return fds, err
}

// detach takes a listener's socket away from Go's own poller.
func detach(l net.Listener) (fd int, err error) {
	defer l.Close()
	raw, err := l.(*net.TCPListener).SyscallConn()
	if err != nil {
		return 0, err
	}
	if failed := raw.Control(func(own uintptr) { fd, err = dup(int(own)) }); failed != nil {
		return 0, failed
	}
	return fd, err
}

// listenBeside opens one more listening socket on an address that allows sharing.
func listenBeside(addr unix.Sockaddr) (int, error) {
	family := unix.AF_INET
	if _, ok := addr.(*unix.SockaddrInet6); ok {
		family = unix.AF_INET6
	}
	fd, err := poll.NewSocket(family)
	if err != nil {
		return 0, err
	}
	if family == unix.AF_INET6 {
		_ = unix.SetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY, 0) // as the net package does
	}
	const longestQueue = math.MaxUint16 // the kernel lowers it to net.core.somaxconn
	if err := errors.Join(allowSharing(fd), unix.Bind(fd, addr), unix.Listen(fd, longestQueue)); err != nil {
		unix.Close(fd)
		return 0, err
	}
	return fd, nil
}

func allowSharing(fd int) error {
	return os.NewSyscallError("setsockopt", errors.Join(
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1),
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEPORT, 1)))
}

func closeAll(fds []int) {
	for _, fd := range fds {
		unix.Close(fd)
	}
}

func dup(fd int) (int, error) {
	copied, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	return copied, os.NewSyscallError("fcntl", err)
}

// fileOf returns a copy of a descriptor, for the parts of Go that want a file.
func fileOf(fd int) (*os.File, error) {
	copied, err := dup(fd)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), "socket"), nil
}
