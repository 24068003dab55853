package endpoint

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
)

// A packetConn is the part of *net.UDPConn that a socket uses. Tests put a simulated network in its place.
type packetConn interface {
	ReadFromUDPAddrPort(b []byte) (int, netip.AddrPort, error)
	WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error)
	LocalAddr() net.Addr
	Close() error
}

// A socket is the link to every peer that one UDP port talks to.
type socket struct {
	conn    packetConn
	network string
	closed  <-chan struct{}
}

func (s *socket) send(message []byte, to netip.AddrPort) error {
	_, err := s.conn.WriteToUDPAddrPort(message, to)
	return err
}

func (s *socket) remoteAddr(to netip.AddrPort) net.Addr { return net.UDPAddrFromAddrPort(to) }

func (s *socket) done() <-chan struct{} { return s.closed }

// reaches reports whether the socket can send to an address.
func (s *socket) reaches(to netip.Addr) bool {
	local := s.conn.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap()
	if s.network == "udp" && local == netip.IPv6Unspecified() {
		return true // a dual-stack socket reaches both IPv4 and IPv6
	}
	return local.Is4() == to.Is4() && (to.IsLoopback() || !local.IsLoopback())
}

// unmapped turns an IPv4-mapped IPv6 address into an IPv4 address, so that one peer has one route.
func unmapped(a netip.AddrPort) netip.AddrPort { return netip.AddrPortFrom(a.Addr().Unmap(), a.Port()) }

// listenUDP opens a socket, and starts to read from it.
func (e *Endpoint) listenUDP(network, address string) (*socket, error) {
	packets, err := net.ListenPacket(network, address)
	if err != nil {
		return nil, err
	}
	conn := packets.(*net.UDPConn)
	const readBuffer = 4 << 20 // to absorb bursts; the system may allow less
	_ = conn.SetReadBuffer(readBuffer)
	return e.serveSocket(conn, network)
}

// serveSocket starts the reading goroutine of a socket. If it returns an error, it has closed the socket.
func (e *Endpoint) serveSocket(conn packetConn, network string) (*socket, error) {
	s := &socket{conn: conn, network: network, closed: e.ctx.Done()}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		conn.Close()
		return nil, net.ErrClosed
	}
	e.sockets = append(e.sockets, s)
	e.goroutines.Go(func() { e.readSocket(s) })
	return s, nil
}

// readSocket is the reading goroutine of a socket.
func (e *Endpoint) readSocket(s *socket) {
	var in inbound
	buffer := make([]byte, 1<<16) // holds any datagram
	for {
		n, from, err := s.conn.ReadFromUDPAddrPort(buffer)
		switch {
		case err == nil:
			e.receive(&in, route{s, unmapped(from)}, buffer[:n])
		case errors.Is(err, net.ErrClosed):
			return
		default:
			e.pauseAfter(err)
		}
	}
}

// dialUDP returns the route to an address. It opens a socket if no open one can reach the address.
func (e *Endpoint) dialUDP(ctx context.Context, network, address string) (route, error) {
	// Connecting sends nothing. It resolves the name, and finds the local address that leads there.
	probe, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return route{}, err
	}
	probe.Close()
	remote, _ := probe.RemoteAddr().(*net.UDPAddr)
	if remote == nil || remote.Port == 0 {
		return route{}, fmt.Errorf("dial %s %s: the address needs a port", network, address)
	}

	to := unmapped(remote.AddrPort())
	s := e.socketFor(to.Addr())
	if s == nil {
		local := probe.LocalAddr().(*net.UDPAddr)
		s, err = e.listenUDP(network, (&net.UDPAddr{IP: local.IP, Zone: local.Zone}).String())
	}
	return route{s, to}, err
}

// socketFor returns the first open socket that can reach an address, or nil.
func (e *Endpoint) socketFor(to netip.Addr) *socket {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, s := range e.sockets {
		if s.reaches(to) {
			return s
		}
	}
	return nil
}
