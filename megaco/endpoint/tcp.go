package endpoint

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"time"
)

// The header of a TPKT (RFC 1006) has a version octet, a reserved octet, and a length of two octets.
// The length includes the header.
const (
	tpktVersion    = 3
	tpktHeaderSize = 4
)

// A tpktConn frames messages over TCP (H.248.1 D.2).
type tpktConn struct {
	net.Conn
	timeout time.Duration // for the rest of a message, once it has begun
}

// readMessages implements messageConn. A bad header ends the connection, because the start of the next
// TPKT cannot be found after it.
func (c tpktConn) readMessages(receive func([]byte)) error {
	r := bufio.NewReader(c.Conn)
	var header [tpktHeaderSize]byte
	var message []byte
	for {
		// Between messages the peer may be silent for as long as it likes.
		_ = c.SetReadDeadline(time.Time{})
		if _, err := r.Peek(1); err != nil {
			return err
		}

		_ = c.SetReadDeadline(time.Now().Add(c.timeout))
		if _, err := io.ReadFull(r, header[:]); err != nil {
			return err
		}
		size := int(binary.BigEndian.Uint16(header[2:])) - tpktHeaderSize
		if header[0] != tpktVersion || size < 0 {
			return fmt.Errorf("% x is not the header of a TPKT", header)
		}

		message = slices.Grow(message[:0], size)[:size]
		if _, err := io.ReadFull(r, message); err != nil {
			return err
		}
		receive(message)
	}
}

// writeMessages implements messageConn. It writes all the headers and messages in one vectored write,
// without copying the messages.
func (c tpktConn) writeMessages(messages [][]byte) error {
	headers := make([]byte, 0, tpktHeaderSize*len(messages))
	buffers := make(net.Buffers, 0, 2*len(messages))
	for _, message := range messages {
		headers = append(headers, tpktVersion, 0)
		headers = binary.BigEndian.AppendUint16(headers, uint16(tpktHeaderSize+len(message)))
		buffers = append(buffers, headers[len(headers)-tpktHeaderSize:], message)
	}
	_, err := buffers.WriteTo(c.Conn)
	return err
}

func (e *Endpoint) listenTCP(network, address string) (net.Addr, error) {
	listener, err := net.Listen(network, address)
	if err != nil {
		return nil, err
	}
	err = e.serveListener(listener, func() (messageConn, error) {
		conn, err := listener.Accept()
		return tpktConn{conn, e.config.Timeout}, err
	})
	if err != nil {
		return nil, err
	}
	return listener.Addr(), nil
}

func (e *Endpoint) dialTCP(ctx context.Context, network, address string) (route, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return route{}, err
	}
	return e.serveStream(tpktConn{conn, e.config.Timeout}, false)
}
