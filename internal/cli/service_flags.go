package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/lab/trial"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/httpload"
)

// serviceFlags are for a command that starts the service which it loads, given as URL -- COMMAND...
type serviceFlags struct {
	launch   trial.Launch
	freePort string // what {port} stands for
}

func (f *serviceFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&f.launch.Timeout, "start-timeout", time.Minute, "how long the service may take to answer")
}

// check decides what to start, and checks the load on it. With no arguments the service
// is `http serve`, which then gets --pprof if usesPprof is set.
func (f *serviceFlags) check(cmd *cobra.Command, args []string, load *httpLoadFlags, profiles *profileFlags, usesPprof bool) error {
	if len(args) > 0 && (cmd.ArgsLenAtDash() != 1 || len(args) < 2 || args[0] == "") {
		return usagef("give the service's URL and then, after --, the command that starts it, as in\n"+
			"  busyhour %s http://127.0.0.1:8080/ -- ./service --flag", cmd.Name())
	}
	for _, name := range []string{"pid", "process", "pod"} {
		if cmd.Flags().Changed(name) {
			return usagef("%s starts the service itself, so it takes no --%s", cmd.Name(), name)
		}
	}
	if err := checkRange("start-timeout", f.launch.Timeout, time.Millisecond, maxDuration); err != nil {
		return err
	}
	free, err := trial.FreeAddr()
	if err != nil {
		return err
	}
	_, f.freePort, _ = net.SplitHostPort(free)
	profiles.pprof = f.withPort(profiles.pprof)
	for i, entry := range load.Resolve {
		load.Resolve[i] = f.withPort(entry)
	}

	url := ""
	command := []string{"busyhour", "http", "serve", "--listen", free}
	if len(args) > 0 {
		url = f.withPort(args[0])
		command = args[1:]
	} else if usesPprof {
		command = append(command, "--pprof")
	}
	if err := load.check(cmd, url); err != nil {
		return err
	}
	if url == "" {
		load.URL = "http://" + free
	}
	return f.setLaunch(command, load.Load)
}

// withPort replaces {port} in text with the free port.
func (f *serviceFlags) withPort(text string) string {
	return strings.ReplaceAll(text, "{port}", f.freePort)
}

// setLaunch sets the command that starts the service, and how to tell that it is ready.
func (f *serviceFlags) setLaunch(command []string, load httpload.Load) error {
	for _, word := range command {
		f.launch.Command = append(f.launch.Command, f.withPort(word))
	}
	if command[0] == "busyhour" {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		f.launch.Command[0] = self
	}
	addr, err := load.Address()
	if err != nil {
		return err
	}
	f.launch.Addr = addr
	f.launch.Probe = load.Probe
	return nil
}

// nameTarget puts {port} back in a record's target, so that the target is the same in every run.
func (f *serviceFlags) nameTarget(rec *measure.Record) {
	rec.Target = strings.ReplaceAll(rec.Target, ":"+f.freePort, ":{port}")
}

// start starts the service once.
func (f *serviceFlags) start(ctx context.Context) (*trial.Server, error) {
	service, err := f.launch.Start(ctx)
	if errors.Is(err, trial.ErrStartTimeout) {
		err = fmt.Errorf("%w; check the URL, or raise --start-timeout", err)
	}
	return service, withOutput(err)
}

// withOutput adds the last output of a service that failed to its error.
func withOutput(err error) error {
	if output := outputToShow(trial.Output(err)); output != "" {
		return fmt.Errorf("%w\nThe end of its output:\n%s", err, report.Printable(output))
	}
	return err
}

// outputToShow returns a service's output if that is safe to print. In a suite it is not:
// the output may hold a secret, and a suite saves what a failed command printed.
func outputToShow(output string) string {
	if output != "" && inSuite() {
		return "(left out, since a suite would save it; run the command by hand to see it)"
	}
	return output
}

// inSuite reports whether this process was started by a trial of a suite.
func inSuite() bool { return os.Getenv(measure.EnvTrial) != "" }
