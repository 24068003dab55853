package sctp

import (
	"cmp"
	"encoding/binary"
	"io"
	"unsafe"

	"golang.org/x/sys/unix"
)

// slotSize is enough for most signalling messages. A longer one takes several slots.
const slotSize = 2048

// A receiveSlot is the memory that the kernel fills for one part.
type receiveSlot struct {
	vector  unix.Iovec
	control receiveControl
	data    [slotSize]byte
}

// A receiver reads parts with recvmmsg.
type receiver struct {
	socket  *socket
	attempt func(fd uintptr) bool // tryReceive, bound once so that a read allocates nothing

	slots   []receiveSlot
	headers []mmsghdr
	parts   []part
	inEvent bool // the next buffer holds more of a long event
}

func (r *receiver) init(s *socket) {
	r.socket = s
	r.attempt = r.tryReceive
}

// receive waits for the kernel, and returns the parts that it read into at least count slots.
// They are valid until the next call. There may be none, if it read only events that we ignore.
func (r *receiver) receive(count int) ([]part, error) {
	if count > len(r.slots) {
		r.allocate(count)
	}
	r.parts = r.parts[:0]
	err := r.socket.raw.Read(r.attempt)
	return r.parts, r.socket.netError(err)
}

// allocate replaces the slots with count new ones, and points a header at each.
func (r *receiver) allocate(count int) {
	r.slots = make([]receiveSlot, count)
	r.headers = make([]mmsghdr, count)
	for i := range r.slots {
		slot, header := &r.slots[i], &r.headers[i]
		slot.vector.Base = &slot.data[0]
		slot.vector.SetLen(slotSize)
		header.Iov = &slot.vector
		header.SetIovlen(1)
		header.Control = (*byte)(unsafe.Pointer(&slot.control))
		header.SetControllen(int(unsafe.Sizeof(slot.control)))
	}
}

// tryReceive reports false if there is nothing to read yet.
func (r *receiver) tryReceive(fd uintptr) bool {
	n, errno := mmsg(unix.SYS_RECVMMSG, fd, r.headers, 0)
	if errno != 0 && errno != unix.EAGAIN {
		// recvmmsg reports the loss of the association ahead of the messages that came before it.
		// So save the error, and read again.
		r.socket.lossErrno.CompareAndSwap(0, uintptr(errno))
		n, errno = mmsg(unix.SYS_RECVMMSG, fd, r.headers, 0)
	}
	if errno != 0 {
		lost := unix.Errno(r.socket.lossErrno.Load())
		if lost == 0 {
			return false
		}
		r.parts = append(r.parts, part{event: lost})
		return true
	}
	for i := range n {
		r.addPart(int(fd), &r.headers[i], &r.slots[i])
	}
	return true
}

// addPart adds what the kernel put in a slot, and makes the slot ready for the next call.
func (r *receiver) addPart(fd int, header *mmsghdr, slot *receiveSlot) {
	data := slot.data[:header.length]
	last := header.Flags&unix.MSG_EOR != 0

	// The kernel has overwritten this length with the number of bytes that it used.
	header.SetControllen(int(unsafe.Sizeof(slot.control)))

	switch {
	case len(data) == 0:
		r.parts = append(r.parts, part{event: io.EOF})
	case header.Flags&msgNotification != 0:
		if !r.inEvent {
			r.addEvent(fd, data)
		}
		r.inEvent = !last
	default:
		m := Message{Data: data, Stream: slot.control.stream, Protocol: binary.BigEndian.Uint32(slot.control.protocol[:])}
		r.parts = append(r.parts, part{Message: m, last: last})
	}
}

// addEvent adds a part if the notification says that the association restarted or ended.
func (r *receiver) addEvent(fd int, notification []byte) {
	state, ok := parseAssocChange(notification)
	if !ok {
		return
	}
	switch state {
	case stateRestart:
		r.parts = append(r.parts, part{event: ErrRestarted})
	case stateShutdownComplete:
		r.parts = append(r.parts, part{event: io.EOF})
	case stateCommLost:
		r.parts = append(r.parts, part{event: cmp.Or(r.socket.lossCause(fd), unix.ECONNRESET)})
	}
}
