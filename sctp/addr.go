package sctp

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// An Addr is one end of an association: a port on one or more IP addresses.
// It implements [net.Addr].
type Addr struct {
	IPs  []netip.Addr
	Port uint16
}

// Network returns "sctp".
func (a *Addr) Network() string { return "sctp" }

// String returns the address as Dial and Listen take it.
func (a *Addr) String() string {
	hosts := make([]string, len(a.IPs))
	for i, ip := range a.IPs {
		hosts[i] = ip.String()
		if ip.Is6() {
			hosts[i] = "[" + hosts[i] + "]"
		}
	}
	return strings.Join(hosts, "/") + ":" + strconv.Itoa(int(a.Port))
}

// resolve parses an address, and looks up the names in it.
func resolve(ctx context.Context, address string) (*Addr, error) {
	hosts, port, err := splitAddress(address)
	if err != nil {
		return nil, err
	}
	addr := &Addr{Port: port}
	for _, host := range hosts {
		ip, err := lookup(ctx, host)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(addr.IPs, ip) {
			addr.IPs = append(addr.IPs, ip)
		}
	}
	return addr, nil
}

// splitAddress splits "HOST/HOST:PORT". It returns no hosts for ":PORT".
func splitAddress(address string) (hosts []string, port uint16, err error) {
	invalid := func(cause string) error {
		return &net.AddrError{Addr: address, Err: cause + "; write HOST:PORT, [IPv6]:PORT or HOST/HOST:PORT"}
	}
	colon := strings.LastIndexByte(address, ':')
	number, err := strconv.ParseUint(address[colon+1:], 10, 16)
	if colon < 0 || err != nil {
		return nil, 0, invalid("no port from 0 to 65535")
	}
	if colon == 0 {
		return nil, uint16(number), nil
	}
	for part := range strings.SplitSeq(address[:colon], "/") {
		host, _, err := net.SplitHostPort(part + ":0")
		if err != nil || host == "" {
			return nil, 0, invalid(strconv.Quote(part) + " is not a host")
		}
		hosts = append(hosts, host)
	}
	return hosts, uint16(number), nil
}

// lookup returns one address of a host, and prefers IPv4. It does not return them
// all, since a name's addresses may belong to different machines.
func lookup(ctx context.Context, host string) (netip.Addr, error) {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Unmap(), nil
	}
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return netip.Addr{}, err
	}
	for _, ip := range ips {
		if ip.Unmap().Is4() {
			return ip.Unmap(), nil
		}
	}
	return ips[0], nil
}
