package httpload

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/measure"
)

func TestResolveKeepsTheName(t *testing.T) {
	onBothEngines(t, func(t *testing.T, run runner) {
		url, seen := record(t, func(http.ResponseWriter, *http.Request) {}, "Host")
		host := strings.Replace(url, "http://127.0.0.1", "shop.invalid", 1)
		rec := run(Load{URL: host, Resolve: []string{host + ":127.0.0.1"}, Requests: 1})
		wantLines(t, seen(), "GET / "+host)
		if want := "http://" + host + " at 127.0.0.1"; rec.Target != want {
			t.Errorf("the target is %s, not %s", rec.Target, want)
		}
	})
}

func TestResolveChecksTheCertificateAgainstTheName(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer server.Close()
	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AddCert(server.Certificate())
	port := strings.TrimPrefix(server.URL, "https://127.0.0.1")
	for name, ops := range map[string]float64{server.Certificate().DNSNames[0]: 1, "shop.invalid": 0} {
		rec := runnerFor(t, true)(Load{URL: "https://" + name + port, Resolve: []string{"*" + port + ":127.0.0.1"}, TLS: trust, Requests: 1})
		wantMetrics(t, rec, measure.Metrics{"ops": ops, "errors_tls": 1 - ops})
	}
}

func TestWhichResolveCounts(t *testing.T) {
	for entries, want := range map[string]string{
		"A.invalid:443:127.0.0.2":                           "127.0.0.2:443",
		"+a.invalid:443:[::1],127.0.0.1":                    "[::1]:443",
		"a.invalid:443:127.0.0.2 *:443:127.0.0.3":           "127.0.0.2:443",
		"a.invalid:443:127.0.0.2 a.invalid:443:127.0.0.3":   "127.0.0.3:443",
		"a.invalid:80:127.0.0.2":                            "write a.invalid:443:ADDRESS",
		"a.invalid:127.0.0.2":                               "should be HOST:PORT:ADDRESS",
		"a.invalid:443:127.0.0.2 b.invalid:443:not.numbers": "should be HOST:PORT:ADDRESS",
	} {
		got, err := Load{URL: "https://a.invalid", Resolve: strings.Fields(entries), Clients: 1, Timeout: ms}.Address()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", entries, got, want)
		}
	}
}

func FuzzParseOverride(f *testing.F) {
	f.Add("[::1]:80:[::2],127.0.0.1")
	f.Fuzz(func(t *testing.T, text string) {
		if o, err := parseOverride(text); err == nil && (len(o.addrs) == 0 || o.port < 1 || o.port > 65535) {
			t.Errorf("%q gave %+v", text, o)
		}
	})
}
