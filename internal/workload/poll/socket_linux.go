package poll

import (
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Our sockets never block, so Recv and Send need not tell Go's scheduler. They
// also skip the file layer, which read and write pass through.

// Recv reads into b, which must not be empty. It returns EAGAIN if there is nothing to read, and 0 with no errno
// at the end of the stream.
func Recv(fd int, b []byte) (int, unix.Errno) {
	n, _, errno := syscall.RawSyscall6(unix.SYS_RECVFROM, uintptr(fd), uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)), 0, 0, 0)
	return int(n), errno
}

// Send writes as much of b as the socket takes, and returns how much that was, which may be 0. The slice must not
// be empty. An errno means that the connection is broken.
func Send(fd int, b []byte) (int, unix.Errno) {
	n, _, errno := syscall.RawSyscall6(unix.SYS_SENDTO,
		uintptr(fd), uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)), unix.MSG_NOSIGNAL, 0, 0)
	switch errno {
	case 0:
		return int(n), 0
	case unix.EAGAIN:
		return 0, 0
	}
	return 0, errno
}

// Accept accepts a connection as a non-blocking socket. Unlike unix.Accept4, it does not allocate the client's
// address.
func Accept(listener int) (int, unix.Errno) {
	fd, _, errno := unix.Syscall6(unix.SYS_ACCEPT4, uintptr(listener), 0, 0, unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0, 0)
	return int(fd), errno
}

// NewSocket returns a TCP socket that does not block.
func NewSocket(family int) (int, error) {
	fd, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	return fd, os.NewSyscallError("socket", err)
}

// SetNoDelay sets TCP_NODELAY.
func SetNoDelay(fd int, on bool) error {
	value := 0
	if on {
		value = 1
	}
	return os.NewSyscallError("setsockopt", unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, value))
}

// GrowDescriptorTable makes the process's descriptor table large enough for n more, within its limit. Otherwise
// Linux doubles the table during the run, and each doubling stalls a threaded process for milliseconds.
func GrowDescriptorTable(n int) {
	var limit unix.Rlimit
	if n <= 0 || unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return
	}
	anyFD, err := unix.Eventfd(0, unix.EFD_CLOEXEC)
	if err != nil {
		return
	}
	defer unix.Close(anyFD)

	// The table grows when a descriptor with a high number is made, and does not shrink when that is closed.
	highest := int(min(uint64(anyFD+n), limit.Cur-1))
	if fd, err := unix.FcntlInt(uintptr(anyFD), unix.F_DUPFD_CLOEXEC, highest); err == nil {
		unix.Close(fd)
	}
}
