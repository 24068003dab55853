package cli

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/profile"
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
	cmd.Flags().StringVar(&f.pprof, "pprof", "",
		"the `address` or URL of the service's pprof (default /debug/pprof on URL's host)")
	setGroup(cmd, serverGroup, "profile", "pprof")
	markLocal(cmd, "profile")
}

// check refuses a --pprof that nothing would use. Profiles are files, so with --profile
// it also makes sure that there is a result folder.
func (f *profileFlags) check(cmd *cobra.Command, result *resultFlags) error {
	if cmd.Flags().Changed("pprof") && !f.on && !cmd.Flags().Changed("pod") {
		return usagef("--pprof needs --profile")
	}
	if f.on {
		result.needFolder()
	}
	return nil
}

// serveArgs returns the flags that `http serve` needs to be profiled.
func (f *profileFlags) serveArgs() []string {
	if f.on {
		return []string{"--pprof"}
	}
	return nil
}

// endpoint returns where the service's pprof should be. If that is the load's own host and
// port, it gets the load's headers and protocol. Any other host gets none of the headers,
// since they may hold credentials.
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
	sameOrigin := e.URL.Scheme == origin.Scheme && e.URL.Host == origin.Host
	if sameOrigin {
		e.Header = header
		e.Header.Del("Accept-Encoding") // or net/http would leave the answer compressed
	}
	transport.Protocols.SetHTTP1(!sameOrigin || !load.HTTP2)
	transport.Protocols.SetHTTP2(true)
	transport.Protocols.SetUnencryptedHTTP2(sameOrigin && load.HTTP2)
	return e, nil
}

func noPprof(err error) error {
	return fmt.Errorf("found no pprof: %w; have the service import net/http/pprof, or say where that is served with --pprof HOST:PORT", err)
}

// run runs a load. With --profile it also saves the service's profiles in folder.
func (f *profileFlags) run(ctx context.Context, flags *httpLoadFlags, load httpload.Load, folder string) (measure.Record, error) {
	if !f.on {
		return flags.run(ctx, load)
	}
	var capture profile.Capture
	var err error
	capture.From, err = f.endpoint(load)
	if err != nil {
		return measure.Record{}, err
	}
	if err := capture.From.Check(ctx); err != nil {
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
