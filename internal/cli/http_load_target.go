package cli

import (
	"context"
	"os"

	"github.com/busyhour/busyhour/internal/lab/trial"
	"github.com/busyhour/busyhour/internal/workload/httpload"
)

// serveFor starts `http serve`, and makes it the target of a load.
//
// The server is a separate process, so that its CPU time and its garbage collector are
// not counted as the load's. It has its own process group, so that it survives a Ctrl-C
// and can answer the load's tear-down requests.
func serveFor(ctx context.Context, load *httpload.Load, flags ...string) (stop func(), err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := append([]string{self, "http", "serve"}, flags...)
	server, err := trial.Launch{Command: command}.Start(ctx)
	if err != nil {
		return nil, err
	}
	load.URL = "http://" + server.Addr
	load.ServerPID = server.PID()
	return func() { _ = server.Stop() }, nil // if it ended early, the load has counted the errors
}
