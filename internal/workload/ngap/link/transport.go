package link

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/sctp"
)

// A Transport is what a link runs over.
type Transport string

// The transports.
const (
	SCTP Transport = "sctp"
	TCP  Transport = "tcp"
)

// Port is the SCTP port that IANA has assigned to NGAP.
const Port = "38412"

// ParseTransport reads a transport's name.
func ParseTransport(name string) (Transport, error) {
	t := Transport(strings.ToLower(name))
	if t != SCTP && t != TCP {
		return "", errors.New("it should be sctp or tcp")
	}
	return t, nil
}

// CheckSCTP returns why this machine has no SCTP, or nil if it has.
func CheckSCTP() error {
	l, err := sctp.Listen("127.0.0.1:0")
	if err != nil {
		return err
	}
	return l.Close()
}

// Dial opens a link. If capture is not nil, the link's messages are written to it.
func (t Transport) Dial(ctx context.Context, addr string, capture *Capture) (*Link, error) {
	c, err := t.dial(ctx, addr)
	if err != nil {
		return nil, err
	}
	l := newLink(c)
	if capture != nil {
		l.tap = capture.newTap(c.LocalAddr(), c.RemoteAddr())
	}
	return l, nil
}

func (t Transport) dial(ctx context.Context, addr string) (conn, error) {
	if t == TCP {
		c, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
		tcp, _ := c.(*net.TCPConn)
		return &tcpConn{TCPConn: tcp}, err
	}

	// Acknowledge at once. If the core waited for a delayed SACK, that would count as its latency.
	c, err := sctp.Config{NoDelayedAck: true}.Dial(ctx, addr)
	return &sctpConn{Conn: c}, err
}

// A Listener accepts links.
type Listener struct {
	socket interface {
		Addr() net.Addr
		Close() error
	}
	accept func() (conn, error)
}

// Listen listens at an address.
func (t Transport) Listen(addr string) (*Listener, error) {
	if t == TCP {
		l, err := net.Listen("tcp", addr)
		if err != nil {
			return nil, err
		}
		return &Listener{l, func() (conn, error) {
			c, err := l.(*net.TCPListener).AcceptTCP()
			return &tcpConn{TCPConn: c}, err
		}}, nil
	}
	l, err := sctp.Listen(addr)
	if err != nil {
		return nil, err
	}
	return &Listener{l, func() (conn, error) {
		c, err := l.Accept()
		return &sctpConn{Conn: c}, err
	}}, nil
}

// Accept waits for a link.
func (l *Listener) Accept() (*Link, error) {
	c, err := l.accept()
	if err != nil {
		return nil, err
	}
	return newLink(c), nil
}

// Addr returns the address that it listens at.
func (l *Listener) Addr() net.Addr { return l.socket.Addr() }

// Close stops listening. The links that it has accepted stay.
func (l *Listener) Close() error { return l.socket.Close() }

// A tcpConn carries messages over TCP, each after its length.
type tcpConn struct {
	*net.TCPConn
	buffer []byte
	unread []byte // the start of an incomplete message, from the last read
}

func (c *tcpConn) streams() int    { return 1 }
func (c *tcpConn) Shutdown() error { return c.CloseWrite() }

func (c *tcpConn) write(b *batch) error {
	_, err := c.Write(b.frames)
	return err
}

// read reads until it has at least one whole message. The messages point into the buffer, so the next
// call overwrites them.
func (c *tcpConn) read(messages [][]byte) ([][]byte, error) {
	const firstSize, fullSize = 4 << 10, 128 << 10 // the full size holds any message
	if c.buffer == nil {
		c.buffer = make([]byte, firstSize)
	}

	for len(messages) == 0 {
		kept := copy(c.buffer, c.unread)
		n, err := c.Read(c.buffer[kept:])
		if n == 0 && err != nil {
			return nil, err
		}
		c.unread = c.buffer[:kept+n]
		if len(c.unread) == len(c.buffer) && len(c.buffer) < fullSize {
			// The read filled the buffer, so give the next one more space.
			c.buffer = make([]byte, 2*len(c.buffer))
		}
		for {
			message, rest, ok := cutFrame(c.unread)
			if !ok {
				break
			}
			messages = append(messages, message)
			c.unread = rest
		}
	}
	return messages, nil
}

// An sctpConn carries messages over SCTP, many to a system call.
type sctpConn struct {
	*sctp.Conn
	incoming, outgoing []sctp.Message
}

// ngapProtocol is NGAP's payload protocol identifier.
const ngapProtocol = 60

func (c *sctpConn) streams() int { return c.Streams() }

func (c *sctpConn) write(b *batch) error {
	const maxAtOnce = 64
	frames := b.frames
	for streams := range slices.Chunk(b.streams, maxAtOnce) {
		c.outgoing = c.outgoing[:0]
		for _, stream := range streams {
			m := sctp.Message{Stream: stream, Protocol: ngapProtocol}
			m.Data, frames, _ = cutFrame(frames)
			c.outgoing = append(c.outgoing, m)
		}
		if _, err := c.WriteBatch(c.outgoing); err != nil {
			return err
		}
	}
	return nil
}

// read ignores the payload protocol identifier, because some senders leave it at 0 or write it in the
// wrong byte order.
func (c *sctpConn) read(messages [][]byte) ([][]byte, error) {
	const maxAtOnce = 32
	if c.incoming == nil {
		c.incoming = make([]sctp.Message, maxAtOnce)
	}
	n, err := c.ReadBatch(c.incoming)
	for _, m := range c.incoming[:n] {
		messages = append(messages, m.Data)
	}
	return messages, err
}

// IPOf returns the first IP address of one end of a link.
func IPOf(addr net.Addr) netip.Addr {
	switch addr := addr.(type) {
	case *net.TCPAddr:
		return addr.AddrPort().Addr().Unmap()
	case *sctp.Addr:
		if addr != nil && len(addr.IPs) > 0 {
			return addr.IPs[0].Unmap()
		}
	}
	return netip.IPv4Unspecified()
}
