// Package sctp stands in for the SCTP library that gnbsim uses, with the few names
// that gnbsim needs. It speaks what `busyhour ngap amf --transport tcp` does: TCP,
// with a length of two octets before each message.
//
// It makes one system call for a write, and at most one for a read, as SCTP would.
package sctp

import (
	"bufio"
	"encoding/binary"
	"io"
	"net"
)

// An SCTPAddr is an endpoint. Only its first address is used.
type SCTPAddr struct {
	IPAddrs []net.IPAddr
	Port    int
}

func (a *SCTPAddr) tcp() *net.TCPAddr {
	return &net.TCPAddr{IP: a.IPAddrs[0].IP, Port: a.Port}
}

// SndRcvInfo holds what SCTP would send with a message. TCP has no place for it.
type SndRcvInfo struct {
	PPID uint32
}

// An SCTPConn carries whole messages.
type SCTPConn struct {
	net.Conn
	reader *bufio.Reader
}

// DialSCTP connects over TCP.
func DialSCTP(_ string, local, remote *SCTPAddr) (*SCTPConn, error) {
	conn, err := net.DialTCP("tcp", local.tcp(), remote.tcp())
	if err != nil {
		return nil, err
	}
	return &SCTPConn{Conn: conn, reader: bufio.NewReader(conn)}, nil
}

// GetDefaultSentParam returns nothing of use.
func (*SCTPConn) GetDefaultSentParam() (*SndRcvInfo, error) { return new(SndRcvInfo), nil }

// SetDefaultSentParam does nothing.
func (*SCTPConn) SetDefaultSentParam(*SndRcvInfo) error { return nil }

// Write sends one message. It is safe for concurrent use, because it writes once.
func (c *SCTPConn) Write(message []byte) (int, error) {
	framed := binary.BigEndian.AppendUint16(make([]byte, 0, 2+len(message)), uint16(len(message)))
	if _, err := c.Conn.Write(append(framed, message...)); err != nil {
		return 0, err
	}
	return len(message), nil
}

// SCTPRead receives one message.
func (c *SCTPConn) SCTPRead(buffer []byte) (int, *SndRcvInfo, error) {
	var prefix [2]byte
	if _, err := io.ReadFull(c.reader, prefix[:]); err != nil {
		return 0, nil, err
	}
	size := int(binary.BigEndian.Uint16(prefix[:]))
	if size > len(buffer) {
		return 0, nil, io.ErrShortBuffer
	}
	n, err := io.ReadFull(c.reader, buffer[:size])
	return n, nil, err
}
