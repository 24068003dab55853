package sctp

import (
	"encoding/binary"
	"net"
	"net/netip"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// This file has the numbers and layouts of Linux's SCTP interface (RFC 6458), which x/sys lacks.

// The socket options, with their names in linux/sctp.h.
const (
	optInitMsg     = 2   // SCTP_INITMSG
	optNoDelay     = 3   // SCTP_NODELAY
	optEvents      = 11  // SCTP_EVENTS
	optStatus      = 14  // SCTP_STATUS
	optDelayedSack = 16  // SCTP_DELAYED_SACK
	optRecvRcvInfo = 32  // SCTP_RECVRCVINFO
	optBindxAdd    = 100 // SCTP_SOCKOPT_BINDX_ADD
	optPeerAddrs   = 108 // SCTP_GET_PEER_ADDRS
	optLocalAddrs  = 109 // SCTP_GET_LOCAL_ADDRS
	optConnectx    = 110 // SCTP_SOCKOPT_CONNECTX
)

// cmsgSndInfo is SCTP_SNDINFO, the type of the control message in a sendControl.
const cmsgSndInfo = 2

// msgNotification is the flag of a received buffer that holds an event.
const msgNotification = 0x8000

// The event SCTP_ASSOC_CHANGE, and the states that it reports.
const (
	eventAssocChange = 0x8001

	stateCommUp           = 0
	stateCommLost         = 1
	stateRestart          = 2
	stateShutdownComplete = 3
)

// parseAssocChange returns the state in a struct sctp_assoc_change, if b starts with one.
func parseAssocChange(b []byte) (state uint16, ok bool) {
	const stateAt = 8 // after the event's type, flags and length
	if len(b) < stateAt+2 || binary.NativeEndian.Uint16(b) != eventAssocChange {
		return 0, false
	}
	return binary.NativeEndian.Uint16(b[stateAt:]), true
}

// initMsg is struct sctp_initmsg. A field of 0 keeps the kernel's default.
type initMsg struct {
	OutgoingStreams    uint16
	MaxIncomingStreams uint16
	MaxAttempts        uint16
	MaxTimeout         uint16
}

// sackInfo is struct sctp_sack_info.
type sackInfo struct {
	_         [2]uint32
	Frequency uint32 // how many packets one acknowledgement may wait for
}

// status is struct sctp_status.
type status struct {
	_               [18]byte
	OutgoingStreams uint16
	_               [156]byte
}

// sendControl is a control message that holds struct sctp_sndinfo.
type sendControl struct {
	header   unix.Cmsghdr
	stream   uint16
	_        uint16
	protocol [4]byte // the kernel passes it on as it is, so it is big-endian
	_        [2]uint32
}

// receiveControl is a control message that holds struct sctp_rcvinfo.
type receiveControl struct {
	header   unix.Cmsghdr
	stream   uint16
	_        [3]uint16
	protocol [4]byte
	_        [4]uint32
}

// mmsghdr is one message of sendmmsg or recvmmsg.
type mmsghdr struct {
	unix.Msghdr
	length uint32
}

// mmsg calls sendmmsg or recvmmsg, and returns how many messages it moved.
func mmsg(call, fd uintptr, headers []mmsghdr, flags uintptr) (int, unix.Errno) {
	for {
		n, _, errno := unix.Syscall6(call, fd, uintptr(unsafe.Pointer(&headers[0])), uintptr(len(headers)), flags, 0, 0)
		if errno == 0 {
			return int(n), 0
		}
		if errno != unix.EINTR {
			return 0, errno
		}
	}
}

// setOption sets an SCTP option to a value of fixed size.
func setOption(fd, option int, value any) error {
	b, err := binary.Append(nil, binary.NativeEndian, value)
	if err != nil {
		return err
	}
	return unix.SetsockoptString(fd, unix.IPPROTO_SCTP, option, string(b))
}

// getOption reads an SCTP option into b.
func getOption(fd, option int, b []byte) error {
	size := uint32(len(b))
	_, _, errno := unix.Syscall6(unix.SYS_GETSOCKOPT, uintptr(fd), unix.IPPROTO_SCTP, uintptr(option),
		uintptr(unsafe.Pointer(&b[0])), uintptr(unsafe.Pointer(&size)), 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// packAddr returns a sockaddr_in or a sockaddr_in6 for each of a's IP addresses, end to end.
func packAddr(a *Addr) ([]byte, error) {
	var b []byte
	for _, ip := range a.IPs {
		if ip.Is4() {
			b = binary.NativeEndian.AppendUint16(b, unix.AF_INET)
			b = binary.BigEndian.AppendUint16(b, a.Port)
			b = append(b, ip.AsSlice()...)
			b = append(b, make([]byte, 8)...) // sin_zero
			continue
		}
		scope, err := zoneIndex(ip.Zone())
		if err != nil {
			return nil, err
		}
		b = binary.NativeEndian.AppendUint16(b, unix.AF_INET6)
		b = binary.BigEndian.AppendUint16(b, a.Port)
		b = binary.BigEndian.AppendUint32(b, 0) // flow label
		b = append(b, ip.AsSlice()...)
		b = binary.NativeEndian.AppendUint32(b, scope)
	}
	return b, nil
}

// unpackAddr is the inverse of packAddr. It stops at the first entry that is neither IPv4 nor IPv6.
func unpackAddr(b []byte) *Addr {
	a := new(Addr)
	for len(b) >= unix.SizeofSockaddrInet4 {
		family, port := binary.NativeEndian.Uint16(b), binary.BigEndian.Uint16(b[2:])
		switch {
		case family == unix.AF_INET:
			a.IPs = append(a.IPs, netip.AddrFrom4([4]byte(b[4:])))
			b = b[unix.SizeofSockaddrInet4:]
		case family == unix.AF_INET6 && len(b) >= unix.SizeofSockaddrInet6:
			a.IPs = append(a.IPs, ipFrom16([16]byte(b[8:]), binary.NativeEndian.Uint32(b[24:])))
			b = b[unix.SizeofSockaddrInet6:]
		default:
			return a
		}
		a.Port = port
	}
	return a
}

// ipFrom16 converts an address of an IPv6 socket, which may be an IPv4-mapped address.
func ipFrom16(octets [16]byte, scope uint32) netip.Addr {
	ip := netip.AddrFrom16(octets).Unmap()
	if scope != 0 && ip.IsLinkLocalUnicast() {
		return ip.WithZone(strconv.FormatUint(uint64(scope), 10))
	}
	return ip
}

// zoneIndex returns the interface that an IPv6 zone names, or 0 for no zone.
func zoneIndex(zone string) (uint32, error) {
	if zone == "" {
		return 0, nil
	}
	if index, err := strconv.ParseUint(zone, 10, 32); err == nil {
		return uint32(index), nil
	}
	link, err := net.InterfaceByName(zone)
	if err != nil {
		return 0, err
	}
	return uint32(link.Index), nil
}
