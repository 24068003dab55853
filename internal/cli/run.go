package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/recorder"
	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/measure"
)

// runFlags are the flags of `run`. `tcp sweep` uses some of them too.
type runFlags struct {
	suite.Options
	parts                    distributeFlags
	gate                     gateFlags
	only                     []string
	points                   []int
	out                      string
	resume, printSuite, json bool
	output                   runOutput
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [SUITE]",
		Short: "Run a suite of benchmarks, and draw its report",
		Long: `Run a suite of benchmarks, and draw its report.

With no SUITE, it runs the built-in suite, which takes about two minutes. That suite asks
whether Go is as fit as Erlang for soft real-time signalling, and seven more questions.
Each answer is printed as soon as it is known. Each result is added to results.jsonl when
its trial ends, and report.html is drawn at the end. It exits 1 if a trial failed.

With --baseline and --fail-over, it is a gate for CI. Put the old program and the new one
in the suite, as two commands or two servers, and they take turns. It exits 1 unless the
new program is shown to be within the limit.`,
		Example: `  busyhour run
  busyhour run --only attach --full --out results/cores
  busyhour run --print-suite > suite.yaml
  busyhour run suite.yaml --dry-run
  busyhour run --only spawn --baseline go --fail-over 10% --max-repeat 48 --dry-run
  busyhour run --full --on kubernetes --workers 8 --image busyhour --dry-run`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := f.check(cmd, cmp.Or(args...))
			if err != nil {
				return err
			}
			if f.printSuite {
				_, err := fmt.Fprint(stdout, suite.Builtin)
				return err
			}
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			return f.run(ctx, cmd, path)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.only, "only", nil, "run only the benchmark with this `name` (repeatable)")
	flags.BoolVar(&f.Full, "full", false, "use the suite's larger sweeps")
	flags.IntVar(&f.Repeat, "repeat", 0, "repeat each trial `N` times, whatever the suite says")
	flags.StringVar(&f.Baseline, "baseline", "", "compare the others with the command or server of this `name`")
	f.gate.addTo(cmd)
	flags.IntVar(&f.MaxRepeat, "max-repeat", 0,
		"with --fail-over: repeat up to `N` times while the gate cannot tell (default 96, unless the repeats are set)")
	flags.StringVar(&f.out, "out", "", "the result `folder` (default a new one under results/)")
	flags.BoolVar(&f.resume, "resume", false, "run only the trials that the folder in --out lacks")
	flags.BoolVar(&f.parts.dryRun, "dry-run", false, "list the trials, or with --on print the manifests, and run nothing")
	flags.BoolVar(&f.printSuite, "print-suite", false, "print the built-in suite")
	flags.BoolVar(&f.json, "json", false, "print result records, not tables")
	flags.IntSliceVar(&f.points, "points", nil, "run only these points of the sweeps; a resumed run passes it to its pods")
	flags.Lookup("points").Hidden = true
	f.parts.addToRun(cmd)
	setGroup(cmd, gateGroup, "baseline", "max-repeat")
	setGroup(cmd, outputGroup, "json", "out")
	return cmd
}

// check refuses wrong usage. It returns the path of the suite, which is empty for the built-in one.
func (f *runFlags) check(cmd *cobra.Command, path string) (string, error) {
	if err := f.checkGate(cmd); err != nil {
		return "", err
	}
	if isPodCommand(cmd) {
		if err := f.adaptToPod(); err != nil {
			return "", err
		}
	}
	if err := f.parts.check(cmd); err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if !f.resume || f.out != "" {
			return "", fmt.Errorf("%s is a folder, and a suite is a file; a result folder goes after --out", path)
		}
		// `run --resume DIR` is short for `run --resume --out DIR`.
		f.out = path
		path = ""
	}
	switch {
	case f.printSuite && path != "":
		return "", usagef("--print-suite prints the built-in suite, so it takes no SUITE")
	case f.printSuite:
		return "", nil
	case f.resume && f.out == "":
		return "", usagef("--resume needs --out DIR, the folder to finish")
	case f.Repeat < 0:
		return "", usagef("--repeat is %d, and should be at least 1", f.Repeat)
	}
	return path, nil
}

// adaptToPod changes the flags for a run that is one pod's shard of a larger run.
func (f *runFlags) adaptToPod() (err error) {
	// The coordinator judges the whole run.
	f.gate.on = false
	// The pod's working folder is read-only. Its records reach the coordinator through its log.
	f.out, err = os.MkdirTemp("", "results")
	return err
}

// run runs the suite at path: here, or on a cluster, or not at all in a dry run.
func (f *runFlags) run(ctx context.Context, cmd *cobra.Command, path string) error {
	s, err := suite.Load(path, f.Options)
	if err != nil {
		return err
	}
	trials, err := f.choose(s)
	if err != nil {
		return err
	}
	if err := s.CheckBaseline(f.only, f.gate.on); err != nil {
		return usageError{err}
	}
	if err := s.CheckMaxRepeat(f.only); err != nil {
		return usageError{err}
	}
	var execute executor
	switch {
	case f.parts.onCluster() && len(trials) > 0:
		execute, err = f.onCluster(ctx, cmd, path, s, trials)
	case f.parts.dryRun:
		listTrials(trials)
	default:
		execute = func(results *recorder.Recorder) error { return f.runHere(ctx, s, trials, results) }
	}
	if err != nil || f.parts.dryRun {
		return err
	}

	results, err := f.openRecorder(trials)
	if err != nil {
		return err
	}
	defer results.Close()
	runErr := execute(results)
	return f.conclude(results.Results(), runErr)
}

// An executor runs the chosen trials, and records their results.
type executor func(*recorder.Recorder) error

// openRecorder opens the result folder. With --resume it first drops any records of the
// trials that will run again. Otherwise the folder must be new.
func (f *runFlags) openRecorder(trials []suite.Trial) (*recorder.Recorder, error) {
	run := measure.NewRun()
	f.out = cmp.Or(f.out, recorder.DefaultDir(run))
	results, err := resultFlags{json: f.json, out: f.out, run: run}.open()
	if err != nil {
		return nil, err
	}
	if f.resume {
		err = results.DropTrials(idsOf(trials))
	} else {
		err = results.RequireNew()
	}
	if err != nil {
		results.Close()
		return nil, err
	}
	return results, nil
}

// conclude presents whatever was measured, even if the run ended with an error.
// It returns the error with which the command should end.
func (f *runFlags) conclude(results *measure.Results, runErr error) error {
	if f.gate.on && runErr == nil {
		runErr = f.judge(results.Records)
	}
	if f.json {
		fmt.Fprint(stderr, report.Notes(results.Records))
	} else {
		f.output.printRest(results.Records)
	}
	reportErr := saveReport(results)
	if err := errors.Join(reportErr, runErr); err != nil {
		return err
	}
	if f.gate.on {
		return nil // it has passed, and has warned of any failure of the old program
	}
	statuses := map[measure.Status]int{}
	for _, r := range results.Records {
		statuses[r.Status]++
	}
	switch {
	case statuses[measure.Failed] > 0:
		return fmt.Errorf("%d of %d results failed", statuses[measure.Failed], len(results.Records))
	case statuses[measure.OK] == 0 && statuses[measure.Skipped] > 0:
		return errors.New("nothing was measured: every trial was skipped")
	}
	return nil
}
