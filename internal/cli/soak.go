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

type soakFlags struct {
	soak.Soak
	load     httpLoadFlags
	service  serviceFlags
	profiles profileFlags
	pod      podFlags
	show     resultFlags
}

func soakCommand() *cobra.Command {
	var f soakFlags
	cmd := &cobra.Command{
		Use:   "soak [URL [-- COMMAND...]]",
		Short: "Load a service for long, and say whether it leaks",
		Long: `Load a service for long, and say whether it leaks.

It puts the load of 'http load' on the service, and then watches whether memory is
given back. The verdict is leak, no leak, or too short to tell.

With a COMMAND it starts the service, waits until that answers at URL, and stops it
afterwards. {port} in URL and COMMAND is a free one. With no arguments it soaks
'busyhour http serve'.

Where the service has /debug/pprof, it goes by the live heap after a forced
collection and by goroutines, and names the places that grew. --pid or --process adds
descriptors and resident memory. Without pprof that is all it has, and it takes a
larger leak or a longer run. Make the run longer than anything that the service keeps
on purpose, such as sessions.

Results are saved as it goes, and Ctrl-C gives the verdict so far. It exits 1 for a
leak, if the service died, or if a request failed.`,
		Example: `  busyhour soak 'http://127.0.0.1:{port}/' --duration 1s --settle 100ms --rate 2000 \
      -- busyhour http serve --listen '127.0.0.1:{port}' --pprof
  busyhour http serve --listen 127.0.0.1:8080 --pprof &
  busyhour soak http://127.0.0.1:8080/ --pid $! --duration 10s --rate 2000`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkBounds(bound[time.Duration]{"settle", f.Settle, 0, longestWait}); err != nil {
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
	cmd.Flags().DurationVar(&f.Settle, "settle", 0, "how long to watch after the load (default a sixth of it, up to 5m, and on while memory falls)")
	f.load.Duration = time.Minute
	f.load.addTo(cmd)
	f.profiles.addTo(cmd)
	f.pod.addTo(cmd)
	f.show.addKeptTo(cmd)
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

func (f *soakFlags) startAndSoak(ctx context.Context, cmd *cobra.Command, args []string) error {
	if err := f.service.check(cmd, args, &f.load, &f.profiles, true); err != nil {
		return err
	}
	service, err := f.service.start(ctx)
	if err != nil {
		return err
	}
	f.load.ServerPID = service.Listener().PID
	err = f.run(ctx, f.service.nameTarget)
	return errors.Join(err, withOutput(service.Stop()))
}

// findGauges finds the service's process, unless that is set already, and its pprof.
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
	switch err := f.Pprof.Check(ctx); {
	case err == nil:
	case f.profiles.pprof == "" && errors.Is(err, profile.ErrNoAnswer):
		return fmt.Errorf("cannot reach the service: %w", err)
	case f.profiles.pprof != "" || f.profiles.on:
		return noPprof(err)
	case f.Process == nil && f.service.launch.Command != nil:
		return fmt.Errorf("%w; its memory cannot be read either, which needs Linux, and that one of the command's own processes listens", noPprof(err))
	case f.Process == nil:
		return fmt.Errorf("%w; or give --pid or --process, to go by resident memory", noPprof(err))
	default:
		f.Pprof = nil
		warnAll([]string{fmt.Sprintf("going by resident memory, which is far less exact than pprof: %v", err)})
	}
	return nil
}

// run soaks the service. Amend adds to the record what depends on where that runs.
func (f *soakFlags) run(ctx context.Context, amend func(*measure.Record)) error {
	if err := f.findGauges(ctx); err != nil {
		return err
	}
	if !f.show.json || f.profiles.on {
		f.show.needFolder()
	}
	results, err := f.show.open()
	if err != nil {
		return err
	}
	defer results.Close()
	if f.show.out != "" {
		fmt.Fprintln(stderr, "saving to", f.show.out)
		var warned sync.Once
		f.Folder, f.Draft = f.show.out, func(rec measure.Record) {
			if err := results.SaveDraft(rec); err != nil {
				warned.Do(func() { warnAll([]string{"the results so far are not saved: " + err.Error()}) })
			}
		}
	}
	f.Length = f.load.Duration
	f.Load = func(ctx context.Context, watchers ...measure.Watcher) (measure.Record, error) {
		load := f.load.Load
		load.Watchers = append([]measure.Watcher{showProgress(load)}, watchers...)
		return f.profiles.run(ctx, &f.load, load, f.show.out)
	}
	rec, err := results.MeasureOne(func() (measure.Record, error) { return f.Run(ctx) })
	if err != nil {
		return err
	}
	amend(&rec)
	return f.conclude(rec, results)
}

func (f *soakFlags) conclude(rec measure.Record, results *recorder.Recorder) error {
	err := results.AddRepeats(rec)
	if !f.show.json {
		fmt.Fprint(stdout, report.Tables([]measure.Record{rec}))
	}
	warnAll(rec.Warnings)
	err = errors.Join(err, saveReport(results.Results()), failures([]measure.Record{rec}))
	if rec.Soak.Verdict == measure.Leak {
		err = errors.Join(err, errors.New("the service leaks"))
	}
	return err
}
