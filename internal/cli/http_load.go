package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/httpload"
)

type httpLoadCommandFlags struct {
	httpLoadFlags
	runner        loadRunner
	profiles      profileFlags
	pod           podFlags
	printScenario bool

	hasOwnServer bool
}

func httpLoadCommand() *cobra.Command {
	var f httpLoadCommandFlags
	cmd := &cobra.Command{
		Use:   "load [URL]",
		Short: "Put an HTTP service under load, and time its checked replies",
		Long: `Put an HTTP service under load, and time its checked replies.

Each client has a connection, and makes one request at a time: the one that -X, -H
and -d describe, or those of a --scenario. With --rate, latency runs from when a
request was due, so a stall counts against every request that it held up.

In the URL, a header or a body, ${client} and ${request} are numbers, and
${env.NAME} is from the environment and is never saved. A scenario adds rows
from CSV files, random values, pauses, and checks on the body.

With no URL it starts 'busyhour http serve', and runs the scenario that
--print-scenario shows. It exits 1 if a request failed or a --require was not met.`,
		Example: `  busyhour http load --duration 2s
  busyhour http serve --listen 127.0.0.1:8080 &
  busyhour http load http://127.0.0.1:8080/ -c 50 -t 2s --rate 2000 --require 'p99<20ms'
  busyhour http load --print-scenario > session.yaml
  busyhour http load http://127.0.0.1:8080 --scenario session.yaml -r 100 --rows rows.csv`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.printScenario {
				_, err := fmt.Fprint(stdout, httpload.ModelText)
				return err
			}
			if len(args) > 0 && args[0] == "" {
				return usagef("the URL is empty; leave it out to load 'busyhour http serve'")
			}
			if err := f.checkAll(cmd, cmp.Or(args...)); err != nil {
				return err
			}
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			f.hasOwnServer = len(args) == 0
			return f.start(ctx, cmd)
		},
	}
	f.addTo(cmd)
	f.runner.addTo(cmd, "clients")
	f.profiles.addTo(cmd)
	f.pod.addTo(cmd)
	cmd.Flags().BoolVar(&f.printScenario, "print-scenario", false, "print the scenario for 'http serve', to start your own from")
	cmd.MarkFlagsMutuallyExclusive("capacity", "profile")
	return cmd
}

func (f *httpLoadCommandFlags) checkAll(cmd *cobra.Command, url string) error {
	if err := cmp.Or(f.profiles.check(cmd, &f.runner.show), f.runner.check(cmd, &f.Settings)); err != nil {
		return err
	}
	if f.runner.spread.onCluster() {
		return f.checkForPods(cmd, url, &f.runner.spread)
	}
	return f.check(cmd, url)
}

// start finds or starts the service, and runs the load.
func (f *httpLoadCommandFlags) start(ctx context.Context, cmd *cobra.Command) error {
	if f.hasOwnServer {
		stopServer, err := serveFor(ctx, &f.Load, f.profiles.serveArgs()...)
		if err != nil {
			return err
		}
		defer stopServer()
	}
	pod, err := f.pod.open(ctx, cmd, &f.profiles, f.Load)
	if err != nil {
		return err
	}
	if pod != nil {
		defer pod.Close()
		f.runner.watched = pod
	}
	f.runner.show.table = func(rec measure.Record) string { return httpLoadTable(rec, f.Load) }
	return f.runner.run(ctx, cmd, f)
}

// RunPart is that of the load, with the progress bar, the rows, the profiles and the pod that the flags add to it.
func (f *httpLoadCommandFlags) RunPart(ctx context.Context, shard measure.Shard, settings load.Settings) (measure.Record, error) {
	part := f.Part(shard, settings)
	part.Watchers = []measure.Watcher{showProgress(part)}
	finishWatch := func(*measure.Record) {}
	if pod := f.runner.watched; pod != nil {
		part.Watchers = append(part.Watchers, func(ctx context.Context, live measure.Live) { finishWatch = pod.Follow(ctx, live.Began) })
	}
	rec, err := f.profiles.run(ctx, &f.httpLoadFlags, part, f.runner.show.out)
	finishWatch(&rec)
	if f.hasOwnServer {
		rec.Target = "busyhour http serve" // its port differs from one repeat to the next
	}
	load.NoteInterruption(ctx, &rec)
	return rec, err
}

// httpLoadTable has a row for each step, and one for the repeated steps together.
func httpLoadTable(rec measure.Record, load httpload.Load) string {
	if load.Scenario == nil {
		return report.Latencies(rec, []report.Step{{Name: "request"}})
	}
	var rows []report.Step
	repeated := 0
	for _, s := range load.Steps() {
		rows = append(rows, report.Step{Name: s.Name, Prefix: s.Prefix})
		if s.Repeated {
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
