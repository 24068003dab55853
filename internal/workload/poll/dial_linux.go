package poll

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// The errors of Dial that a load treats specially. Test for them with errors.Is.
var (
	ErrUnreachable = errors.New("cannot connect") // the target is to blame; an errno is wrapped too
	ErrNoPorts     = errors.New("the local ports are used up, and a closed one rests for a minute; " + WidenPorts)
)

// WidenPorts is the remedy for too few local ports.
const WidenPorts = `widen them with 'sysctl -w net.ipv4.ip_local_port_range="1024 65535"'`

// MaxBlocks is how many dialers can have source addresses of their own.
const MaxBlocks = 254

// A Dialer says where to connect, and from where.
type Dialer struct {
	NoDelay bool

	family    int
	target    unix.Sockaddr
	block     int // selects the range of source addresses
	perSource int // connects from each source address; 0 leaves the source to the kernel
	dialed    int // connects so far
}

// NewDialer returns a dialer for a load that makes the given number of connects to target, over all its dialers.
//
// One source address may have too few ports for that. If the target is on the IPv4 loopback, the dialer then
// connects from the addresses of 127.(1+block).0.0/16, one after another.
func NewDialer(target *net.TCPAddr, connects, block int) Dialer {
	d := Dialer{NoDelay: true, block: block % MaxBlocks}
	d.family, d.target = sockaddr(target)
	// Use only a quarter of the ports: connect(2) tries the even ones first, and gets very slow as they run out.
	if perSource := max(1, LocalPorts()/4); HasManySources(target) && connects > perSource {
		d.perSource = perSource
	}
	return d
}

// HasManySources reports whether addr can be reached from any of 127.0.0.0/8.
func HasManySources(addr *net.TCPAddr) bool { return addr.IP.IsLoopback() && addr.IP.To4() != nil }

// LocalPorts returns how many ports one source address has to connect from.
func LocalPorts() int {
	low, high := 32768, 60999 // the kernel's defaults
	if text, err := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range"); err == nil {
		_, _ = fmt.Sscan(string(text), &low, &high)
	}
	return high - low + 1
}

// Dial starts a connect, and returns the socket and the time at which the connect began.
//
// The socket is watched for all events, edge-triggered, so its registration never has to change. Its first event
// ends the connect: pass that to ConnectError. Any error but ErrUnreachable is a problem on our side.
func (l *Loop) Dial(d *Dialer, token int) (fd int, began time.Duration, err error) {
	fd, err = NewSocket(d.family)
	if err != nil {
		return -1, 0, err
	}
	err = errors.Join(SetNoDelay(fd, d.NoDelay), d.bindSource(fd))
	if err == nil {
		began = l.Now()
		err = unix.Connect(fd, d.target)
		switch {
		case err == nil, errors.Is(err, unix.EINPROGRESS):
			err = l.Add(fd, unix.EPOLLIN|unix.EPOLLOUT|unix.EPOLLRDHUP|unix.EPOLLET, token)
		case errors.Is(err, unix.EADDRNOTAVAIL):
			err = d.whyUnavailable()
		default:
			err = fmt.Errorf("%w: %w", ErrUnreachable, err)
		}
	}
	if err != nil {
		unix.Close(fd)
		return -1, began, err
	}
	return fd, began, nil
}

// whyUnavailable explains EADDRNOTAVAIL. Either the ports are used up, or there is no address to connect from, as
// for ::1 where IPv6 is off. A datagram socket tells which: it has ports of its own, and its connect sends
// nothing.
func (d *Dialer) whyUnavailable() error {
	fd, err := unix.Socket(d.family, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return ErrNoPorts
	}
	defer unix.Close(fd)
	if err := unix.Connect(fd, d.target); err != nil {
		return fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	return ErrNoPorts
}

// ConnectError takes the first event of a socket from Dial. It returns why the connect failed, or 0 if it
// succeeded.
func ConnectError(fd int, first Event) unix.Errno {
	if first.Events&unix.EPOLLERR == 0 {
		return 0
	}
	if errno, _ := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_ERROR); errno != 0 {
		return unix.Errno(errno)
	}
	return unix.ECONNREFUSED
}

// bindSource binds a socket to the dialer's current source address, if the dialer chooses its own.
func (d *Dialer) bindSource(fd int) error {
	if d.perSource == 0 {
		return nil
	}
	n := 1 + d.dialed/d.perSource
	d.dialed++
	source := unix.SockaddrInet4{Addr: [4]byte{127, byte(1 + d.block), byte(n >> 8), byte(n)}}

	// Leave the choice of port to connect, which can use one port for several destinations.
	optionErr := unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_BIND_ADDRESS_NO_PORT, 1)
	bindErr := unix.Bind(fd, &source)
	if err := errors.Join(optionErr, bindErr); err != nil {
		return fmt.Errorf("cannot connect from %v: %w; give the loopback interface all of 127.0.0.0/8",
			netip.AddrFrom4(source.Addr), err)
	}
	return nil
}

func sockaddr(addr *net.TCPAddr) (family int, sa unix.Sockaddr) {
	if ip := addr.IP.To4(); ip != nil {
		return unix.AF_INET, &unix.SockaddrInet4{Port: addr.Port, Addr: [4]byte(ip)}
	}
	sa6 := &unix.SockaddrInet6{Port: addr.Port, Addr: [16]byte(addr.IP.To16())}
	if zone, err := net.InterfaceByName(addr.Zone); err == nil {
		sa6.ZoneId = uint32(zone.Index)
	}
	return unix.AF_INET6, sa6
}
