// Package trial runs one trial of a suite: it starts the server, runs the
// command, reads what that prints, and leaves no process behind.
package trial

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/measure"
)

// A Runner runs the trials of one run.
type Runner struct {
	Run  string         // the run's id
	Env  map[string]any // describes the machine
	Self string         // the program that `busyhour` means
	Dir  string         // where processes run
}

// A skip is the reason why a trial cannot run on this machine.
type skip struct{ error }

// A failure is an error with the end of the output of the process at fault.
type failure struct {
	error
	output string
}

func (f failure) Unwrap() error { return f.error }

// Output returns the end of what the process at fault printed, if err has it.
func Output(err error) string {
	f, _ := errors.AsType[failure](err)
	return f.output
}

// Do runs a trial and returns its records, of which there is at least one,
// however the trial went. The only error is ctx's, and then nothing was measured.
func (r Runner) Do(ctx context.Context, t suite.Trial) ([]measure.Record, error) {
	records, conditions, err := r.measure(ctx, t)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		records = WithFault(records, err)
	}
	addSweep(records, t.Params)
	for i := range records {
		rec := &records[i]
		rec.Trial, rec.Bench, rec.Impl, rec.Repeat, rec.View = t.ID(), t.Bench, t.Impl, t.Repeat, t.View
		rec.Command, rec.Server = t.Command.Name, ""
		if t.Server != nil {
			rec.Server = t.Server.Name
			// Its port is a fresh one for each repeat, and it is still one target.
			rec.Target = "server " + t.Server.Name
		}
		// The lab's view of the machine wins: a pinned command sees only its own cores.
		if rec.Env != nil {
			maps.Copy(rec.Env, r.Env)
		}
		rec.NoteConditions(conditions)
		rec.Complete(r.Run, r.Env)
	}
	return records, nil
}

// addSweep puts the point of the sweep before each record's own parameters. One
// that has a name of the sweep's usually echoes it, and is left out. But if it
// tells the records apart, it is kept as own_NAME.
func addSweep(records []measure.Record, sweep measure.Params) {
	first, varies := map[string]string{}, map[string]bool{}
	for _, rec := range records {
		for _, p := range rec.Params {
			value, seen := first[p.Name]
			if !seen {
				first[p.Name] = p.Value
			} else if value != p.Value {
				varies[p.Name] = true
			}
		}
	}
	for i := range records {
		params := sweep
		for _, p := range records[i].Params {
			if _, swept := sweep.Get(p.Name); swept && varies[p.Name] {
				p.Name = "own_" + p.Name
			}
			params = params.With(p.Name, p.Value)
		}
		records[i].Params = params
	}
}

// WithFault puts down a trial's fault. The figures that a failed command printed
// are kept, and count as those of a repeat that failed.
func WithFault(records []measure.Record, err error) []measure.Record {
	if errors.As(err, new(skip)) {
		return []measure.Record{{Status: measure.Skipped, Reason: err.Error()}}
	}
	if len(records) == 0 {
		records = make([]measure.Record, 1)
	}
	for i := range records {
		if records[i].Status != measure.Failed || records[i].Reason == "" {
			records[i].Fail("%v", err)
		}
		records[i].Output = Output(err)
	}
	return records
}

// measure returns what the command measured, and the conditions while it ran.
func (r Runner) measure(ctx context.Context, t suite.Trial) ([]measure.Record, *measure.Conditions, error) {
	place, err := placeOn(measure.AllowedCores(0), t)
	if err != nil {
		return nil, nil, skip{err}
	}
	env := []string{measure.EnvTrial + "=" + t.ID()}
	if t.Server == nil {
		command := t.Command.With(t.Params)
		if err := r.beforeCommand(ctx, command, env, place.command); err != nil {
			return nil, nil, err
		}
		machine := measure.StartMonitor(0, place.command)
		records, err := r.command(ctx, command, env, place.command)
		return records, machine.Conditions(), err
	}

	server, err := r.serve(ctx, t, env, place.server)
	if err != nil {
		return nil, nil, err
	}
	env = append(env, measure.EnvServerPID+"="+strconv.Itoa(server.PID()))
	command := t.Command.With(withAddr(t.Params, server.Addr))
	if err := r.beforeCommand(ctx, command, env, place.command); err != nil {
		return nil, nil, cmp.Or(server.Stop(), err)
	}
	machine := measure.StartMonitor(server.PID(), place.command)
	before, _ := measure.Sample(server.PID())
	records, err := r.command(ctx, command, env, place.command)
	after, _ := measure.Sample(server.PID())
	conditions := machine.Conditions()

	// A server may end without an error once it has served its command.
	crashed := server.child.crashed()
	ended := server.Stop()
	if crashed {
		return records, conditions, ended
	}
	// What a server did for several records cannot be shared out among them.
	if len(records) == 1 && !fromGoTest(records[0]) {
		records[0].DefaultUsage(measure.ServerCPU, measure.ServerPeakRSS, before, after)
	}
	for i := range records {
		if after.PeakRSS > 0 {
			records[i].Default(measure.ServerPeakRSS, float64(after.PeakRSS))
		}
		records[i].Warnings = append(records[i].Warnings, place.warnings(records[i].Metrics)...)
	}
	return records, conditions, err
}

