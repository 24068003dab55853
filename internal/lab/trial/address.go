package trial

import (
	"context"
	"net"
	"regexp"
	"time"
)

// FreeAddr returns an address on loopback where nothing listens.
func FreeAddr() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return l.Addr().String(), l.Close()
}

// accepts reports whether something accepts TCP connections at addr.
func accepts(ctx context.Context, addr string) bool {
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", addr)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

var listeningOn = regexp.MustCompile(`(?i)listening on (?:\w+://)?(\[[\w:.%]*\]|[\w.*-]*):(\d+)`)

// announcedAddr finds the address in a "listening on" line. A server that
// listens everywhere is reached on loopback.
func announcedAddr(line []byte) (string, bool) {
	match := listeningOn.FindSubmatch(line)
	if match == nil {
		return "", false
	}
	host := string(match[1])
	if host == "" || host == "*" || host == "0.0.0.0" || host == "[::]" {
		host = "127.0.0.1"
	}
	return host + ":" + string(match[2]), true
}
