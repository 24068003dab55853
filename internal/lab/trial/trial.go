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

// A skipError says why a trial cannot run on this machine.
type skipError struct{ error }

// An outputError is an error that carries the end of the output of the process that caused it.
type outputError struct {
	error
	output string
}

func (e outputError) Unwrap() error { return e.error }

// Output returns the end of the output of the process that caused err, or "" if err has none.
func Output(err error) string {
	e, _ := errors.AsType[outputError](err)
	return e.output
}

// Do runs a trial and returns its records. There is at least one, even if the trial failed. Do
// returns an error only if ctx has ended, and then it returns no records.
func (r Runner) Do(ctx context.Context, t suite.Trial) ([]measure.Record, error) {
	records, conditions, err := r.measure(ctx, t)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		records = markFailed(records, err)
	}
	addSweep(records, t.Params)
	for i := range records {
		rec := &records[i]
		rec.Trial = t.ID()
		rec.Bench = t.Bench
		rec.Impl = t.Impl
		rec.Repeat = t.Repeat
		rec.View = t.View
		rec.Command = t.Command.Name
		rec.Server = ""
		if t.Server != nil {
			rec.Server = t.Server.Name
			// The server has a new port in each repeat, so its address cannot name the target.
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

// addSweep puts the sweep's parameters before each record's own.
//
// A record's parameter with the same name as one of the sweep's usually just echoes it, and is
// dropped. But if its value differs between the records, it is kept as own_NAME.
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

// markFailed stores a trial's error in its records. Figures that a failed command printed are
// kept. A skipError replaces the records with one skipped record.
func markFailed(records []measure.Record, err error) []measure.Record {
	if errors.As(err, new(skipError)) {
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
		return nil, nil, skipError{err}
	}
	env := []string{measure.EnvTrial + "=" + t.ID()}
	if t.Server != nil {
		return r.measureWithServer(ctx, t, env, place)
	}

	command := t.Command.With(t.Params)
	if err := r.beforeCommand(ctx, command, env, place.command); err != nil {
		return nil, nil, err
	}
	machine := measure.StartMonitor(0, place.command)
	records, err := r.runCommand(ctx, command, env, place.command)
	return records, machine.Conditions(), err
}

// measureWithServer is measure for a trial that has a server.
func (r Runner) measureWithServer(
	ctx context.Context, t suite.Trial, env []string, place placement,
) ([]measure.Record, *measure.Conditions, error) {
	server, err := r.startServer(ctx, t, env, place.server)
	if err != nil {
		return nil, nil, err
	}
	env = append(env, measure.EnvServerPID+"="+strconv.Itoa(server.PID()))
	command := t.Command.With(withAddr(t.Params, server.Addr))
	if err := r.beforeCommand(ctx, command, env, place.command); err != nil {
		stopErr := server.Stop() // if the server died, that is the better explanation
		return nil, nil, cmp.Or(stopErr, err)
	}

	machine := measure.StartMonitor(server.PID(), place.command)
	before, _ := measure.Sample(server.PID())
	records, err := r.runCommand(ctx, command, env, place.command)
	after, _ := measure.Sample(server.PID())
	conditions := machine.Conditions()

	// A server may exit cleanly once it has served its command. Only a crash is an error.
	crashed := server.child.crashed()
	stopErr := server.Stop()
	if crashed {
		return records, conditions, stopErr
	}

	if coversWholeProcess(records) {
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

// coversWholeProcess reports whether one record accounts for all that a command did. Only then
// can the time of the whole process be assigned to that record.
func coversWholeProcess(records []measure.Record) bool {
	return len(records) == 1 && !fromGoTest(records[0])
}

// runCommand runs a command to its end, and returns what it measured.
func (r Runner) runCommand(ctx context.Context, p suite.Process, env []string, cores []int) ([]measure.Record, error) {
	launch := r.launchOf(p, env, cores)
	launch.exactPeak = true
	c, err := launch.spawn()
	if err != nil {
		return nil, err
	}
	sampled, timedOut := c.waitAndSample(ctx, p.Timeout)
	c.stop()

	records, unreadable := c.output.results()
	reason, skipped := c.output.skipped()
	switch {
	case timedOut:
		return records, c.errorWithOutput("the command timed out after %v; if it needs longer, raise its timeout", p.Timeout)
	case skipped:
		return nil, skipError{errors.New(reason)}
	case !c.exitedAs(p):
		return records, c.errorWithOutput("the command failed: %s", c.exitText(p))
	case unreadable != nil:
		return records, c.errorWithOutput("the command printed a result that cannot be read: %v", unreadable)
	}

	// A command that prints no result counts as one operation.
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
		if coversWholeProcess(records) {
			rec.Default(measure.Seconds, c.elapsed.Seconds())
			rec.Default(measure.CPUSeconds, c.cpu().Seconds())
		}
		if rec.Metrics[measure.Errors] > 0 {
			rec.Warnings = append(rec.Warnings, "The command counted errors, and its figures cover only what succeeded.")
		}
	}
	return records, nil
}

// launchOf says how to start a process of the suite.
func (r Runner) launchOf(p suite.Process, env []string, cores []int) Launch {
	command := slices.Clone(p.Run)
	if command[0] == "busyhour" {
		command[0] = r.Self
	}
	return Launch{Command: command, Dir: r.Dir, Env: slices.Concat(env, p.Env), Cores: cores, Timeout: p.Timeout}
}

// startServer starts a trial's server, and offers it a free port.
func (r Runner) startServer(ctx context.Context, t suite.Trial, env []string, cores []int) (*Server, error) {
	offered, err := FreeAddr()
	if err != nil {
		return nil, err
	}

	process := t.Server.With(withAddr(t.Params, offered))
	if err := r.prepare(ctx, process, env); err != nil {
		return nil, err
	}

	launch := r.launchOf(process, env, cores)
	remedy := "raise its timeout, or give it ready: tcp"
	if t.Server.ReadyTCP {
		launch.Addr = offered
		remedy = "raise its timeout, or have it listen on {port}"
	}
	server, err := launch.Start(ctx)
	if err == nil || errors.As(err, new(skipError)) {
		return server, err
	}

	// The port differs in each repeat. Without it the reasons are equal, and the report shows
	// them once.
	reason := strings.ReplaceAll(err.Error(), offered, "{addr}")
	if errors.Is(err, ErrStartTimeout) {
		reason += "; " + remedy
	}
	return nil, outputError{errors.New(reason), Output(err)}
}

// withAddr adds the values of the placeholders {addr} and {port}.
func withAddr(params measure.Params, addr string) measure.Params {
	_, port, _ := net.SplitHostPort(addr)
	return params.With("addr", addr).With("port", port)
}
