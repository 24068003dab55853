package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/recorder"
	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/lab/tune"
	"github.com/busyhour/busyhour/internal/measure"
)

// tuneFlags are the flags of `tune`.
type tuneFlags struct {
	tune.Tuner
	load                         httpLoadFlags
	service                      serviceFlags
	profiles                     profileFlags
	result                       resultFlags
	gogc, gomemlimit, gomaxprocs []string
	budget                       string
}

func tuneCommand() *cobra.Command {
	var f tuneFlags
	cmd := &cobra.Command{
		Use:   "tune [URL -- COMMAND...]",
		Short: "Find which GOGC suits a Go service",
		Long: `Find which GOGC suits a Go service.

For each setting and each repeat, it starts COMMAND, waits until the service answers at
URL, and loads it as 'http load' does. {port} in URL and COMMAND stands for a free port.
The collector's figures come from gctrace, so the service needs no change.

Every combination of --gogc, --gomemlimit and --gomaxprocs is compared with the default,
GOGC=100. Another setting is recommended only if it is clearly better: first by p99, then
by mean response time, then by CPU time. Set --rate to the rate that the service really
gets. At full speed, response times mostly measure the queue.

With no arguments, it tunes 'busyhour http serve', which takes about 80 s. It exits 1 if
a trial failed, if no setting fits --memory-budget, or if --soak found a leak.`,
		Example: `  busyhour tune --gogc 50,200 --duration 200ms --warmup 50ms
  busyhour tune http://127.0.0.1:8080/ --rate 5000 --gogc 400,off --gomemlimit 64MiB \
      --memory-budget 100MB -- busyhour http serve --listen 127.0.0.1:8080 --preload 20000`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd, args); err != nil {
				return err
			}
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			return f.run(ctx)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.gogc, "gogc", []string{"0", "50", "100", "150", "200"},
		"the `values` of GOGC; 0 collects as often as Go can, and off never")
	flags.StringSliceVar(&f.gomemlimit, "gomemlimit", nil, "the `values` of GOMEMLIMIT, such as 256MiB,1GiB")
	flags.StringSliceVar(&f.gomaxprocs, "gomaxprocs", nil, "the `values` of GOMAXPROCS")
	flags.StringVar(&f.budget, "memory-budget", "",
		"recommend only a setting whose peak memory is within this `size`, such as 500MB")
	flags.IntVar(&f.Repeat, "repeat", stats.MinRepeats, "try each setting `N` times")
	flags.DurationVar(&f.SoakFor, "soak", 0, "then check each setting for leaks, with a load of this `duration`, such as 30s")
	f.service.addTo(cmd)
	f.load.Duration = 2 * time.Second
	f.load.Warmup = 500 * time.Millisecond
	f.load.addTo(cmd)
	f.profiles.addTo(cmd)
	f.result.addSavedByDefaultTo(cmd)
	// The command starts the service itself, and so knows its process.
	for _, name := range []string{"pid", "process"} {
		flags.Lookup(name).Hidden = true
	}
	return cmd
}

func (f *tuneFlags) check(cmd *cobra.Command, args []string) (err error) {
	f.Settings, err = tune.Settings(f.gogc, f.gomemlimit, f.gomaxprocs)
	if err != nil {
		return usageError{err}
	}
	if cmd.Flags().Changed("memory-budget") {
		f.MemoryBudget, err = tune.ParseSize(f.budget)
		if err != nil {
			return usagef("--memory-budget is %q, and %w", f.budget, err)
		}
	}
	if !f.result.json {
		f.result.needFolder()
	}
	if err := cmp.Or(checkRange("repeat", f.Repeat, 1, tune.MaxRepeat), checkRange("soak", f.SoakFor, 0, maxDuration)); err != nil {
		return err
	}
	f.Profile = f.profiles.on
	f.NeedsPprof = f.profiles.pprof != ""
	usesPprof := f.Profile || f.SoakFor > 0
	if f.NeedsPprof && !usesPprof {
		return usagef("--pprof needs --profile or --soak")
	}
	if f.Profile {
		f.result.needFolder()
	}
	if err := f.service.check(cmd, args, &f.load, &f.profiles, usesPprof); err != nil {
		return err
	}
	f.Service = f.service.launch
	if usesPprof {
		f.Pprof, err = f.profiles.endpoint(f.load.Load)
	}
	return err
}

func (f *tuneFlags) run(ctx context.Context) (err error) {
	f.result.omitOutput = true
	results, err := f.result.open()
	if err != nil {
		return err
	}
	defer results.Close()
	f.Folder = results.Dir
	if len(tune.Studies(results.Results().Records)) > 0 {
		return fmt.Errorf("%s holds a tuning already, and the two would be taken for one; choose another --out", f.Folder)
	}
	rows, err := openTrialRows(f.load.rows)
	if err != nil {
		return err
	}
	f.Load = func(ctx context.Context, t tune.Trial, pid int, watchers []measure.Watcher) (measure.Record, error) {
		load := f.load.Load
		load.ServerPID = pid
		load.Watchers = watchers
		load.Rows = rows.of(t)
		if t.Soaked {
			load.Duration = f.SoakFor
			load.Requests = 0
		}
		return load.Run(ctx)
	}

	err = f.runTrials(ctx, results)
	err = errors.Join(err, rows.close())
	records := results.Records()
	if len(records) == 0 {
		return err
	}
	if !f.result.json {
		fmt.Fprint(stdout, report.Tables(records))
	}
	fmt.Fprint(stderr, report.Notes(records))
	err = errors.Join(err, saveReport(results.Results()))
	return cmp.Or(err, tuningError(records))
}

// runTrials runs every trial, and records each result at once.
func (f *tuneFlags) runTrials(ctx context.Context, results *recorder.Recorder) error {
	total := len(f.Trials())
	bar := newProgress(total)
	defer bar.close()
	showTrial := func(i int, t tune.Trial) { bar.show(i, t.Setting.String()) }
	for rec, err := range f.Run(ctx, showTrial) {
		if errors.Is(err, context.Canceled) {
			return fmt.Errorf("interrupted after %d of %d trials", len(results.Records()), total)
		}
		if err != nil {
			return withOutput(err)
		}
		f.service.nameTarget(&rec)
		rec.Output = outputToShow(rec.Output)
		rec.Complete(results.Run, results.Env)
		if err := results.Add(rec); err != nil {
			return err
		}
	}
	return nil
}

// tuningError returns the reason why a finished tuning should exit 1, or nil.
func tuningError(records []measure.Record) error {
	failed := slices.DeleteFunc(slices.Clone(records), func(r measure.Record) bool { return r.Status == measure.OK })
	if len(failed) > 0 {
		return fmt.Errorf("%d of %d trials failed", len(failed), len(records))
	}
	study := tune.Studies(records)[0]
	if len(study.Leaking()) > 0 {
		return errors.New("the service leaks")
	}
	if study.Advise().Conclusion == tune.NothingFits {
		return errors.New("no setting fits --memory-budget; try a lower --gogc, or a --gomemlimit")
	}
	return nil
}
