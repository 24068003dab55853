package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/podwatch"
	"github.com/busyhour/busyhour/internal/lab/profile"
	"github.com/busyhour/busyhour/internal/lab/recorder"
	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/lab/soak"
	"github.com/busyhour/busyhour/internal/measure"
)

type soakFlags struct {
	soak.Soak
	load     httpLoadFlags
	profiles profileFlags
	pod      podFlags
	show     resultFlags
}

func soakCommand() *cobra.Command {
	var f soakFlags
	cmd := &cobra.Command{
		Use:   "soak URL",
		Short: "Load a service for long, and say whether it leaks",
		Long: `Load a service for long, and say whether it leaks.

It puts the load of 'http load' on the service, and then watches whether memory is
given back. The verdict is leak, no leak, or too short to tell.

Where the service has /debug/pprof, it goes by the live heap after a forced
collection and by goroutines, and names the places that grew. --pid or --process adds
descriptors and resident memory. Without pprof that is all it has, and it takes a
larger leak or a longer run. Make the run longer than anything that the service keeps
on purpose, such as sessions.

Results are saved as it goes, and Ctrl-C gives the verdict so far. It exits 1 for a
leak, if the service died, or if a request failed.`,
		Example: `  busyhour http serve --listen 127.0.0.1:8080 --pprof &
  busyhour soak http://127.0.0.1:8080/ --pid $! --duration 10s --rate 2000`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "" {
				return usagef("the URL is empty")
			}
			if err := cmp.Or(checkBounds(bound[time.Duration]{"settle", f.Settle, 0, longestWait}), f.load.check(cmd, args[0])); err != nil {
				return err
			}
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			pod, err := f.pod.open(ctx, cmd, &f.profiles, f.load.Load)
			if err != nil {
				return err
			}
			if pod != nil {
				defer pod.Close()
				f.Process = pod.Usage
			}
			if err := f.findGauges(ctx); err != nil {
				return err
			}
			return f.run(ctx, pod)
		},
	}
	cmd.Flags().DurationVar(&f.Settle, "settle", 0, "how long to watch after the load (default a sixth of it, up to 5m, and on while memory falls)")
	f.load.Duration = time.Minute
	f.load.addTo(cmd)
	f.profiles.addTo(cmd)
	f.pod.addTo(cmd)
	f.show.addKeptTo(cmd)
	return cmd
}

// findGauges finds the service's process, unless that is set already, and its pprof.
func (f *soakFlags) findGauges(ctx context.Context) (err error) {
	if f.Process == nil && f.load.ServerPID != 0 {
		if f.Process, err = soak.Local(f.load.ServerPID); err != nil {
			return err
		}
	}
	if f.Pprof, err = f.profiles.endpoint(f.load.Load); err != nil {
		return err
	}
	switch err := f.Pprof.Check(ctx); {
	case err == nil:
	case f.profiles.pprof == "" && errors.Is(err, profile.ErrNoAnswer):
		return fmt.Errorf("cannot reach the service: %w", err)
	case f.profiles.pprof != "" || f.profiles.on:
		return noPprof(err)
	case f.Process == nil:
		return fmt.Errorf("%w; or give --pid or --process, to go by resident memory", noPprof(err))
	default:
		f.Pprof = nil
		warnAll([]string{fmt.Sprintf("going by resident memory, which is far less exact than pprof: %v", err)})
	}
	return nil
}

func (f *soakFlags) run(ctx context.Context, pod *podwatch.Pod) (err error) {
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
	if pod != nil {
		pod.QualifySoak(&rec)
	}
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
