package sctp

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A sendSlot describes one message to the kernel.
type sendSlot struct {
	vector  unix.Iovec
	control sendControl
}

// A sender writes messages with sendmmsg.
type sender struct {
	socket  *socket
	attempt func(fd uintptr) bool // trySend, bound once so that a write allocates nothing

	slots   []sendSlot
	headers []mmsghdr // of the call under way

	// The result of trySend.
	sent  int
	errno unix.Errno
}

func (s *sender) init(socket *socket) {
	s.socket = socket
	s.attempt = s.trySend
}

// send waits until the kernel takes the first message, and returns how many it took.
func (s *sender) send(batch []Message) (int, error) {
	if len(batch) > len(s.slots) {
		// Nearly double, so that growing batches seldom allocate. A batch of one still gets one slot.
		s.allocate(min(2*len(batch)-1, maxBatch))
	}
	s.headers = s.headers[:len(batch)]
	for i, m := range batch {
		slot := &s.slots[i]
		slot.vector.Base = unsafe.SliceData(m.Data)
		slot.vector.SetLen(len(m.Data))
		slot.control.stream = m.Stream
		binary.BigEndian.PutUint32(slot.control.protocol[:], m.Protocol)
	}
	err := s.socket.raw.Write(s.attempt)
	for i := range batch {
		s.slots[i].vector.Base = nil // do not keep the caller's memory alive
	}

	switch {
	case err != nil:
		return 0, s.socket.netError(err)
	case s.errno == unix.EMSGSIZE:
		return 0, fmt.Errorf("%w: %d octets do not fit in the send buffer; raise the sysctl net.core.wmem_max",
			ErrTooLarge, len(batch[0].Data))
	case s.errno != 0:
		return 0, os.NewSyscallError("sendmmsg", s.errno)
	}
	return s.sent, nil
}

// allocate replaces the slots with count new ones, and points a header at each.
func (s *sender) allocate(count int) {
	s.slots = make([]sendSlot, count)
	s.headers = make([]mmsghdr, count)
	for i := range s.slots {
		slot, header := &s.slots[i], &s.headers[i]
		slot.control.header = unix.Cmsghdr{Level: unix.IPPROTO_SCTP, Type: cmsgSndInfo}
		slot.control.header.SetLen(int(unsafe.Sizeof(slot.control)))
		header.Iov = &slot.vector
		header.SetIovlen(1)
		header.Control = (*byte)(unsafe.Pointer(&slot.control))
		header.SetControllen(int(unsafe.Sizeof(slot.control)))
	}
}

// trySend reports false if the send buffer is full.
func (s *sender) trySend(fd uintptr) bool {
	s.sent, s.errno = mmsg(unix.SYS_SENDMMSG, fd, s.headers, unix.MSG_NOSIGNAL)
	if s.errno == unix.EMSGSIZE {
		// A message must fit in the send buffer, so enlarge that. If it cannot grow, the error comes again.
		size := min(s.slots[0].vector.Len, math.MaxInt32)
		_ = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_SNDBUF, int(size))
		s.sent, s.errno = mmsg(unix.SYS_SENDMMSG, fd, s.headers, unix.MSG_NOSIGNAL)
	}
	if s.errno == unix.ECONNRESET || s.errno == unix.ETIMEDOUT || s.errno == unix.ECONNABORTED {
		s.socket.lossErrno.CompareAndSwap(0, uintptr(s.errno))
	}
	return s.errno != unix.EAGAIN
}
