package httpload

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/busyhour/busyhour/internal/load"
)

// A netHTTPEngine gives each client a goroutine, which makes its requests
// through net/http and times their replies.
type netHTTPEngine struct {
	*plan
	epoch      time.Time
	transports []*http.Transport
	callers    []caller
	running    sync.WaitGroup
	done       chan *client
	batch      []*client

	timer *time.Timer         // for a wait that a reply may end
	sleep func(time.Duration) // for a wait that must end on time
	ctx   context.Context
	end   context.CancelFunc
}

// A caller is the goroutine of one client.
type caller struct {
	transport *http.Transport
	orders    chan *client
	ctx       context.Context // is reused for every request until one is aborted
	abort     context.CancelFunc
	trace     httptrace.ClientTrace

	// dialed and written count the connects and the sends of the current request. net/http reports neither, except
	// through the trace.
	dialed, written atomic.Int32
}

func newNetHTTPEngine(p *plan, clients int) *netHTTPEngine {
	e := &netHTTPEngine{
		plan:    p,
		epoch:   time.Now(),
		callers: make([]caller, clients),
		done:    make(chan *client, clients),
		timer:   time.NewTimer(load.Never),
	}
	e.ctx, e.end = context.WithCancel(context.Background())
	e.sleep = load.Sleeper(e.ctx)

	// A transport holds one connection. With HTTP/2, each group of Streams clients shares one.
	var transport *http.Transport
	for i := range e.callers {
		if !p.HTTP2 || i%max(1, p.Streams) == 0 {
			transport = e.newTransport()
			e.transports = append(e.transports, transport)
		}
		e.startCaller(&e.callers[i], transport)
	}
	return e
}

func (e *netHTTPEngine) startCaller(k *caller, transport *http.Transport) {
	k.transport = transport
	k.orders = make(chan *client, 1)
	k.trace.WroteHeaders = func() { k.written.Add(1) }
	k.trace.ConnectDone = func(_, _ string, err error) {
		if err == nil {
			k.dialed.Add(1)
		}
	}
	e.running.Go(func() {
		for c := range k.orders {
			e.call(k, c)
			e.done <- c
		}
	})
}

// newTransport returns a transport for one connection. It neither asks for compression nor goes through a proxy.
// Its own timeouts are longer than the load's, so that the loop is the one to give up.
func (e *netHTTPEngine) newTransport() *http.Transport {
	t := &http.Transport{
		Protocols:              new(http.Protocols),
		TLSClientConfig:        cmp.Or(e.TLS, new(tls.Config)).Clone(),
		DisableCompression:     true,
		MaxResponseHeaderBytes: maxHead,
		TLSHandshakeTimeout:    2 * e.Timeout,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return (&net.Dialer{Timeout: 2 * e.Timeout}).DialContext(ctx, "tcp", e.target.addr.String())
		},
	}
	t.Protocols.SetHTTP1(!e.HTTP2)
	t.Protocols.SetHTTP2(e.HTTP2 && e.target.secure)
	t.Protocols.SetUnencryptedHTTP2(e.HTTP2 && !e.target.secure)
	if e.HTTP2 {
		t.MaxConnsPerHost = 1 // or clients that start together would dial one each
	}
	return t
}

func (e *netHTTPEngine) now() time.Duration { return time.Since(e.epoch) }

func (e *netHTTPEngine) send(c *client) {
	k := &e.callers[c.index]
	if k.ctx == nil || k.ctx.Err() != nil {
		k.ctx, k.abort = context.WithCancel(httptrace.WithClientTrace(e.ctx, &k.trace))
	}
	k.orders <- c
}

func (e *netHTTPEngine) abort(c *client) { e.callers[c.index].abort() }

func (e *netHTTPEngine) wait(until time.Duration, eager bool) ([]*client, error) {
	e.batch = e.batch[:0]
	if d := until - e.now(); d > 0 && !eager {
		e.sleep(d) // replies lose nothing by waiting, since the callers time them
	} else if d > 0 && len(e.done) == 0 {
		e.timer.Reset(d)
		select {
		case c := <-e.done:
			e.batch = append(e.batch, c)
		case <-e.timer.C:
		}
	}
	for range len(e.done) {
		e.batch = append(e.batch, <-e.done)
	}
	return e.batch, nil
}

func (e *netHTTPEngine) close() {
	e.end()
	for i := range e.callers {
		close(e.callers[i].orders)
	}
	e.running.Wait()
	for _, t := range e.transports {
		t.CloseIdleConnections()
	}
}

