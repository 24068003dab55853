// Package sctp sends and receives messages over the kernel's SCTP (RFC 9260),
// the transport of NGAP, S1AP, F1AP, E2AP and Diameter.
//
// [Dial] and [Listen] take an address such as "192.0.2.1:38412". A multi-homed
// endpoint has slashes between its hosts: "192.0.2.1/[2001:db8::1]:38412".
// A [Config] sets the local addresses, the number of streams and the size limit.
//
// A [Conn] is one association. It reads and writes whole messages, singly or in
// batches of one system call. It waits on Go's network poller, as a TCP
// connection does, so it holds no thread, and deadlines and Close end a wait.
//
// The package builds everywhere and works on Linux. Elsewhere, and on a kernel
// without SCTP, Dial and Listen return [ErrUnsupported].
//
// # Implementation
//
// Each association has its own non-blocking socket, in the one-to-one style of RFC 6458.
//
//	socket*.go        opens, binds, connects and closes the socket
//	send_linux.go     writes a batch with sendmmsg
//	receive_linux.go  reads with recvmmsg into slots of a fixed size, so a long message comes in parts
//	assembler.go      joins the parts, and keeps errors in order with the messages
//	kernel_linux.go   the kernel's constants and structs
package sctp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"syscall"
)

// Test for these errors with [errors.Is].
var (
	// ErrUnsupported means that this system has no SCTP.
	ErrUnsupported = errors.New("this system has no SCTP")

	// ErrRestarted is returned once by a read, between the last message from before
	// the peer restarted and the first from after. The association is still up, but
	// the peer has lost its state, and messages on their way to it may be lost.
	ErrRestarted = errors.New("the peer restarted")

	// ErrTooLarge means that one message was dropped or not sent because of its size.
	// The association is still up.
	ErrTooLarge = errors.New("message too large")
)

// A Message is what one write sends and one read receives.
type Message struct {
	// Data is never empty: SCTP cannot carry an empty message.
	Data []byte

	// Stream is the number of the stream. To be sent, it must be less than [Conn.Streams].
	// Messages on one stream keep their order.
	Stream uint16

	// Protocol is the payload protocol identifier as IANA lists it: 60 for NGAP, 7 for H.248.
	// The package puts it in network byte order.
	Protocol uint32
}

// A Config holds the options of an association. Its zero value is ready to use.
type Config struct {
	// Local is the address that Dial binds, such as "192.0.2.1/198.51.100.1:0". If it is
	// empty, the peer is offered every address of this machine. Listen does not use it.
	Local string

	// Streams is the number of outgoing streams to ask for; 0 means 16. The peer may
	// grant fewer. The number of incoming streams is not limited.
	Streams int

	// MaxMessageSize is the most octets that a received message may have; 0 means 1 MiB.
	MaxMessageSize int

	// NoDelayedAck acknowledges each packet at once. Otherwise the kernel waits up to 200 ms
	// for a second packet. A peer that uses Nagle's algorithm holds that packet back until it
	// has the acknowledgement, and so stalls for that time.
	NoDelayedAck bool

	// Control, if set, is called before the socket is bound, to set options such as
	// buffer sizes and timers. Accepted associations inherit them.
	Control func(syscall.RawConn) error
}

const (
	defaultStreams        = 16
	defaultMaxMessageSize = 1 << 20
)

// Dial sets up an association with the default [Config].
func Dial(ctx context.Context, address string) (*Conn, error) {
	return Config{}.Dial(ctx, address)
}

// Listen waits for associations with the default [Config].
func Listen(address string) (*Listener, error) {
	return Config{}.Listen(address)
}

// Dial sets up an association. If the address has several hosts, they must belong to one
// peer, and are tried in turn. Once Dial has returned, the context has no effect.
func (c Config) Dial(ctx context.Context, address string) (*Conn, error) {
	remote, err := resolve(ctx, address)
	if err != nil {
		return nil, opError("dial", nil, err)
	}
	conn, err := c.dial(ctx, remote)
	return conn, opError("dial", remote, err)
}

func (c Config) dial(ctx context.Context, remote *Addr) (*Conn, error) {
	c, err := c.withDefaults()
	if err != nil {
		return nil, err
	}
	if len(remote.IPs) == 0 {
		return nil, errors.New("the address has no host")
	}
	var local *Addr
	if c.Local != "" {
		local, err = resolve(ctx, c.Local)
		if err != nil {
			return nil, err
		}
	}
	s, err := dialSocket(ctx, c, local, remote)
	if err != nil {
		return nil, err
	}
	return newConn(s, remote, c.MaxMessageSize), nil
}

// Listen waits for associations. An address without a host means every address of
// this machine, and port 0 means any free port.
func (c Config) Listen(address string) (*Listener, error) {
	local, err := resolve(context.Background(), address)
	if err != nil {
		return nil, opError("listen", nil, err)
	}
	c, err = c.withDefaults()
	if err != nil {
		return nil, opError("listen", local, err)
	}
	s, err := listenSocket(c, local)
	if err != nil {
		return nil, opError("listen", local, err)
	}
	return &Listener{socket: s, addr: s.localAddr(), maxMessageSize: c.MaxMessageSize}, nil
}

// withDefaults checks c, and returns it with defaults in place of zeros.
func (c Config) withDefaults() (Config, error) {
	if c.Streams < 0 || c.Streams > math.MaxUint16 {
		return c, fmt.Errorf("Config.Streams is %d, and must be from 0 to %d", c.Streams, math.MaxUint16)
	}
	if c.MaxMessageSize < 0 {
		return c, fmt.Errorf("Config.MaxMessageSize is %d, and must not be negative", c.MaxMessageSize)
	}
	c.Streams = cmp.Or(c.Streams, defaultStreams)
	c.MaxMessageSize = cmp.Or(c.MaxMessageSize, defaultMaxMessageSize)
	return c, nil
}

// opError wraps an error as package net does. It returns nil for nil.
func opError(op string, addr *Addr, err error) error {
	if err == nil {
		return nil
	}
	wrapped := &net.OpError{Op: op, Net: "sctp", Err: err}
	if addr != nil {
		wrapped.Addr = addr
	}
	return wrapped
}
