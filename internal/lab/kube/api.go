package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// An api reads from the cluster through one `kubectl proxy`. A separate kubectl for each
// pod's log would take 40 MB per worker.
//
// The proxy has the user's rights. So it listens on a Unix socket that only the user can
// reach, and it rejects every method that writes.
type api struct {
	*http.Client
	proxy *daemon
	dir   string // the private folder that holds the socket
}

// openAPI starts the proxy. The caller must close the result.
func (c *Cluster) openAPI(ctx context.Context) (*api, error) {
	dir, err := os.MkdirTemp("", "busyhour")
	if err != nil {
		return nil, err
	}

	socket := filepath.Join(dir, "api")
	proxy, _, err := c.startDaemon(ctx, "proxy", "--unix-socket="+socket, "--append-server-path",
		"--reject-methods=^(POST|PUT|PATCH|DELETE|CONNECT)$")
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}

	transport := &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", socket)
		},
		DisableCompression: true,
	}
	return &api{Client: &http.Client{Transport: transport}, proxy: proxy, dir: dir}, nil
}

func (a *api) close() {
	a.CloseIdleConnections()
	a.proxy.stop()
	os.RemoveAll(a.dir)
}

// A statusError is a response from the API with a status other than 200 OK.
type statusError struct {
	code    int
	message string
}

func (e statusError) Error() string {
	if e.code == http.StatusForbidden {
		return e.message + rightsAdvice
	}
	return e.message
}

// hasStatus reports whether err is a response with the given HTTP status.
func hasStatus(err error, code int) bool {
	e, ok := errors.AsType[statusError](err)
	return ok && e.code == code
}

// stream sends a GET request and returns the body of the response, which the caller must close.
func (a *api) stream(ctx context.Context, path string) (io.ReadCloser, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://localhost"+path, nil)
	if err != nil {
		return nil, err
	}
	resp, err := a.Do(req)
	if err != nil {
		// The outer error only adds the URL, whose host means nothing to the user.
		return nil, fmt.Errorf("kubectl proxy: %w", errors.Unwrap(err))
	}
	if resp.StatusCode != http.StatusOK {
		defer resp.Body.Close()
		return nil, readStatusError(resp)
	}
	return resp.Body, nil
}

// readStatusError finds the message in a failed response. The API server sends JSON, but
// the proxy's own errors are plain text.
func readStatusError(resp *http.Response) statusError {
	const maxBody = 4 << 10
	body, _ := io.ReadAll(io.LimitReader(resp.Body, maxBody))
	var status struct{ Message string }
	_ = json.Unmarshal(body, &status) // plain text leaves Message empty
	return statusError{code: resp.StatusCode, message: cmp.Or(status.Message, strings.TrimSpace(string(body)), resp.Status)}
}

// get reads one JSON object from the API.
func (a *api) get(ctx context.Context, path string, into any) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	body, err := a.stream(ctx, path)
	if err != nil {
		return err
	}
	defer body.Close()

	// Read to the end. Otherwise the server would log an aborted request.
	text, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
