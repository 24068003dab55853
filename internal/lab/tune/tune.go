package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/lab/profile"
	"github.com/busyhour/busyhour/internal/lab/trial"
	"github.com/busyhour/busyhour/internal/measure"
)

// A profiled or soaked trial is a benchmark of its own, so that no comparison takes it for a repeat.
const (
	profiledSuffix = "-profile"
	soakedSuffix   = "-soak"
)

// A Tuner runs the trials of one tuning.
type Tuner struct {
	Service trial.Launch
	// Load runs the load, and samples the memory and CPU of the process pid unless that is 0.
	Load         func(ctx context.Context, of Trial, pid int, watchers []measure.Watcher) (measure.Record, error)
	Settings     []Setting
	Repeat       int
	MemoryBudget int64

	// Profile and SoakFor each give every setting one more trial, which counts in no figure.
	Profile bool
	SoakFor time.Duration // if not 0, the length of a leak check's load

	// Pprof is where those trials look for the service's pprof. A leak check can do without it, unless NeedsPprof
	// is set.
	Pprof      *profile.Endpoint
	NeedsPprof bool
	Folder     string // the result folder, for profiles

	traced bool // some trial has shown a collection, so gctrace works, and silence means no collections
}

// A Trial is one start of the service, and one load.
type Trial struct {
	Setting  Setting
	Repeat   int
	Profiled bool
	Soaked   bool
}

// Trials lists the trials in order. It goes through all settings before it repeats any. Each round starts one
// setting further on, so that no setting always runs first.
func (t *Tuner) Trials() []Trial {
	var trials []Trial
	for repeat := range t.Repeat {
		for i := range t.Settings {
			trials = append(trials, Trial{Setting: t.Settings[(i+repeat)%len(t.Settings)], Repeat: repeat})
		}
	}
	if t.Profile {
		for _, s := range t.Settings {
			trials = append(trials, Trial{Setting: s, Profiled: true})
		}
	}
	if t.SoakFor > 0 {
		for _, s := range t.Settings {
			trials = append(trials, Trial{Setting: s, Soaked: true})
		}
	}
	return trials
}

// Run yields the record of each trial as it ends, and calls starting before each. It stops with an error if ctx
// ends, or on an error that would affect every trial. An error in the first trial is assumed to be one of those. A
// setting under which the service does not start is not tried again.
func (t *Tuner) Run(ctx context.Context, starting func(int, Trial)) iter.Seq2[measure.Record, error] {
	return func(yield func(measure.Record, error) bool) {
		neverStarts := map[Setting]bool{}
		for i, next := range t.Trials() {
			if neverStarts[next.Setting] {
				continue
			}
			starting(i, next)
			rec, err := t.measure(ctx, next)
			if err == nil && rec.Status == measure.Failed && rec.Metrics[measure.Ops] == 0 {
				err = errors.New(rec.Reason)
			}
			if ctx.Err() != nil || err != nil && (i == 0 || errors.Is(err, errOverridden)) {
				yield(measure.Record{}, cmp.Or(ctx.Err(), err))
				return
			}
			if err != nil {
				neverStarts[next.Setting] = errors.As(err, new(startError))
				rec.Fail("%v", err)
				rec.Output = trial.Output(err)
			}
			t.label(&rec, next)
			if !yield(rec, nil) {
				return
			}
		}
	}
}

// label marks a record as a trial of this tuning.
func (t *Tuner) label(rec *measure.Record, of Trial) {
	rec.Bench = "tune"
	if of.Profiled {
		rec.Bench += profiledSuffix
	}
	if of.Soaked {
		rec.Bench += soakedSuffix
	}
	rec.Impl = "go"
	rec.Repeat = of.Repeat
	rec.Tune = &measure.Tuning{MemoryBudget: t.MemoryBudget}
	rec.Params = append(of.Setting.params(t.Settings), rec.Params...)
}

// A startError says that the service did not start.
type startError struct{ error }

func (e startError) Unwrap() error { return e.error }

var errOverridden = errors.New("the command overrides the setting")

