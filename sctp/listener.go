package sctp

import (
	"net"
	"time"
)

// A Listener accepts associations. Its methods may be called from several goroutines.
type Listener struct {
	socket         *socket
	addr           *Addr
	maxMessageSize int
}

// Accept waits for the next association. After Close it returns [net.ErrClosed].
func (l *Listener) Accept() (*Conn, error) {
	s, remote, err := l.socket.accept()
	if err != nil {
		return nil, opError("accept", l.addr, err)
	}
	return newConn(s, remote, l.maxMessageSize), nil
}

// Addr returns the addresses and the port that are listened on, as an [*Addr].
func (l *Listener) Addr() net.Addr { return l.addr }

// SetDeadline sets when Accept gives up. The zero time means never.
func (l *Listener) SetDeadline(t time.Time) error {
	return opError("set", l.addr, l.socket.netError(l.socket.file.SetDeadline(t)))
}

// Close stops listening. Associations that were accepted stay up.
func (l *Listener) Close() error { return opError("close", l.addr, l.socket.close()) }
