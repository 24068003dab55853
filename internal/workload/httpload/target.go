package httpload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A target is the URL of a load, taken apart. No error about it quotes the URL,
// which may hold a secret.
type target struct {
	secure      bool
	host        string // as the Host header has it
	name        string
	port        int
	credentials string       // user:password, as written
	path, query string       // as written, placeholders and all
	given       []netip.Addr // by --resolve
	addr        *net.TCPAddr // where to connect; set by resolve
}

// urlParts splits a URL as in RFC 3986 appendix B, except that the scheme may be left out, as curl allows. net/url
// would refuse or re-encode the placeholders.
var urlParts = regexp.MustCompile(`(?s)^(?:([A-Za-z][\w+.-]*)://)?(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?`)

// The groups of urlParts.
const (
	urlScheme = 1 + iota
	urlCredentials
	urlHost
	urlPath
	urlQuery
)

const (
	httpPort  = 80
	httpsPort = 443
	maxPort   = 65535
)

// parseTarget takes a URL apart. A URL that has only a port, such as :8080, means the loopback address.
func parseTarget(text string) (*target, error) {
	parts := urlParts.FindStringSubmatch(strings.TrimSpace(text))
	scheme := strings.ToLower(cmp.Or(parts[urlScheme], "http"))
	if scheme != "http" && scheme != "https" {
		return nil, errors.New("the URL should start with http:// or https://")
	}
	t := &target{
		secure:      scheme == "https",
		credentials: parts[urlCredentials],
		host:        parts[urlHost],
		path:        cmp.Or(parts[urlPath], "/"),
		query:       parts[urlQuery],
		port:        httpPort,
	}

	if strings.HasPrefix(t.host, ":") {
		t.host = "127.0.0.1" + t.host
	}
	if strings.Contains(t.host, "${") {
		return nil, errors.New("the URL's host and port take no placeholder; " +
			"let the shell put them in, as in \"http://$HOST/path\"")
	}
	u, err := url.Parse("//" + t.host)
	if err != nil || u.Hostname() == "" {
		return nil, errors.New("the URL has no valid host and port; it should look like http://127.0.0.1:8080/path")
	}
	t.name = u.Hostname()
	if u.Port() != "" {
		t.port, _ = strconv.Atoi(u.Port())
		if t.port < 1 || t.port > maxPort {
			return nil, errors.New("the URL's port should be from 1 to 65535")
		}
	} else if t.secure {
		t.port = httpsPort
	}
	return t, nil
}

const minResolveTimeout = 5 * time.Second

// resolve looks the host up once, before the load, so that no look-up is timed. If the host has several addresses,
// as localhost has, it takes one that accepts a connection.
func (t *target) resolve(ctx context.Context, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, max(timeout, minResolveTimeout))
	defer cancel()
	if t.given != nil {
		t.addr = t.pickGiven(ctx)
		return nil
	}
	if ip, err := netip.ParseAddr(t.name); err == nil {
		t.addr = net.TCPAddrFromAddrPort(netip.AddrPortFrom(ip, uint16(t.port)))
		return nil
	}
	ips, err := net.DefaultResolver.LookupIPAddr(ctx, t.name)
	if err != nil {
		return fmt.Errorf("cannot find the URL's host: %w", err)
	}
	t.addr = &net.TCPAddr{IP: ips[0].IP, Port: t.port, Zone: ips[0].Zone}
	if len(ips) > 1 {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(t.name, strconv.Itoa(t.port)))
		if err == nil {
			t.addr = conn.RemoteAddr().(*net.TCPAddr)
			conn.Close()
		}
	}
	return nil
}
