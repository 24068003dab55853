package sctp

import (
	"net"
	"os"
	"sync/atomic"
	"syscall"
)

// errInvalid is the kernel's answer to a message that cannot be sent as it is.
const errInvalid = syscall.EINVAL

// A socket is a non-blocking descriptor on Go's network poller.
type socket struct {
	file   *os.File
	raw    syscall.RawConn
	closed atomic.Bool

	// lossErrno is the errno that ended the association, or 0. The kernel reports it only
	// once, perhaps to a writer. So it is kept here for the reader.
	lossErrno atomic.Uintptr
}

func (s *socket) close() error {
	if s.closed.Swap(true) {
		return net.ErrClosed
	}
	return s.file.Close()
}

// netError replaces package os's error for a closed file with package net's.
func (s *socket) netError(err error) error {
	if err != nil && s.closed.Load() {
		return net.ErrClosed
	}
	return err
}
