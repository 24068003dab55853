package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/workload/session"
)

// Linking pprof turns on the sampling of allocations for the whole binary, and so
// for every Go workload that it measures. It stays off until --pprof asks for it.
var memProfileRate = runtime.MemProfileRate

func init() { runtime.MemProfileRate = 0 }

func httpServeCommand() *cobra.Command {
	var (
		config session.Config
		listen string
	)
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve sessions from memory, as a target for load, tune and soak",
		Long: `Serve sessions from memory, as a target for load, tune and soak.

It speaks HTTP/1.1, and HTTP/2 without TLS. Bodies are JSON.

  GET    /               200 {"status": "ok"}
  POST   /sessions       log in with {"user": U, "password": P}: 201, a Location
                         header, and the session: {"id", "token", "user",
                         "version", "data", "expires"}
  GET    /sessions/ID    200 and the session
  PATCH  /sessions/ID    set members of its data, or remove them with null: 200
  DELETE /sessions/ID    204
  GET    /stats          {"requests", "sessions", "logins", "deleted", "expired"}
  GET    /debug/pprof/   with --pprof

A request for a session needs the header "Authorization: Bearer TOKEN", or it gets 401.
A session that was deleted or has expired gives 404. The count of requests includes
only / and the routes under /sessions. It is also printed when the server stops.`,
		Example: `  busyhour http serve --listen 127.0.0.1:8080 --pprof &
  busyhour http load http://127.0.0.1:8080/ --duration 2s`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkSessionConfig(config); err != nil {
				return err
			}
			return serveSessions(cmd, config, listen)
		},
	}
	addListenFlag(cmd, &listen)
	flags := cmd.Flags()
	flags.BoolVar(&config.Pprof, "pprof", false, "serve Go's profiles under /debug/pprof/")
	flags.IntVar(&config.Leak, "leak", 0, "leak `N` bytes on each request, to try out the leak check")
	flags.DurationVar(&config.TTL, "ttl", 5*time.Minute, "a session expires this long after its last use")
	flags.DurationVar(&config.BodyTimeout, "body-timeout", session.DefaultBodyTimeout,
		"answer 408 to a request whose body takes longer than this")
	flags.IntVar(&config.MaxSessions, "max-sessions", 1_000_000, "refuse a login, with 503, when `N` sessions are open")
	flags.IntVar(&config.Preload, "preload", 0, "start with `N` idle sessions that never expire, to give the collector work")
	flags.StringVar(&config.Password, "password", "", "accept only this `text` as a password (default any)")
	return cmd
}

func checkSessionConfig(config session.Config) error {
	const maxSessions = 100_000_000
	return cmp.Or(
		checkRange("leak", config.Leak, 0, mebibyte),
		checkRange("max-sessions", config.MaxSessions, 1, maxSessions),
		checkRange("preload", config.Preload, 0, maxSessions),
		checkRange("ttl", config.TTL, time.Millisecond, maxDuration),
		checkRange("body-timeout", config.BodyTimeout, time.Millisecond, maxDuration),
	)
}

// serveSessions serves until it is interrupted, and then prints the totals.
func serveSessions(cmd *cobra.Command, config session.Config, listen string) error {
	if config.Pprof {
		runtime.MemProfileRate = memProfileRate
	}
	service := session.New(config)
	ctx, stop := untilInterrupted(cmd)
	defer stop()
	l, err := listenAndAnnounce(withPort(listen))
	if err != nil {
		return err
	}
	if err := service.Serve(ctx, l); err != nil {
		return err
	}
	s := service.Stats()
	fmt.Fprintf(stdout, "%d requests, %d logins, %d deleted, %d expired, %d open\n",
		s.Requests, s.Logins, s.Deleted, s.Expired, s.Sessions)
	return nil
}
