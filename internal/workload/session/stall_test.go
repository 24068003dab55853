package session

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

const shortTimeout = 50 * time.Millisecond

func serveImpatiently(t *testing.T) (addr string) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	service := New(Config{TTL: time.Minute, MaxSessions: 9, BodyTimeout: shortTimeout})
	go func() { _ = service.Serve(t.Context(), l) }()
	return l.Addr().String()
}

func dial(t *testing.T, addr, request string) net.Conn {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
	_, _ = io.WriteString(conn, request) // the read that follows would fail too
	return conn
}

func TestAStalledBodyEndsItsConnection(t *testing.T) {
	addr := serveImpatiently(t)
	for request, want := range map[string]string{
		"POST /sessions HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n{":              "408",
		"POST /sessions HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n9\r\n{": "408",
		"GET / HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n":                        "200",
		"OPTIONS * HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n":                    "200",
		"POST /none HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n":                   "404",
	} {
		reply, err := io.ReadAll(dial(t, addr, request))
		if err != nil || !strings.HasPrefix(string(reply), "HTTP/1.1 "+want) {
			t.Errorf("%q: got %q, %v", request, reply, err)
		}
	}
}

func TestAStalledBodyInHTTP2(t *testing.T) {
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	body, stalled := io.Pipe()
	defer stalled.Close()
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+serveImpatiently(t)+"/sessions", body)
	reply, err := transport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusRequestTimeout {
		t.Errorf("got %s", reply.Status)
	}
}

func TestAnIdleConnectionOutlastsTheBodyTimeout(t *testing.T) {
	const login = "POST /sessions HTTP/1.1\r\nHost: a\r\nContent-Length: 12\r\n\r\n{\"user\":\"u\"}"
	conn := dial(t, serveImpatiently(t), "")
	replies := bufio.NewReader(conn)
	for range 2 {
		time.Sleep(2 * shortTimeout)
		_, _ = io.WriteString(conn, login)
		reply, err := http.ReadResponse(replies, nil)
		if err != nil || reply.StatusCode != http.StatusCreated {
			t.Fatalf("got %v, %v", reply, err)
		}
		reply.Body.Close()
	}
}
