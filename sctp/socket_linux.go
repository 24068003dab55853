package sctp

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const socketFlags = unix.SOCK_NONBLOCK | unix.SOCK_CLOEXEC

// openSocket makes a socket for one association, or for a listener. An IPv6 socket serves IPv4 too.
func openSocket(c Config, ipv6 bool) (*socket, error) {
	family := unix.AF_INET
	if ipv6 {
		family = unix.AF_INET6
	}
	fd, err := unix.Socket(family, unix.SOCK_STREAM|socketFlags, unix.IPPROTO_SCTP)
	if errors.Is(err, unix.EPROTONOSUPPORT) || errors.Is(err, unix.ESOCKTNOSUPPORT) {
		return nil, fmt.Errorf(`%w: load the kernel's module with "sudo modprobe sctp" (for a container, on its host)`, ErrUnsupported)
	}
	if err != nil {
		return nil, os.NewSyscallError("socket", err)
	}
	s := newSocket(fd)
	err = s.control("setsockopt", func(fd int) error { return setOptions(fd, c, ipv6) })
	if err == nil && c.Control != nil {
		err = c.Control(s.raw)
	}
	if err != nil {
		s.file.Close()
		return nil, err
	}
	return s, nil
}

// newSocket puts a non-blocking descriptor on Go's network poller.
func newSocket(fd int) *socket {
	file := os.NewFile(uintptr(fd), "sctp")
	raw, _ := file.SyscallConn() // fails only for a nil file
	return &socket{file: file, raw: raw}
}

// setOptions sets the options that c asks for, and those that the receiver depends on: the stream
// and protocol of each message, and events when the association changes.
func setOptions(fd int, c Config, ipv6 bool) error {
	if ipv6 {
		if err := unix.SetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY, 0); err != nil {
			return err
		}
	}
	if c.NoDelayedAck {
		if err := setOption(fd, optDelayedSack, sackInfo{Frequency: 1}); err != nil {
			return err
		}
	}
	return cmp.Or(
		setOption(fd, optInitMsg, initMsg{OutgoingStreams: uint16(c.Streams), MaxIncomingStreams: math.MaxUint16}),
		setOption(fd, optNoDelay, int32(1)),
		setOption(fd, optRecvRcvInfo, int32(1)),
		setOption(fd, optEvents, struct{ DataIO, Association bool }{Association: true}),
	)
}

// control runs a system call that does not block. The name is that of the call, for its error.
func (s *socket) control(name string, call func(fd int) error) error {
	var callErr error
	if err := s.raw.Control(func(fd uintptr) { callErr = call(int(fd)) }); err != nil {
		return s.netError(err)
	}
	return os.NewSyscallError(name, callErr)
}

func hasIPv6(a *Addr) bool { return a != nil && slices.ContainsFunc(a.IPs, netip.Addr.Is6) }

// bind binds all of an address's hosts. Without any it binds the wildcard.
func (s *socket) bind(local *Addr, ipv6 bool) error {
	if len(local.IPs) == 0 {
		wildcard := netip.IPv4Unspecified()
		if ipv6 {
			wildcard = netip.IPv6Unspecified()
		}
		local = &Addr{IPs: []netip.Addr{wildcard}, Port: local.Port}
	}
	packed, err := packAddr(local)
	if err != nil {
		return err
	}
	return s.control("bind", func(fd int) error {
		// A port that was asked for may still be held by an association that is shutting down.
		if local.Port != 0 {
			if err := unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1); err != nil {
				return err
			}
		}
		return setOption(fd, optBindxAdd, packed)
	})
}

// listenSocket returns a listening socket. For the wildcard address it tries IPv6 first, and falls
// back to IPv4 on a kernel that has no IPv6.
func listenSocket(c Config, local *Addr) (*socket, error) {
	everywhere := len(local.IPs) == 0
	ipv6 := everywhere || hasIPv6(local)
	s, err := openSocket(c, ipv6)
	if everywhere && errors.Is(err, unix.EAFNOSUPPORT) {
		ipv6 = false
		s, err = openSocket(c, ipv6)
	}
	if err != nil {
		return nil, err
	}
	err = s.bind(local, ipv6)
	if err == nil {
		// The kernel lowers the backlog to net.core.somaxconn.
		err = s.control("listen", func(fd int) error { return unix.Listen(fd, math.MaxUint16) })
	}
	if err != nil {
		s.file.Close()
		return nil, err
	}
	return s, nil
}

// accept returns the next association, and the address that it came from.
func (s *socket) accept() (*socket, *Addr, error) {
	var (
		accepted  int
		from      unix.Sockaddr
		acceptErr error
	)
	err := s.raw.Read(func(fd uintptr) bool {
		for {
			accepted, from, acceptErr = unix.Accept4(int(fd), socketFlags)
			if !errors.Is(acceptErr, unix.EINTR) && !errors.Is(acceptErr, unix.ECONNABORTED) {
				return !errors.Is(acceptErr, unix.EAGAIN)
			}
		}
	})
	if err != nil {
		return nil, nil, s.netError(err)
	}
	if acceptErr != nil {
		return nil, nil, os.NewSyscallError("accept4", acceptErr)
	}
	remote := new(Addr)
	switch from := from.(type) {
	case *unix.SockaddrInet4:
		remote = &Addr{IPs: []netip.Addr{netip.AddrFrom4(from.Addr)}, Port: uint16(from.Port)}
	case *unix.SockaddrInet6:
		remote = &Addr{IPs: []netip.Addr{ipFrom16(from.Addr, from.ZoneId)}, Port: uint16(from.Port)}
	}
	return newSocket(accepted), remote, nil
}

