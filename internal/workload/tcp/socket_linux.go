package tcp

import (
	"context"
	"encoding/binary"
	"net"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Our sockets never block, so recv and send need not tell Go's scheduler. They
// also skip the file layer, which read and write pass through.

func recv(fd int, b []byte) (int, unix.Errno) {
	n, _, errno := syscall.RawSyscall6(unix.SYS_RECVFROM, uintptr(fd), uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)), 0, 0, 0)
	return int(n), errno
}

// send returns how much the socket had room for, which may be nothing.
func send(fd int, b []byte) (int, unix.Errno) {
	n, _, errno := syscall.RawSyscall6(unix.SYS_SENDTO, uintptr(fd), uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)), unix.MSG_NOSIGNAL, 0, 0)
	switch errno {
	case 0:
		return int(n), 0
	case unix.EAGAIN:
		return 0, 0
	}
	return 0, errno
}

// accept leaves out the client's address, which unix.Accept4 would allocate.
func accept(listener int) (int, unix.Errno) {
	fd, _, errno := unix.Syscall6(unix.SYS_ACCEPT4, uintptr(listener), 0, 0, unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0, 0)
	return int(fd), errno
}

func newSocket(family int) (int, error) {
	fd, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	return fd, os.NewSyscallError("socket", err)
}

func setNoDelay(fd int, on bool) error {
	value := 0
	if on {
		value = 1
	}
	return os.NewSyscallError("setsockopt", unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, value))
}

func sockaddr(addr *net.TCPAddr) (family int, sa unix.Sockaddr) {
	if ip := addr.IP.To4(); ip != nil {
		return unix.AF_INET, &unix.SockaddrInet4{Port: addr.Port, Addr: [4]byte(ip)}
	}
	sa6 := &unix.SockaddrInet6{Port: addr.Port, Addr: [16]byte(addr.IP.To16())}
	if zone, err := net.InterfaceByName(addr.Zone); err == nil {
		sa6.ZoneId = uint32(zone.Index)
	}
	return unix.AF_INET6, sa6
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

// growDescriptorTable makes room for n descriptors now. Linux doubles the table
// at need, and each time stalls a threaded process for milliseconds.
func growDescriptorTable(anyFD, n int) {
	if fd, err := unix.FcntlInt(uintptr(anyFD), unix.F_DUPFD_CLOEXEC, n); err == nil {
		unix.Close(fd)
	}
}

// newBell returns a descriptor that becomes readable when ctx ends, so that an
// event loop can wait for that too.
func newBell(ctx context.Context) (fd int, release func(), err error) {
	if fd, err = unix.Eventfd(0, unix.EFD_CLOEXEC); err != nil {
		return 0, nil, os.NewSyscallError("eventfd", err)
	}
	// Through a file, so that a late ring cannot reach a descriptor that was reused.
	bell := os.NewFile(uintptr(fd), "bell")
	stop := context.AfterFunc(ctx, func() { _ = binary.Write(bell, binary.NativeEndian, uint64(1)) })
	return fd, func() { stop(); bell.Close() }, nil
}
