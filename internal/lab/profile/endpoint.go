// Package profile reads a Go service's /debug/pprof: the state of its heap for a
// leak check, and profiles for a report.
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
	"strconv"
	"strings"
	"time"

	pprof "github.com/google/pprof/profile"
)

const (
	root = "/debug/pprof"
	// A collection of a large heap on a busy machine takes its time.
	patience  = time.Minute
	maxAnswer = 256 << 20
)

// ErrNoAnswer is the error of a service that cannot be reached at all.
var ErrNoAnswer = errors.New("no answer")

// An Endpoint is a service's /debug/pprof.
type Endpoint struct {
	URL       *url.URL
	Transport http.RoundTripper
	Header    http.Header
}

// Locate reads where pprof is, from HOST:PORT, :PORT or a URL. One with a path
// that does not lead to /debug/pprof is taken for where the handlers are mounted.
func Locate(text string) (*url.URL, error) {
	if strings.HasPrefix(text, ":") {
		text = "127.0.0.1" + text
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || strings.Trim(u.Host, "0123456789") == "" {
		return nil, errors.New("should be HOST:PORT, or a URL such as http://127.0.0.1:6060/debug/pprof")
	}
	if before, _, found := strings.Cut(u.Path, root); found {
		u.Path = before + root
	}
	return &url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: cmp.Or(strings.TrimRight(u.Path, "/"), root)}, nil
}

// On returns where pprof would be on a URL's host.
func On(u *url.URL) *url.URL {
	return &url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: root}
}

// String gives the URL without its credentials.
func (e *Endpoint) String() string { return e.URL.Scheme + "://" + e.URL.Host + e.URL.Path }

// copy writes a profile to w. It follows no redirect, which could lead to another host.
func (e *Endpoint) copy(ctx context.Context, w io.Writer, name, query string) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	u := e.URL.JoinPath(name)
	u.RawQuery = query
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return err
	}
	if e.Header != nil {
		request.Header, request.Host = e.Header.Clone(), e.Header.Get("Host")
	}
	client := http.Client{Transport: e.Transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("%w from %s: %w", ErrNoAnswer, e, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		var why []byte
		if response.Header.Get("X-Go-Pprof") != "" {
			why, _ = io.ReadAll(io.LimitReader(response.Body, 200))
		}
		return errors.New(strings.TrimSpace(fmt.Sprintf("%s/%s answers %d %s", e, name, response.StatusCode, why)))
	}
	if n, err := io.Copy(w, io.LimitReader(response.Body, maxAnswer)); err != nil {
		return fmt.Errorf("%s/%s: %w", e, name, err)
	} else if n == maxAnswer {
		return fmt.Errorf("%s/%s is larger than %d MiB", e, name, maxAnswer>>20)
	}
	return nil
}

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

// Check says why this is not Go's pprof, if it is not. Many services answer any
// path with 200, so it goes by what the answer holds.
func (e *Endpoint) Check(ctx context.Context) error {
	_, err := e.heap(ctx, "debug=1", nil)
	return err
}

// A Heap is the runtime's exact count of bytes, where a profile has only samples.
type Heap struct {
	Live      float64
	Allocated float64 // ever, so it falls only if the service was started again
}

// Heap forces a collection, and reads what is left. That includes all that the
// service allocated meanwhile, garbage or not. So answered, if set, is called as
// the answer begins, which is just after the service has counted.
func (e *Endpoint) Heap(ctx context.Context, answered func()) (Heap, error) {
	return e.heap(ctx, "gc=1&debug=1", answered)
}

// A notifyingWriter calls first, if that is set, before its first write.
type notifyingWriter struct {
	to    io.Writer
	first func()
}

func (w *notifyingWriter) Write(b []byte) (int, error) {
	if w.first != nil {
		w.first()
		w.first = nil
	}
	return w.to.Write(b)
}

func (e *Endpoint) heap(ctx context.Context, query string, answered func()) (Heap, error) {
	var text bytes.Buffer
	if err := e.copy(ctx, &notifyingWriter{&text, answered}, "heap", query); err != nil {
		return Heap{}, err
	}
	live, hasLive := numberAfter(text.Bytes(), "# HeapAlloc = ")
	allocated, hasAllocated := numberAfter(text.Bytes(), "# TotalAlloc = ")
	if !hasLive || !hasAllocated {
		return Heap{}, fmt.Errorf("%s/heap is not Go's heap profile", e)
	}
	return Heap{live, allocated}, nil
}

// Goroutines counts the goroutines.
func (e *Endpoint) Goroutines(ctx context.Context) (float64, error) {
	var text bytes.Buffer
	if err := e.copy(ctx, &text, "goroutine", "debug=1"); err != nil {
		return 0, err
	}
	if n, ok := numberAfter(text.Bytes(), "goroutine profile: total "); ok {
		return n, nil
	}
	return 0, fmt.Errorf("%s/goroutine is not Go's goroutine profile", e)
}

func numberAfter(text []byte, prefix string) (float64, bool) {
	for line := range bytes.Lines(text) {
		if number, ok := bytes.CutPrefix(line, []byte(prefix)); ok {
			n, err := strconv.ParseUint(string(bytes.TrimSpace(number)), 10, 64)
			return float64(n), err == nil
		}
	}
	return 0, false
}