// dialSocket returns a socket that has an association with remote. The address local may be nil.
func dialSocket(ctx context.Context, c Config, local, remote *Addr) (*socket, error) {
	ipv6 := hasIPv6(local) || hasIPv6(remote)
	s, err := openSocket(c, ipv6)
	if err != nil {
		return nil, err
	}
	if local != nil {
		err = s.bind(local, ipv6)
	}
	if err == nil {
		err = s.connect(ctx, remote)
	}
	if err != nil {
		s.file.Close()
		return nil, err
	}
	return s, nil
}

// connect starts the handshake, and waits for its result or for the end of ctx.
func (s *socket) connect(ctx context.Context, remote *Addr) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	packed, err := packAddr(remote)
	if err != nil {
		return err
	}
	err = s.control("connect", func(fd int) error { return setOption(fd, optConnectx, packed) })
	if err != nil && !errors.Is(err, unix.EINPROGRESS) {
		return err
	}

	// A deadline in the past wakes the wait below when ctx ends.
	stop := context.AfterFunc(ctx, func() { _ = s.file.SetWriteDeadline(time.Unix(1, 0)) })
	var connectErr error
	err = s.raw.Write(func(fd uintptr) bool {
		connectErr = s.setupResult(int(fd))
		return !errors.Is(connectErr, unix.EAGAIN)
	})
	isStopped := stop()
	if !isStopped {
		return ctx.Err()
	}
	if errors.Is(connectErr, unix.ENOPROTOOPT) { // from ICMP's "protocol unreachable"
		return fmt.Errorf("the peer's machine, or a firewall on the way, does not take SCTP: %w", connectErr)
	}
	return cmp.Or(err, os.NewSyscallError("connect", connectErr))
}

// setupResult returns nil if the association came up, and EAGAIN if it is too soon to tell.
// It peeks at the first event. The socket's state would not do, because the peer may already have
// ended an association that did come up.
func (s *socket) setupResult(fd int) error {
	var event [64]byte
	n, _, err := unix.Recvfrom(fd, event[:], unix.MSG_PEEK)
	if err != nil {
		return err
	}
	if state, ok := parseAssocChange(event[:n]); ok && state == stateCommUp {
		return nil
	}
	return cmp.Or(s.lossCause(fd), unix.ECONNREFUSED)
}

// lossCause returns the errno that ended the association, or 0 if none is known.
func (s *socket) lossCause(fd int) unix.Errno {
	errno, err := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_ERROR) // Reading it clears it.
	if err == nil {
		s.lossErrno.CompareAndSwap(0, uintptr(errno))
	}
	return unix.Errno(s.lossErrno.Load())
}

func (s *socket) localAddr() *Addr  { return s.addr(optLocalAddrs) }
func (s *socket) remoteAddr() *Addr { return s.addr(optPeerAddrs) }

// addr reads the kernel's list of local or of peer addresses, as option says. The result is empty
// if the kernel has none. ENOMEM means that the buffer is too small.
func (s *socket) addr(option int) *Addr {
	const header = 8 // of struct sctp_getaddrs
	for size := 256; ; size *= 4 {
		b := make([]byte, size)
		err := s.control("getsockopt", func(fd int) error { return getOption(fd, option, b) })
		if err == nil {
			return unpackAddr(b[header:])
		}
		if !errors.Is(err, unix.ENOMEM) || size >= 1<<20 {
			return new(Addr)
		}
	}
}

// outgoingStreams returns the number of streams that the peer granted. If the association has ended
// it returns 1, so that callers may still divide by it.
func (s *socket) outgoingStreams() int {
	var st status
	b := make([]byte, binary.Size(st))
	if err := s.control("getsockopt", func(fd int) error { return getOption(fd, optStatus, b) }); err != nil {
		return 1
	}
	_, _ = binary.Decode(b, binary.NativeEndian, &st) // b has the right size
	return max(1, int(st.OutgoingStreams))
}

func (s *socket) shutdown() error {
	err := s.control("shutdown", func(fd int) error { return unix.Shutdown(fd, unix.SHUT_WR) })
	if errors.Is(err, unix.ENOTCONN) {
		return nil // it has ended already, and a read will say how
	}
	return err
}

// abort closes the socket with a linger time of zero, which makes the kernel send ABORT.
func (s *socket) abort() error {
	err := s.control("setsockopt", func(fd int) error {
		return unix.SetsockoptLinger(fd, unix.SOL_SOCKET, unix.SO_LINGER, &unix.Linger{Onoff: 1})
	})
	return cmp.Or(err, s.close())
}
