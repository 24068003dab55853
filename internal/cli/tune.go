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

type tuneFlags struct {
	tune.Tuner
	load                         httpLoadFlags
	service                      serviceFlags
	profiles                     profileFlags
	show                         resultFlags
	gogc, gomemlimit, gomaxprocs []string
	budget                       string
}

func tuneCommand() *cobra.Command {
	var f tuneFlags
	cmd := &cobra.Command{
		Use:   "tune [URL -- COMMAND...]",
		Short: "Find which GOGC suits a Go service",
		Long: `Find which GOGC suits a Go service.

It starts COMMAND afresh for each setting and repeat, waits until the service answers
at URL, and puts the load of 'http load' on it. The collector's figures come
from gctrace, so the service needs no change. {port} in URL and COMMAND is a free one.

Every combination of --gogc, --gomemlimit and --gomaxprocs is compared with plain
GOGC=100, pair by pair. One is recommended over it only if it is surely better, in
p99, or else in mean response time, or else in CPU time. Set --rate to what the
service really gets: at full speed, response times mostly measure the queue.

With no arguments it tunes 'busyhour http serve', in about 80 s. It exits 1 if a
trial failed, no setting fits --memory-budget, or --soak found a leak.`,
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
	flags.StringSliceVar(&f.gogc, "gogc", []string{"0", "50", "100", "150", "200"}, "the `values` of GOGC; 0 collects as often as Go can, and off never")
	flags.StringSliceVar(&f.gomemlimit, "gomemlimit", nil, "the `values` of GOMEMLIMIT, such as 256MiB,1GiB")
	flags.StringSliceVar(&f.gomaxprocs, "gomaxprocs", nil, "the `values` of GOMAXPROCS")
	flags.StringVar(&f.budget, "memory-budget", "", "recommend only what never took more than this `size`, such as 500MB")
	flags.IntVar(&f.Repeat, "repeat", stats.MinRepeats, "try each setting `N` times")
	flags.DurationVar(&f.SoakFor, "soak", 0, "then check each setting for leaks, under a load this `long`, such as 30s")
	f.service.addTo(cmd)
	f.load.Duration, f.load.Warmup = 2*time.Second, 500*time.Millisecond
	f.load.addTo(cmd)
	f.profiles.addTo(cmd)
	f.show.addKeptTo(cmd)
	for _, name := range []string{"pid", "process"} {
		flags.Lookup(name).Hidden = true
	}
	return cmd
}

// addKeptTo is addTo for a measurement that is too long to lose.
func (f *resultFlags) addKeptTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print result records, not tables")
	cmd.Flags().StringVar(&f.out, "out", "", "the result `folder` (default a new one under results/, or with --json none)")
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
	if !f.show.json {
		f.show.needFolder()
	}
	if err := cmp.Or(checkBounds(bound[int]{"repeat", f.Repeat, 1, tune.MaxRepeat}), checkBounds(bound[time.Duration]{"soak", f.SoakFor, 0, longestWait})); err != nil {
		return err
	}
	f.Profile, f.NeedsPprof = f.profiles.on, f.profiles.pprof != ""
	usesPprof := f.Profile || f.SoakFor > 0
	if f.NeedsPprof && !usesPprof {
		return usagef("--pprof needs --profile or --soak")
	}
	if f.Profile {
		f.show.needFolder()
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
	f.show.omitOutput = true
	results, err := f.show.open()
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
	f.Load = func(ctx context.Context, of tune.Trial, pid int, watchers []measure.Watcher) (measure.Record, error) {
		load := f.load.Load
		load.ServerPID, load.Watchers, load.Rows = pid, watchers, rows.of(of)
		if of.Soaked {
			load.Duration, load.Requests = f.SoakFor, 0
		}
		return load.Run(ctx)
	}

	ended := errors.Join(f.runTrials(ctx, results), rows.close())
	records := results.Records()
	if len(records) == 0 {
		return ended
	}
	if !f.show.json {
		fmt.Fprint(stdout, report.Tables(records))
	}
	fmt.Fprint(stderr, report.Notes(records))
	ended = errors.Join(ended, saveReport(results.Results()))
	return cmp.Or(ended, tuningFault(records))
}

func (f *tuneFlags) runTrials(ctx context.Context, results *recorder.Recorder) error {
	total := len(f.Trials())
	bar := newProgress(total)
	defer bar.close()
	for rec, err := range f.Run(ctx, func(i int, t tune.Trial) { bar.show(i, t.Setting.String()) }) {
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

func tuningFault(records []measure.Record) error {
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
