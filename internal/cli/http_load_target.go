package cli

import (
	"context"
	"os"

	"github.com/busyhour/busyhour/internal/lab/trial"
	"github.com/busyhour/busyhour/internal/workload/httpload"
)

// serveFor starts `http serve`, and aims a load at it. It is a process of its own,
// so that its CPU and its collector are not the load's, and in a group of its own,
// so that it outlasts a Ctrl-C for the tear-down.
func serveFor(ctx context.Context, load *httpload.Load, flags ...string) (stop func(), err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	server, err := trial.Launch{Command: append([]string{self, "http", "serve"}, flags...)}.Start(ctx)
	if err != nil {
		return nil, err
	}
	load.URL, load.ServerPID = "http://"+server.Addr, server.PID()
	return func() { _ = server.Stop() }, nil // if it ended early, the load has counted the errors
}
