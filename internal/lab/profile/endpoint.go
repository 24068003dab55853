package profile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	pprof "github.com/google/pprof/profile"
)

const (
	root = "/debug/pprof"

	// requestTimeout is long, because collecting a large heap on a busy machine is slow.
	requestTimeout = time.Minute

	maxAnswer = 256 << 20
	maxReason = 200 // how many bytes of pprof's own error are shown
)

// ErrNoAnswer is the error of a service that cannot be reached at all.
var ErrNoAnswer = errors.New("no answer")

// An Endpoint is a service's /debug/pprof.
type Endpoint struct {
	URL       *url.URL
	Transport http.RoundTripper
	Header    http.Header
}

// Locate parses the address of pprof: HOST:PORT, :PORT or a URL. If the URL has a path without /debug/pprof in it,
// the handlers are taken to be mounted there.
func Locate(text string) (*url.URL, error) {
	if strings.HasPrefix(text, ":") {
		text = "127.0.0.1" + text
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || !isHTTPAddress(u) {
		return nil, errors.New("should be HOST:PORT, or a URL such as http://127.0.0.1:6060/debug/pprof")
	}
	if before, _, found := strings.Cut(u.Path, root); found {
		u.Path = before + root
	}
	return &url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: cmp.Or(strings.TrimRight(u.Path, "/"), root)}, nil
}

// isHTTPAddress reports whether a URL has a host, and is for HTTP. A bare number is a port without its colon, not
// a host.
func isHTTPAddress(u *url.URL) bool {
	isNumber := strings.Trim(u.Host, "0123456789") == ""
	return u.Hostname() != "" && !isNumber && (u.Scheme == "http" || u.Scheme == "https")
}

// On returns where pprof would be on a URL's host.
func On(u *url.URL) *url.URL {
	return &url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: root}
}

// String gives the URL without its credentials.
func (e *Endpoint) String() string { return e.URL.Scheme + "://" + e.URL.Host + e.URL.Path }

// copy writes a profile to w. It follows no redirect, which could lead to another host.
func (e *Endpoint) copy(ctx context.Context, w io.Writer, name, query string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	u := e.URL.JoinPath(name)
	u.RawQuery = query
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return err
	}
	if e.Header != nil {
		request.Header = e.Header.Clone()
		request.Host = e.Header.Get("Host")
	}

	client := http.Client{
		Transport:     e.Transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("%w from %s: %w", ErrNoAnswer, e, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		// Quote the body only if it comes from pprof itself.
		var why []byte
		if response.Header.Get("X-Go-Pprof") != "" {
			why, _ = io.ReadAll(io.LimitReader(response.Body, maxReason))
		}
		return errors.New(strings.TrimSpace(fmt.Sprintf("%s/%s answers %d %s", e, name, response.StatusCode, why)))
	}

	n, err := io.Copy(w, io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return fmt.Errorf("%s/%s: %w", e, name, err)
	}
	if n == maxAnswer {
		return fmt.Errorf("%s/%s is larger than %d MiB", e, name, maxAnswer>>20)
	}
	return nil
}

// profile fetches and parses a profile.
func (e *Endpoint) profile(ctx context.Context, name, query string) (*pprof.Profile, error) {
	var data bytes.Buffer
	if err := e.copy(ctx, &data, name, query); err != nil {
		return nil, err
	}
	p, err := pprof.Parse(&data)
	if err != nil {
		return nil, fmt.Errorf("%s/%s is not a profile", e, name)
	}
	return p, nil
}
