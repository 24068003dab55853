package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/profile"
	"github.com/busyhour/busyhour/internal/lab/recorder"
	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/lab/soak"
	"github.com/busyhour/busyhour/internal/measure"
)

// soakFlags are the flags of `soak`.
type soakFlags struct {
	soak.Soak
	load     httpLoadFlags
	service  serviceFlags
	profiles profileFlags
	pod      podFlags
	result   resultFlags
}

func soakCommand() *cobra.Command {
	var f soakFlags
	cmd := &cobra.Command{
		Use:   "soak [URL [-- COMMAND...]]",
		Short: "Run a long load test, and check for leaks",
		Long: `Run a long load test, and check for leaks.

It loads the service as 'http load' does, and then watches whether the memory is given
back. The verdict is leak, no leak, or too short to tell.

With a COMMAND, it starts the service, waits until it answers at URL, and stops it
afterwards. {port} in URL and COMMAND stands for a free port. With no arguments, it tests
'busyhour http serve'.

If the service has /debug/pprof, the check uses the live heap after a forced collection
and the number of goroutines, and names the places that grew. --pid or --process adds
file descriptors and resident memory. Without pprof it has only those two, and then needs
a larger leak or a longer run. Make the run longer than the life of anything that the
service keeps on purpose, such as sessions.

Results are saved during the run, and Ctrl-C gives the verdict so far. It exits 1 if the
service leaks or dies, or if a request failed.`,
		Example: `  busyhour soak 'http://127.0.0.1:{port}/' --duration 1s --settle 100ms --rate 2000 \
      -- busyhour http serve --listen '127.0.0.1:{port}' --pprof
  busyhour http serve --listen 127.0.0.1:8080 --pprof &
  busyhour soak http://127.0.0.1:8080/ --pid $! --duration 10s --rate 2000`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkRange("settle", f.Settle, 0, maxDuration); err != nil {
				return err
			}
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			if len(args) == 1 && cmd.ArgsLenAtDash() < 0 {
				return f.soakRunning(ctx, cmd, args[0])
			}
			return f.startAndSoak(ctx, cmd, args)
		},
	}
	f.service.addTo(cmd)
	cmd.Flags().DurationVar(&f.Settle, "settle", 0,
		"how long to watch after the load (default a sixth of --duration, up to 5m, and longer while memory falls)")
	f.load.Duration = time.Minute
	f.load.addTo(cmd)
	f.profiles.addTo(cmd)
	f.pod.addTo(cmd)
	f.result.addSavedByDefaultTo(cmd)
	return cmd
}

// soakRunning soaks a service that someone else has started.
func (f *soakFlags) soakRunning(ctx context.Context, cmd *cobra.Command, url string) error {
	if url == "" {
		return usagef("the URL is empty")
	}
	if cmd.Flags().Changed("start-timeout") {
		return usagef("--start-timeout needs the command that starts the service, after --")
	}
	if err := f.load.check(cmd, url); err != nil {
		return err
	}
	pod, err := f.pod.open(ctx, cmd, &f.profiles, f.load.Load)
	if err != nil {
		return err
	}
	if pod == nil {
		return f.run(ctx, func(*measure.Record) {})
	}
	defer pod.Close()
	f.Process = pod.Usage
	return f.run(ctx, pod.QualifySoak)
}

// startAndSoak starts the service, soaks it, and stops it.
func (f *soakFlags) startAndSoak(ctx context.Context, cmd *cobra.Command, args []string) error {
	if err := f.service.check(cmd, args, &f.load, &f.profiles, true); err != nil {
		return err
	}
	service, err := f.service.start(ctx)
	if err != nil {
		return err
	}
	f.load.ServerPID = service.Listener().PID
	runErr := f.run(ctx, f.service.nameTarget)
	stopErr := service.Stop()
	return errors.Join(runErr, withOutput(stopErr))
}

// findGauges finds the two ways to measure the service's memory: its process and its pprof.
// At least one must work.
func (f *soakFlags) findGauges(ctx context.Context) (err error) {
	if f.Process == nil && f.load.ServerPID != 0 {
		f.Process, err = soak.Local(f.load.ServerPID)
		if err != nil {
			return err
		}
	}
	f.Pprof, err = f.profiles.endpoint(f.load.Load)
	if err != nil {
		return err
	}
	err = f.Pprof.Check(ctx)
	switch {
	case err == nil:
		return nil
	case f.profiles.pprof == "" && errors.Is(err, profile.ErrNoAnswer):
		return fmt.Errorf("cannot reach the service: %w", err)
	case f.profiles.pprof != "" || f.profiles.on:
		return noPprof(err)
	case f.Process == nil && f.service.launch.Command != nil:
		return fmt.Errorf("%w; its memory cannot be read either, which needs Linux, "+
			"and that one of the command's own processes listens", noPprof(err))
	case f.Process == nil:
		return fmt.Errorf("%w; or give --pid or --process, to go by resident memory", noPprof(err))
	default:
		f.Pprof = nil
		warn(fmt.Sprintf("going by resident memory, which is far less exact than pprof: %v", err))
	}
	return nil
}

// run soaks the service. Amend adds to the record whatever depends on where the service runs.
func (f *soakFlags) run(ctx context.Context, amend func(*measure.Record)) error {
	if err := f.findGauges(ctx); err != nil {
		return err
	}
	if !f.result.json || f.profiles.on {
		f.result.needFolder()
	}
	results, err := f.result.open()
	if err != nil {
		return err
	}
	defer results.Close()
	if f.result.out != "" {
		fmt.Fprintln(stderr, "saving to", f.result.out)
		var warned sync.Once
		f.Folder = f.result.out
		f.Draft = func(rec measure.Record) {
			if err := results.SaveDraft(rec); err != nil {
				warned.Do(func() { warn("the results so far are not saved: " + err.Error()) })
			}
		}
	}
	f.Length = f.load.Duration
	f.Load = func(ctx context.Context, watchers ...measure.Watcher) (measure.Record, error) {
		load := f.load.Load
		load.Watchers = append([]measure.Watcher{showProgress(load)}, watchers...)
		return f.profiles.run(ctx, &f.load, load, f.result.out)
	}
	rec, err := results.MeasureOne(func() (measure.Record, error) { return f.Run(ctx) })
	if err != nil {
		return err
	}
	amend(&rec)
	return f.conclude(rec, results)
}

// conclude saves and prints the result. A leak is returned as an error.
func (f *soakFlags) conclude(rec measure.Record, results *recorder.Recorder) error {
	err := results.AddRepeats(rec)
	if !f.result.json {
		fmt.Fprint(stdout, report.Tables([]measure.Record{rec}))
	}
	warnAll(rec.Warnings)
	err = errors.Join(err, saveReport(results.Results()), failures([]measure.Record{rec}))
	if rec.Soak.Verdict == measure.Leak {
		err = errors.Join(err, errors.New("the service leaks"))
	}
	return err
}