// call makes a client's request, and fills in its reply.
func (e *netHTTPEngine) call(k *caller, c *client) {
	r := &c.reply
	resp, err := k.transport.RoundTrip(e.request(c).WithContext(k.ctx))
	if err == nil {
		r.status, r.header = resp.StatusCode, resp.Header
		if r.status < http.StatusOK {
			err = errNoFinalStatus
		} else {
			r.body, err = drain(resp.Body, r.body, c.step.keepsBody)
		}
		resp.Body.Close()
	}
	r.at = e.now()
	r.dialed = int(k.dialed.Swap(0))
	r.resent = max(0, int(k.written.Swap(0))-1)

	switch {
	case err != nil:
		r.outcome, r.cause = classify(err)
	case e.HTTP2 && resp.ProtoMajor != 2:
		r.outcome, r.cause = tlsFailed, "the server does not offer HTTP/2; leave out --http2"
	case r.status > maxStatus:
		r.outcome, r.cause = malformed, errStatusLine.Error()
	}
}

// request renders a client's step for net/http.
func (e *netHTTPEngine) request(c *client) *http.Request {
	s := c.step
	req := &http.Request{
		Method: s.method,
		Host:   s.host.render(c.values),
		Header: make(http.Header, len(s.headers)+1),
		Close:  s.closes,
	}
	req.URL = &url.URL{Scheme: "http", Host: e.target.host}
	if e.target.secure {
		req.URL.Scheme = "https"
	}
	req.URL.RawPath, req.URL.RawQuery, req.URL.ForceQuery = strings.Cut(s.target.render(c.values), "?")
	req.URL.Path, _ = url.PathUnescape(req.URL.RawPath) // every % in a template begins an escape
	req.Header["User-Agent"] = nil                      // or net/http would add its own
	for _, h := range s.headers {
		req.Header[h.name] = append(req.Header[h.name], h.value.render(c.values))
	}
	if body := s.body.render(c.values); body != "" {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(body)), nil }
		req.Body, _ = req.GetBody()
		req.ContentLength = int64(len(body))
	}
	return req
}

// drain reads a body to its end, and appends to b what is to be kept of it.
func drain(body io.Reader, b []byte, keep int) ([]byte, error) {
	if keep > 0 {
		kept := bytes.NewBuffer(b)
		_, err := kept.ReadFrom(io.LimitReader(body, int64(keep)))
		b = kept.Bytes()
		if err != nil {
			return b, err
		}
	}
	_, err := io.Copy(io.Discard, body)
	return b, err
}

// classify finds the kind of one of net/http's errors. It passes on the text of
// only those that cannot quote a reply, which may echo a secret.
func classify(err error) (outcome, string) {
	op, _ := errors.AsType[*net.OpError](err)
	errno, _ := errors.AsType[syscall.Errno](err)
	text := err.Error()
	has := func(part string) bool { return strings.Contains(text, part) }
	switch {
	case errno == syscall.EMFILE, errno == syscall.ENFILE, errno == syscall.EADDRNOTAVAIL:
		return localError, outOfSockets(errno)
	case op != nil && op.Timeout():
		return timedOut, ""
	case op != nil && op.Op == "dial":
		return refused, cmp.Or(errors.Unwrap(op.Err), op.Err).Error()
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return tlsFailed, "the server's certificate is signed by an unknown authority; name its CA with --cacert"
	case errors.As(err, new(tls.RecordHeaderError)):
		return tlsFailed, "the server does not speak TLS; try http://"
	case has("tls: no application protocol"):
		return tlsFailed, "the server does not offer this version of HTTP; add or leave out --http2"
	case has("tls: certificate required"):
		return tlsFailed, "the server asks for a client certificate; give --cert and --key"
	case errors.As(err, new(*tls.CertificateVerificationError)),
		strings.HasPrefix(text, "tls: "),
		op != nil && op.Op == "remote error":
		return tlsFailed, text
	case has("RST_STREAM"), has("stream error") && has("received from peer"):
		return closed, "it reset the stream"
	case has("GOAWAY"):
		return closed, "it sent GOAWAY"
	case op != nil, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF),
		has("server closed"), has("connection lost"), has("could not be established"):
		return closed, ""
	}
	return malformed, "net/http cannot read it"
}

func outOfSockets(cause error) string {
	return "this machine has no socket to spare (" + cause.Error() + "); " +
		"lower --clients, or raise 'ulimit -n' or the range of local ports"
}
