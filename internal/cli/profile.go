package cli

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/profile"
	"github.com/busyhour/busyhour/internal/lab/recorder"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/httpload"
)

// profileFlags are the flags of a load that can use its service's pprof.
type profileFlags struct {
	on    bool
	pprof string
}

func (f *profileFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.on, "profile", false, "take CPU and heap profiles and an execution trace, and draw flame graphs")
	cmd.Flags().StringVar(&f.pprof, "pprof", "", "the `address` or URL of the service's pprof (default /debug/pprof on URL's host)")
	markLocal(cmd, "profile")
}

// check is for a command that needs pprof only to profile. Profiles are files,
// so it sees to it that there is a folder.
func (f *profileFlags) check(cmd *cobra.Command, show *resultFlags) error {
	if cmd.Flags().Changed("pprof") && !f.on && !cmd.Flags().Changed("pod") {
		return usagef("--pprof needs --profile")
	}
	if f.on {
		show.needFolder()
	}
	return nil
}

func (f *resultFlags) needFolder() {
	if f.out == "" {
		f.out = recorder.DefaultDir(measure.NewRun())
	}
}

// serveArgs returns the flags that `http serve` needs to be profiled.
func (f *profileFlags) serveArgs() []string {
	if f.on {
		return []string{"--pprof"}
	}
	return nil
}

// endpoint returns where pprof should be. On the load's own host and port it is
// asked as the load asks, and elsewhere it gets none of the load's headers.
func (f *profileFlags) endpoint(load httpload.Load) (*profile.Endpoint, error) {
	origin, header, err := load.Origin()
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{Protocols: new(http.Protocols), TLSClientConfig: new(tls.Config), DialContext: load.Dial}
	if load.TLS != nil {
		transport.TLSClientConfig = load.TLS.Clone()
	}
	e := &profile.Endpoint{URL: profile.On(origin), Transport: transport}
	if f.pprof != "" {
		e.URL, err = profile.Locate(f.pprof)
		if err != nil {
			return nil, usagef("--pprof %w", err)
		}
	}
	own := e.URL.Scheme == origin.Scheme && e.URL.Host == origin.Host
	if own {
		e.Header = header
		e.Header.Del("Accept-Encoding") // or net/http would leave the answer compressed
	}
	transport.Protocols.SetHTTP1(!own || !load.HTTP2)
	transport.Protocols.SetHTTP2(true)
	transport.Protocols.SetUnencryptedHTTP2(own && load.HTTP2)
	return e, nil
}

func noPprof(err error) error {
	return fmt.Errorf("found no pprof: %w; have the service import net/http/pprof, or say where that is served with --pprof HOST:PORT", err)
}

// run runs a load, and profiles it into a result folder if it is asked to.
func (f *profileFlags) run(ctx context.Context, flags *httpLoadFlags, load httpload.Load, folder string) (measure.Record, error) {
	if !f.on {
		return flags.run(ctx, load)
	}
	var capture profile.Capture
	var err error
	capture.From, err = f.endpoint(load)
	if err != nil {
		return measure.Record{}, err
	} else if err := capture.From.Check(ctx); err != nil {
		return measure.Record{}, noPprof(err)
	}
	capture.Dir, err = profile.NewDir(folder, "load")
	if err != nil {
		return measure.Record{}, err
	}
	load.Watchers = append(load.Watchers, capture.Watch)
	rec, err := flags.run(ctx, load)
	if err == nil {
		capture.AddTo(&rec)
	}
	return rec, err
}
