package httpload

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// An override is an entry of curl's --resolve: the addresses to use for a host and port, in place of a look-up.
type override struct {
	host  string // or "*" for any
	port  int
	addrs []netip.Addr
}

// overrideForm matches HOST:PORT:ADDRESSES. In curl a leading + lets the entry expire. It means nothing here,
// since the host is looked up only once.
var overrideForm = regexp.MustCompile(`^\+?(\[[^\]]+\]|[^:]+):(\d+):(.+)$`)

func parseOverride(text string) (override, error) {
	bad := fmt.Errorf("--resolve is %q, and should be HOST:PORT:ADDRESS with an IP address, "+
		"such as example.com:443:127.0.0.1", text)
	match := overrideForm.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return override{}, bad
	}
	o := override{host: strings.Trim(match[1], "[]")}
	o.port, _ = strconv.Atoi(match[2])
	if o.port < 1 || o.port > maxPort {
		return override{}, bad
	}
	for field := range strings.SplitSeq(match[3], ",") {
		addr, err := netip.ParseAddr(strings.Trim(field, "[] "))
		if err != nil {
			return override{}, bad
		}
		o.addrs = append(o.addrs, addr)
	}
	return o, nil
}

// override gives the target the addresses of the entry that matches it. As in curl, an entry that names the host
// wins over a wildcard, and a later entry over an earlier one. If there are entries and none matches, that is an
// error: the load would go to the real host unnoticed.
func (t *target) override(entries []string) error {
	isNamed := false
	for _, text := range entries {
		o, err := parseOverride(text)
		if err != nil {
			return err
		}
		names := strings.EqualFold(o.host, t.name)
		if o.port == t.port && (names || o.host == "*" && !isNamed) {
			t.given = o.addrs
			isNamed = names
		}
	}
	if len(entries) > 0 && t.given == nil {
		return fmt.Errorf("no --resolve is for the URL's host and port; write %s:ADDRESS", t.origin().Host)
	}
	return nil
}

// pickGiven returns the first of the given addresses that accepts, or else the first.
func (t *target) pickGiven(ctx context.Context) *net.TCPAddr {
	at := func(ip netip.Addr) *net.TCPAddr {
		return net.TCPAddrFromAddrPort(netip.AddrPortFrom(ip, uint16(t.port)))
	}
	if len(t.given) == 1 {
		return at(t.given[0])
	}
	dialer := net.Dialer{Timeout: minResolveTimeout / time.Duration(len(t.given))}
	for _, ip := range t.given {
		conn, err := dialer.DialContext(ctx, "tcp", at(ip).String())
		if err == nil {
			conn.Close()
			return at(ip)
		}
	}
	return at(t.given[0])
}

// reachedAt returns the host that connections are made to.
func (t *target) reachedAt() string {
	if t.given != nil {
		return t.given[0].String()
	}
	return t.name
}

// String names the target in a record. Two backends behind one name are two targets.
func (t *target) String() string {
	if t.given == nil {
		return t.origin().String()
	}
	addr := t.reachedAt()
	if t.addr != nil {
		addr = t.addr.IP.String()
	}
	return t.origin().String() + " at " + addr
}

// Address returns the host and port that the load connects to. With Resolve, that is its first address.
func (l Load) Address() (string, error) {
	p, err := l.plan()
	if err != nil {
		return "", err
	}
	return net.JoinHostPort(p.target.reachedAt(), strconv.Itoa(p.target.port)), nil
}

// Dial connects like a [net.Dialer], but applies Resolve to the URL's host, on any port.
func (l Load) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	p, err := l.plan()
	if err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(address)
	if p.target.given != nil && strings.EqualFold(host, p.target.name) {
		address = net.JoinHostPort(p.target.pickGiven(ctx).IP.String(), port)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}
