package httpload

import (
	"context"
	"errors"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// Probe takes one client through the load once, and returns an error if the service
// is not ready. One that is still starting, or a proxy before it, may accept a
// connection and then close it or say 503.
//
// The service is new, so the probe takes the first rows of the scenario's files.
// The load then starts at the same row, however many probes it took.
func (l Load) Probe(ctx context.Context) error {
	l.rewind()
	l.Settings = load.Settings{}
	l.Clients = 1
	l.Requests = 1
	l.skipPauses = true
	l.OnFailure = nil

	rec, _ := l.Run(ctx) // the load itself will report any other error
	for _, notYet := range []string{"status_502", "status_503", "errors_closed", "errors_connect", "errors_timeout"} {
		if rec.Status == measure.Failed && rec.Metrics[notYet] > 0 {
			return errors.New(rec.Reason)
		}
	}
	return nil
}
