// Package session is the REST service of `http serve`, which keeps sessions in memory. It gives the HTTP load, the
// tuner and the leak check something realistic to work on.
//
// A [Service] has the routes (service.go). A store holds the sessions, and expires those that go unused
// (store.go). Preloaded sessions only make the heap large. leak.go loses memory on purpose.
package session

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

// maxBody bounds a request's body, and with it a session's data.
const maxBody = 64 << 10

// DefaultBodyTimeout is ample for a body of maxBody.
const DefaultBodyTimeout = 10 * time.Second

// peerTimeout bounds the wait for a client's headers, and for it to take a reply.
const peerTimeout = time.Minute

// A Config says how a service behaves.
type Config struct {
	TTL         time.Duration // how long a session lasts after its last use
	MaxSessions int
	Preload     int    // sessions to start with, which never expire
	Password    string // if empty, any will do
	Leak        int    // bytes to lose on each request
	Pprof       bool
	BodyTimeout time.Duration // for a request's body to arrive; by default DefaultBodyTimeout
}

// A Service is the handler of the routes.
type Service struct {
	config   Config
	routes   *http.ServeMux
	store    *store
	leak     leak
	requests atomic.Int64
}

// New returns a service with no sessions but the preloaded ones.
func New(config Config) *Service {
	config.BodyTimeout = cmp.Or(config.BodyTimeout, DefaultBodyTimeout)
	s := &Service{config: config, routes: http.NewServeMux(), store: newStore(config)}
	s.route("GET /{$}", s.status)
	s.route("POST /sessions", s.login)
	s.route("GET /sessions/{id}", s.read)
	s.route("PATCH /sessions/{id}", s.patch)
	s.route("DELETE /sessions/{id}", s.logout)
	s.routes.HandleFunc("GET /stats", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, s.Stats()) })
	if config.Pprof {
		s.routes.HandleFunc("/debug/pprof/", pprof.Index)
		s.routes.HandleFunc("/debug/pprof/profile", pprof.Profile)
		s.routes.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
		s.routes.HandleFunc("/debug/pprof/trace", pprof.Trace)
	}
	return s
}

// ServeHTTP limits the time for the request's body, and then routes the request.
func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// Every route needs the limit, since net/http waits for a body even if the handler does not read it. The
	// server's ReadTimeout would not do: it also counts the time for which a new connection lies idle.
	if r.ContentLength != 0 {
		deadline := time.Now().Add(s.config.BodyTimeout)
		_ = http.NewResponseController(w).SetReadDeadline(deadline) // fails only without a connection
	}
	if r.Method == http.MethodOptions && r.RequestURI == "*" {
		return // with 200, where the routes would give 400
	}
	s.routes.ServeHTTP(w, r)
}

// Serve speaks HTTP/1.1 and unencrypted HTTP/2 until ctx ends.
func (s *Service) Serve(ctx context.Context, l net.Listener) error {
	server := &http.Server{
		Handler:           s,
		Protocols:         new(http.Protocols),
		ReadHeaderTimeout: peerTimeout,
		WriteTimeout:      s.config.BodyTimeout + peerTimeout, // it runs from the end of the headers
		HTTP2:             &http.HTTP2Config{WriteByteTimeout: peerTimeout},

		// net/http would answer OPTIONS * itself, and wait for its body without a deadline.
		DisableGeneralOptionsHandler: true,
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l) }()

	sweep := time.NewTicker(min(s.config.TTL, time.Second))
	defer sweep.Stop()
	for {
		select {
		case <-sweep.C:
			s.store.expire()
		case err := <-failed:
			return err
		case <-ctx.Done():
			grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
			defer cancel()
			if server.Shutdown(grace) != nil {
				return server.Close()
			}
			return nil
		}
	}
}

// Stats are what a service has counted.
type Stats struct {
	Requests int64 `json:"requests"` // to / and /sessions, so that looking changes nothing
	Sessions int   `json:"sessions"` // that are open now
	Logins   int64 `json:"logins"`
	Deleted  int64 `json:"deleted"`
	Expired  int64 `json:"expired"`
}

// Stats returns the counts so far.
func (s *Service) Stats() Stats {
	stats := s.store.stats()
	stats.Requests = s.requests.Load()
	return stats
}

// An httpError is an error that a client is sent, with its status.
type httpError struct {
	status int
	Reason string `json:"error"`
}

func (e *httpError) Error() string { return e.Reason }

// route registers a handler. Each of its requests is counted, and leaks if the service is meant to.
func (s *Service) route(pattern string, handle func(http.ResponseWriter, *http.Request) error) {
	s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		s.leak.lose(s.config.Leak)
		err := handle(w, r)
		if refused, ok := errors.AsType[*httpError](err); ok {
			reply(w, refused.status, refused)
		}
	})
}

func (s *Service) status(w http.ResponseWriter, _ *http.Request) error {
	reply(w, http.StatusOK, map[string]string{"status": "ok"})
	return nil
}

func (s *Service) login(w http.ResponseWriter, r *http.Request) error {
	var given struct{ User, Password string }
	if err := readJSON(w, r, &given); err != nil {
		return err
	}
	if given.User == "" {
		return &httpError{http.StatusBadRequest, `a login needs a "user"`}
	}
	if s.config.Password != "" && !secretsEqual(given.Password, s.config.Password) {
		return &httpError{http.StatusUnauthorized, "the password is wrong"}
	}

	opened, err := s.store.open(given.User)
	if err != nil {
		return err
	}
	w.Header().Set("Location", "/sessions/"+opened.ID)
	reply(w, http.StatusCreated, opened)
	return nil
}

func (s *Service) read(w http.ResponseWriter, r *http.Request) error {
	found, err := s.store.use(r.PathValue("id"), token(r), nil)
	if err == nil {
		reply(w, http.StatusOK, found)
	}
	return err
}

func (s *Service) patch(w http.ResponseWriter, r *http.Request) error {
	changes := map[string]json.RawMessage{}
	if err := readJSON(w, r, &changes); err != nil {
		return err
	}
	changed, err := s.store.use(r.PathValue("id"), token(r), changes)
	if err == nil {
		reply(w, http.StatusOK, changed)
	}
	return err
}

func (s *Service) logout(w http.ResponseWriter, r *http.Request) error {
	err := s.store.close(r.PathValue("id"), token(r))
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}

func token(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

// secretsEqual compares in constant time, so that timing does not reveal the secret.
func secretsEqual(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

func readJSON(w http.ResponseWriter, r *http.Request, into any) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if errors.As(err, new(*http.MaxBytesError)) {
		return errTooLarge
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return &httpError{http.StatusRequestTimeout, "the body did not arrive in time; to wait longer, raise --body-timeout"}
	}
	if err != nil || json.Unmarshal(body, into) != nil {
		return &httpError{http.StatusBadRequest, "the body should be a JSON object"}
	}
	return nil
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only if the client has gone
}
