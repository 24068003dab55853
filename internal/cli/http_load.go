package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/httpload"
)

func httpLoadCommand() *cobra.Command {
	var (
		f             httpLoadFlags
		show          resultFlags
		profiles      profileFlags
		spread        spreadFlags
		pod           podFlags
		printScenario bool
	)
	cmd := &cobra.Command{
		Use:   "load [URL]",
		Short: "Put an HTTP service under load, and time its checked replies",
		Long: `Put an HTTP service under load, and time its checked replies.

Each client has a connection, and makes one request at a time: the one that -X, -H
and -d describe, or those of a --scenario. With --rate, latency runs from when a
request was due, so a stall counts against every request that it held up.

In the URL, a header or a body, ${client} and ${request} are numbers, and
${env.NAME} is from the environment and is never shown or saved.

With no URL it starts 'busyhour http serve', and runs the scenario that
--print-scenario shows. It exits 1 if a request failed or a --require was not met.`,
		Example: `  busyhour http load --duration 2s
  busyhour http serve --listen 127.0.0.1:8080 &
  busyhour http load http://127.0.0.1:8080/ -c 50 -t 2s --rate 2000 --require 'p99<20ms'
  busyhour http load --print-scenario > session.yaml
  busyhour http load http://127.0.0.1:8080 --scenario session.yaml -r 100 --rows rows.csv`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if printScenario {
				fmt.Fprint(stdout, httpload.ModelText)
				return nil
			}
			url := ""
			if len(args) > 0 {
				if url = args[0]; url == "" {
					return usagef("the URL is empty; leave it out to load 'busyhour http serve'")
				}
			}
			if err := cmp.Or(profiles.check(cmd, &show), spread.check(cmd), spread.checkHTTP(cmd, &f, url)); err != nil {
				return err
			}
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			if url == "" {
				stopServer, err := serveFor(ctx, &f.Load, profiles.serveArgs()...)
				if err != nil {
					return err
				}
				defer stopServer()
			}
			closePod, err := pod.open(ctx, cmd, &profiles, f.Load)
			if err != nil {
				return err
			}
			defer closePod()
			show.table = func(rec measure.Record) string { return httpLoadTable(rec, f.Load) }
			return spread.measure(cmd, show, spread.divisibleHTTP(f.Load, &pod, func(ctx context.Context, load httpload.Load) (measure.Record, error) {
				load.Watchers = append(load.Watchers, showProgress(load))
				rec, err := profiles.run(ctx, &f, load, show.out)
				if ctx.Err() != nil {
					rec.Fail("%s", strings.TrimSpace("interrupted\n"+rec.Reason))
				}
				return rec, err
			}))
		},
	}
	f.addTo(cmd)
	show.addTo(cmd)
	profiles.addTo(cmd)
	spread.addToLoad(cmd, "clients")
	pod.addTo(cmd)
	cmd.Flags().BoolVar(&printScenario, "print-scenario", false, "print the scenario for 'http serve', to start your own from")
	return cmd
}

// httpLoadTable has a row for each step, and one for the repeated steps together.
func httpLoadTable(rec measure.Record, load httpload.Load) string {
	if load.Scenario == nil {
		return report.Latencies(rec, []report.Step{{Name: "request"}})
	}
	var rows []report.Step
	repeated := 0
	for _, s := range load.Steps() {
		if rows = append(rows, report.Step{Name: s.Name, Prefix: s.Prefix}); s.Repeated {
			repeated++
		}
	}
	if repeated > 1 {
		rows = append(rows, report.Step{Name: "all repeated"})
	}
	return report.Latencies(rec, rows)
}

// showProgress counts seconds, or else requests.
func showProgress(load httpload.Load) measure.Watcher {
	return func(ctx context.Context, live measure.Live) {
		bar := newProgress(cmp.Or(int(math.Ceil(load.Duration.Seconds())), load.Total()))
		defer bar.close()
		for bar != nil {
			select {
			case <-ctx.Done():
				return
			case <-time.After(250 * time.Millisecond):
			}
			ops, seconds := live.Ops(), time.Since(live.Began).Seconds()
			done := int(ops)
			if load.Duration > 0 {
				done = int(seconds)
			}
			bar.show(done, fmt.Sprintf("%d requests, %.0f a second", ops, float64(ops)/seconds))
		}
	}
}