// command runs a command to its end, and returns what it measured.
func (r Runner) command(ctx context.Context, p suite.Process, env []string, cores []int) ([]measure.Record, error) {
	launch := r.launch(p, env, cores)
	launch.exactPeak = true
	c, err := launch.spawn()
	if err != nil {
		return nil, err
	}
	sampled, timedOut := c.watch(ctx, p.Timeout)
	c.stop()

	records, unreadable := c.output.results()
	switch reason, skipped := c.output.skipped(); {
	case timedOut:
		return records, c.failure("the command timed out after %v; if it needs longer, raise its timeout", p.Timeout)
	case skipped:
		return nil, skip{errors.New(reason)}
	case !c.exitedAs(p):
		return records, c.failure("the command failed: %s", c.exitText(p))
	case unreadable != nil:
		return records, c.failure("the command printed a result that cannot be read: %v", unreadable)
	}

	if len(records) == 0 {
		records = []measure.Record{{Metrics: measure.Metrics{measure.Ops: 1}}}
	}
	for i := range records {
		rec := &records[i]
		if cmp.Or(rec.Status, measure.OK) != measure.OK {
			continue
		}
		if peak := c.peak(sampled); peak > 0 {
			rec.Default(measure.PeakRSS, float64(peak))
		}
		if len(records) == 1 && !fromGoTest(*rec) {
			rec.Default(measure.Seconds, c.elapsed.Seconds())
			rec.Default(measure.CPUSeconds, c.cpu().Seconds())
		}
		if rec.Metrics[measure.Errors] > 0 {
			rec.Warnings = append(rec.Warnings, "The command counted errors, and its figures cover only what succeeded.")
		}
	}
	return records, nil
}

// peak returns the peak memory of a child that has ended, or 0 if that is not known.
// The kernel's figure is exact, but of one process. The samples add up several.
func (c *child) peak(sampled int64) int64 {
	atExit := peakAtExit(c.cmd.ProcessState, c.fork != nil)
	const tooBriefToSample = 100 * time.Millisecond
	if atExit == 0 && c.elapsed < tooBriefToSample {
		return 0
	}
	return max(atExit, sampled)
}

// watch waits for the child to end, and samples the peak memory of it and its
// descendants meanwhile. It samples ever more rarely, so as not
// to disturb what it measures.
func (c *child) watch(ctx context.Context, timeout time.Duration) (peak int64, timedOut bool) {
	deadline := time.After(timeout)
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		select {
		case <-time.After(pause):
			usage, _ := measure.Sample(c.pid())
			peak = max(peak, usage.PeakRSS)
		case <-c.done:
			return peak, false
		case <-ctx.Done():
			return peak, false
		case <-deadline:
			return peak, true
		}
	}
}

// launch says how to start a process of the suite.
func (r Runner) launch(p suite.Process, env []string, cores []int) Launch {
	command := slices.Clone(p.Run)
	if command[0] == "busyhour" {
		command[0] = r.Self
	}
	return Launch{Command: command, Dir: r.Dir, Env: slices.Concat(env, p.Env), Cores: cores, Timeout: p.Timeout}
}

// serve starts a trial's server, and offers it a free port.
func (r Runner) serve(ctx context.Context, t suite.Trial, env []string, cores []int) (*Server, error) {
	offered, err := FreeAddr()
	if err != nil {
		return nil, err
	}
	process := t.Server.With(withAddr(t.Params, offered))
	if err := r.prepare(ctx, process, env); err != nil {
		return nil, err
	}
	launch := r.launch(process, env, cores)
	remedy := "raise its timeout, or give it ready: tcp"
	if t.Server.ReadyTCP {
		launch.Addr, remedy = offered, "raise its timeout, or have it listen on {port}"
	}
	server, err := launch.Start(ctx)
	if err == nil || errors.As(err, new(skip)) {
		return server, err
	}
	// Without its fresh port, the reason is the same for every repeat, and is shown once.
	reason := strings.ReplaceAll(err.Error(), offered, "{addr}")
	if errors.Is(err, ErrStartTimeout) {
		reason += "; " + remedy
	}
	return nil, failure{errors.New(reason), Output(err)}
}

func withAddr(params measure.Params, addr string) measure.Params {
	_, port, _ := net.SplitHostPort(addr)
	return params.With("addr", addr).With("port", port)
}