// measure runs one trial: it starts the service, loads it, stops it, and adds the collector's figures.
func (t *Tuner) measure(ctx context.Context, next Trial) (measure.Record, error) {
	var gc trace
	launch := t.Service
	// In GODEBUG the last value of a name counts, so appending keeps the user's other settings.
	godebug := strings.TrimPrefix(os.Getenv("GODEBUG")+",gctrace=1", ",")
	launch.Env = append(next.Setting.env(), "GODEBUG="+godebug)
	launch.Filter = gc.filter
	service, err := launch.Start(ctx)
	if errors.Is(err, trial.ErrStartTimeout) {
		err = fmt.Errorf("%w; check the URL, or raise --start-timeout", err)
	}
	if err != nil {
		return measure.Record{}, startError{err}
	}

	listener := service.Listener()
	machine := measure.StartMonitor(listener.PID, nil)
	rec, err := t.load(ctx, next, service, listener, &gc)
	rec.NoteConditions(machine.Conditions())
	if err := cmp.Or(service.Stop(), err); err != nil {
		return rec, err
	}

	busiest := gc.busiest(listener.Started)
	t.traced = t.traced || busiest != nil
	if t.traced && !next.Soaked {
		busiest.addTo(&rec, gc.ended.Sub(gc.began))
	}
	if listener.PID == 0 {
		rec.Warnings = append(rec.Warnings, unmeasuredWarning())
	}
	coreSeconds := rec.Metrics[measure.Seconds] * float64(runtime.NumCPU())
	if rec.Metrics[measure.CPUSeconds]+rec.Metrics[measure.ServerCPU] > coreSeconds/2 {
		rec.Warnings = append(rec.Warnings, trial.SharedWarning)
	}
	return rec, nil
}

// unmeasuredWarning says why the service's process was not found.
func unmeasuredWarning() string {
	if runtime.GOOS != "linux" {
		return "The service's memory and CPU time were not measured, which needs Linux."
	}
	return "None of the command's own processes listens on the URL's port, so memory and CPU time were not measured. " +
		"A container needs GOGC, GOMEMLIMIT, GOMAXPROCS and GODEBUG passed into it."
}

// load runs a trial's load on a service that has started. It ends early if the service does.
func (t *Tuner) load(
	ctx context.Context, next Trial, service *trial.Server, listener trial.Process, gc *trace,
) (measure.Record, error) {
	if err := checkReached(next.Setting, listener.Env); err != nil {
		return measure.Record{}, err
	}
	// Find a missing pprof in the first trial, and not in the leak checks at the very end.
	if t.SoakFor > 0 && t.NeedsPprof && next == (Trial{Setting: t.Settings[0]}) {
		if err := t.Pprof.Check(ctx); err != nil {
			return measure.Record{}, cannotSoak(err)
		}
	}

	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	go func() {
		select {
		case <-service.Ended():
			abandon(nil)
		case <-ctx.Done():
		}
	}()

	if next.Setting.Unbounded() {
		go limitMemory(ctx, listener.PID, abandon)
	}

	watchers := []measure.Watcher{func(loading context.Context, load measure.Live) {
		gc.setLoad(load.Began, time.Time{})
		<-loading.Done()
		gc.setLoad(load.Began, time.Now())
	}}
	capture := profile.Capture{From: t.Pprof}
	if next.Profiled {
		err := t.Pprof.Check(ctx)
		if err == nil {
			capture.Dir, err = profile.NewDir(t.Folder, strings.ReplaceAll(next.Setting.String(), " ", "_"))
		}
		if err != nil {
			return measure.Record{}, fmt.Errorf("cannot profile: %w", err)
		}
		watchers = append(watchers, capture.Watch)
	}

	run := t.Load
	if next.Soaked {
		run = t.soak
	}
	rec, err := run(ctx, next, listener.PID, watchers)
	if cause := context.Cause(ctx); errors.Is(cause, errOutgrown) {
		return rec, cause
	}
	if err == nil && next.Profiled {
		capture.AddTo(&rec)
	}
	return rec, err
}

var errOutgrown = errors.New("with nothing collected, the service grew to half of the memory that it may use " +
	"and was stopped; add --gomemlimit")

// limitMemory ends a trial before its service uses up the machine's memory.
func limitMemory(ctx context.Context, pid int, abandon context.CancelCauseFunc) {
	limit := measure.UsableMemory() / 2
	if pid == 0 || limit <= 0 {
		return
	}
	for ctx.Err() == nil {
		usage, _ := measure.Sample(pid) // a process that has ended uses nothing
		if float64(usage.RSS) > limit {
			abandon(errOutgrown)
		}
		measure.Sleep(ctx, 100*time.Millisecond)
	}
}

// checkReached returns an error if the service's environment does not have the setting. That happens when its
// script sets the variable itself, which would make every trial the same.
func checkReached(s Setting, env []string) error {
	for _, want := range s.env() {
		name, _, _ := strings.Cut(want, "=")
		i := slices.IndexFunc(env, func(have string) bool { return strings.HasPrefix(have, name+"=") })
		if i >= 0 && env[i] != want {
			return fmt.Errorf("%w: it was given %s, and runs the service with %s; take that out of it", errOverridden, want, env[i])
		}
	}
	return nil
}
