package sctp

import (
	"errors"
	"net"
	"strings"
	"testing"
)

func TestResolve(t *testing.T) {
	for address, want := range map[string]string{
		"192.0.2.1:38412":                "192.0.2.1:38412",
		":0":                             ":0",
		"192.0.2.1/[2001:db8::1]:65535":  "192.0.2.1/[2001:db8::1]:65535",
		"[fe80::1%eth0]:1":               "[fe80::1%eth0]:1",
		"[::ffff:192.0.2.1]/192.0.2.1:1": "192.0.2.1:1",
	} {
		got, err := resolve(t.Context(), address)
		if err != nil || got.String() != want {
			t.Errorf("%s: got %v and %v, want %s", address, got, err, want)
		}
	}
}

func TestInvalidAddresses(t *testing.T) {
	for _, address := range []string{
		"", "38412", "127.0.0.1", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:-1", "::1:38412", "[::1:38412",
		"127.0.0.1/:1", "127.0.0.1:1/127.0.0.2:1", "sctp://127.0.0.1:1",
	} {
		_, err := Listen(address)
		if _, ok := errors.AsType[*net.AddrError](err); !ok || !strings.Contains(err.Error(), "HOST/HOST:PORT") {
			t.Errorf("%q: got %v, want advice on the form", address, err)
		}
	}
}

func TestInvalidConfig(t *testing.T) {
	for want, config := range map[string]Config{
		"Config.Streams is 65536":     {Streams: 65536},
		"Config.Streams is -1":        {Streams: -1},
		"Config.MaxMessageSize is -1": {MaxMessageSize: -1},
		"address 127.0.0.1: no port":  {Local: "127.0.0.1"},
	} {
		if _, err := config.Dial(t.Context(), "127.0.0.1:0"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUnsupported(t *testing.T) {
	l, err := Listen("127.0.0.1:0")
	if err == nil {
		l.Close()
		t.Skip("skipped: this system has SCTP")
	}
	_, dialErr := Dial(t.Context(), "127.0.0.1:0")
	for _, err := range []error{err, dialErr} {
		hasAdvice := strings.Contains(err.Error(), "modprobe sctp") || strings.Contains(err.Error(), "needs Linux")
		if !errors.Is(err, ErrUnsupported) || !hasAdvice {
			t.Errorf("got %v", err)
		}
	}
}

func FuzzSplitAddress(f *testing.F) {
	f.Add("amf.example/[fe80::1%eth0]/192.0.2.1:38412")
	f.Fuzz(func(t *testing.T, address string) {
		hosts, _, err := splitAddress(address)
		if err == nil && len(hosts) != strings.Count(address, "/")+1 && address[0] != ':' {
			t.Errorf("the hosts are %q", hosts)
		}
	})
}
