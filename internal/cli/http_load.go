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

// httpLoadCommandFlags are the flags of `http load`: those of any HTTP load, and the
// ones that `tune` and `soak` do not share.
type httpLoadCommandFlags struct {
	httpLoadFlags
	runner        loadRunner
	profiles      profileFlags
	pod           podFlags
	printScenario bool

	hasOwnServer bool // no URL was given, so the command starts `http serve`
}

func httpLoadCommand() *cobra.Command {
	var f httpLoadCommandFlags
	cmd := &cobra.Command{
		Use:   "load [URL]",
		Short: "Put an HTTP service under load, check its replies, and time them",
		Long: `Put an HTTP service under load, check its replies, and time them.

Each client has its own connection, and makes one request at a time. Describe the
request with -X, -H and -d, or a series of requests with --scenario. With --rate,
latency is measured from when a request was due. So if the service stalls, every
request that had to wait counts as slow.

In the URL, a header or a body, ${client} and ${request} stand for the numbers of the
client and of the request. ${env.NAME} stands for an environment variable, whose value
is never saved. A scenario can also use rows from CSV files, random values, pauses and
checks on the body.

With no URL, it starts 'busyhour http serve' and runs the scenario that
--print-scenario prints. It exits 1 if a request failed or a --require was not met.`,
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
	cmd.Flags().BoolVar(&f.printScenario, "print-scenario", false,
		"print the built-in scenario, as a starting point for your own")
	setGroup(cmd, requestGroup, "print-scenario")
	cmd.MarkFlagsMutuallyExclusive("capacity", "profile")
	return cmd
}

func (f *httpLoadCommandFlags) checkAll(cmd *cobra.Command, url string) error {
	if err := cmp.Or(f.profiles.check(cmd, &f.runner.result), f.runner.check(cmd, &f.Settings)); err != nil {
		return err
	}
	if f.runner.parts.onCluster() {
		return f.checkForPods(cmd, url, &f.runner.parts)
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
	f.runner.result.table = func(rec measure.Record) string { return httpLoadTable(rec, f.Load) }
	return f.runner.run(ctx, cmd, f)
}

// RunPart runs the load on this machine. It replaces [httpload.Load.RunPart], and adds
// the progress bar, the rows, the profiles and the watch on the service's pod.
func (f *httpLoadCommandFlags) RunPart(ctx context.Context, shard measure.Shard, settings load.Settings) (measure.Record, error) {
	part := f.Part(shard, settings)
	part.Watchers = []measure.Watcher{showProgress(part)}
	finishWatch := func(*measure.Record) {}
	if pod := f.runner.watched; pod != nil {
		part.Watchers = append(part.Watchers, func(ctx context.Context, live measure.Live) {
			finishWatch = pod.Follow(ctx, live.Began)
		})
	}
	rec, err := f.profiles.run(ctx, &f.httpLoadFlags, part, f.runner.result.out)
	finishWatch(&rec)
	if f.hasOwnServer {
		rec.Target = "busyhour http serve" // its port differs from one repeat to the next
	}
	load.NoteInterruption(ctx, &rec)
	return rec, err
}

// httpLoadTable lays out a result with a row for each step, and one for all the repeated steps together.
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

// showProgress returns a watcher that draws a progress bar. The bar counts seconds
// if the load has a duration, and requests otherwise.
func showProgress(load httpload.Load) measure.Watcher {
	return func(ctx context.Context, live measure.Live) {
		totalSeconds := int(math.Ceil(load.Duration.Seconds()))
		bar := newProgress(cmp.Or(totalSeconds, load.Total()))
		if bar == nil {
			return
		}
		defer bar.close()
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(progressInterval):
			}
			ops := live.Ops()
			seconds := time.Since(live.Began).Seconds()
			done := int(ops)
			if load.Duration > 0 {
				done = int(seconds)
			}
			bar.show(done, fmt.Sprintf("%d requests, %.0f a second", ops, float64(ops)/seconds))
		}
	}
}
