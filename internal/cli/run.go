package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/recorder"
	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/lab/trial"
	"github.com/busyhour/busyhour/internal/measure"
)

type runFlags struct {
	suite.Options
	spread                   spreadFlags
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

Without SUITE it runs the built-in one, in about two minutes. That asks whether Go is
fit for soft real-time signalling beside Erlang, and six more questions. Each answer
is printed as soon as it is known. Results go to results.jsonl as each trial ends, and
then to report.html. It exits 1 if a trial failed.

With --baseline and --fail-over it is a gate for CI. The suite has the old program
and the new as two commands or two servers, and they take turns. It exits 1 unless
the new is shown to be within the limit.`,
		Example: `  busyhour run
  busyhour run --only attach --full --out results/cores
  busyhour run --print-suite > suite.yaml
  busyhour run suite.yaml --dry-run
  busyhour run --only spawn --baseline go --fail-over 10% --max-repeat 48 --dry-run
  busyhour run --full --on kubernetes --workers 8 --image busyhour --dry-run`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			return f.run(ctx, cmd, cmp.Or(args...))
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.only, "only", nil, "run only the benchmark with this `name` (may be repeated)")
	flags.BoolVar(&f.Full, "full", false, "use the suite's larger sweeps")
	flags.IntVar(&f.Repeat, "repeat", 0, "repeat each trial `N` times, whatever the suite says")
	flags.StringVar(&f.Baseline, "baseline", "", "compare the others with the command or server of this `name`")
	f.gate.addTo(cmd)
	flags.IntVar(&f.MaxRepeat, "max-repeat", 0, "with --fail-over: add repeats where the gate cannot tell yet, up to `N` (96 if nothing sets the repeats)")
	flags.StringVar(&f.out, "out", "", "the result `folder` (default a new one under results/)")
	flags.BoolVar(&f.resume, "resume", false, "run only the trials that the folder in --out lacks")
	flags.BoolVar(&f.spread.dryRun, "dry-run", false, "list the trials, or with --on print the manifests, and run nothing")
	flags.BoolVar(&f.printSuite, "print-suite", false, "print the built-in suite")
	flags.BoolVar(&f.json, "json", false, "print result records, not tables")
	flags.IntSliceVar(&f.points, "points", nil, "the points that a resumed run hands its pods")
	flags.Lookup("points").Hidden = true
	f.spread.addToRun(cmd)
	return cmd
}

func (f *runFlags) run(ctx context.Context, cmd *cobra.Command, path string) (err error) {
	if err := f.checkGate(cmd); err != nil {
		return err
	}
	if isPodCommand(cmd) {
		f.gate.on = false // the coordinator judges the whole
		// Its own folder is read-only, and its records leave by the log.
		f.out, err = os.MkdirTemp("", "results")
		if err != nil {
			return err
		}
	}
	if err := f.spread.check(cmd); err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if !f.resume || f.out != "" {
			return fmt.Errorf("%s is a folder, and a suite is a file; a result folder goes after --out", path)
		}
		f.out, path = path, ""
	}
	switch {
	case f.printSuite && path != "":
		return usagef("--print-suite prints the built-in suite, so it takes no SUITE")
	case f.printSuite:
		_, err := fmt.Fprint(stdout, suite.Builtin)
		return err
	case f.resume && f.out == "":
		return usagef("--resume needs --out DIR, the folder to finish")
	case f.Repeat < 0:
		return usagef("--repeat is %d, and should be at least 1", f.Repeat)
	}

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
	case f.spread.onCluster() && len(trials) > 0:
		execute, err = f.onCluster(ctx, cmd, path, s, trials)
	case f.spread.dryRun:
		listTrials(trials)
	default:
		execute = func(results *recorder.Recorder) error { return f.runHere(ctx, s, trials, results) }
	}
	if err != nil || f.spread.dryRun {
		return err
	}

	surviveClosedPipe() // tables are printed on the way, so `| head` would end the run
	results, err := f.openRecorder(trials)
	if err != nil {
		return err
	}
	defer results.Close()
	return f.conclude(results.Results(), execute(results))
}

func (f *runFlags) checkGate(cmd *cobra.Command) error {
	if err := f.gate.check(cmd); err != nil {
		return err
	}
	switch {
	case f.gate.on && f.Baseline == "":
		return usagef("--fail-over needs --baseline NAME, the command or server in the suite that is the old program")
	case !f.gate.on && (f.MaxRepeat != 0 || len(f.gate.Metrics) > 0):
		return usagef("--max-repeat and --metric are for a gate, so they need --fail-over")
	case f.MaxRepeat < 0:
		return usagef("--max-repeat is %d, and should be at least 1", f.MaxRepeat)
	case f.MaxRepeat > 0 && f.spread.onCluster():
		return usagef("--max-repeat works on one machine; with --on, raise --repeat")
	case f.gate.on:
		f.DefaultRepeat, f.DefaultMaxRepeat = stats.GateRepeats, stats.GateMaxRepeats
	}
	return nil
}

// An executor runs the chosen trials, and records their results.
type executor func(*recorder.Recorder) error

// openRecorder also clears away what is left of the trials that will run again.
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

func idsOf(trials []suite.Trial) map[string]bool {
	ids := map[string]bool{}
	for _, t := range trials {
		ids[t.ID()] = true
	}
	return ids
}

// choose returns the trials that the flags ask for.
func (f *runFlags) choose(s *suite.Suite) ([]suite.Trial, error) {
	trials, err := suite.Only(s.Trials(), f.only)
	if err != nil {
		return nil, usageError{err}
	}
	if f.points != nil {
		trials = slices.DeleteFunc(trials, func(t suite.Trial) bool { return !slices.Contains(f.points, t.Point) })
	}
	if shard := f.spread.shard; shard.N > 0 {
		trials = suite.Shards(trials, shard.N)[shard.I-1]
	}
	if !f.resume {
		return trials, nil
	}
	done, err := measure.Load(f.out)
	if err != nil {
		return nil, err
	}
	if f.spread.dryRun {
		warnAll(done.Warnings) // otherwise they come as the folder is opened
	}
	planned := idsOf(s.PossibleTrials())
	for i, r := range done.Records {
		if !planned[r.Trial] {
			return nil, fmt.Errorf("%s: record %d (%s %s %s) is of no trial in this suite; "+
				"resume with the suite and the flags that began the run", done.Path, i+1, r.Bench, r.Params, r.Impl)
		}
	}
	return suite.Unfinished(trials, done.Records, f.spread.onCluster()), nil
}

func listTrials(trials []suite.Trial) {
	for _, t := range trials {
		line := fmt.Sprintf("%s: %s", t, t.Command.With(t.Params).Describe())
		if t.Server != nil {
			line += fmt.Sprintf("  (server: %s)", t.Server.With(t.Params).Describe())
		}
		fmt.Fprintln(stdout, report.Printable(line))
	}
	fmt.Fprintf(stderr, "%d trials\n", len(trials))
}

// runHere runs the trials, and then any more that a gate needs and --max-repeat allows.
func (f *runFlags) runHere(ctx context.Context, s *suite.Suite, trials []suite.Trial, results *recorder.Recorder) error {
	if err := await(ctx, f.spread.start.Time); err != nil {
		return err
	}
	for {
		if err := f.runTrials(ctx, s.Dir, trials, results); err != nil || !f.gate.on {
			return err
		}
		records := results.Results().Records
		c, err := stats.CompareWith(records, f.Baseline)
		if err != nil {
			return err
		}
		trials = s.MoreRounds(records, f.gate.Judge(c).InDoubt())
		if len(trials) == 0 {
			return nil
		}
		fmt.Fprintf(stderr, "the gate cannot tell yet, so %d more trials follow\n", len(trials))
	}
}

func (f *runFlags) runTrials(ctx context.Context, dir string, trials []suite.Trial, results *recorder.Recorder) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	runner := trial.Runner{Run: results.Run, Env: results.Env, Self: self, Dir: dir}
	bar := newProgress(len(trials))
	defer bar.close()
	for i, t := range trials {
		if i == 0 || t.Bench != trials[i-1].Bench {
			bar.setAside(func() { f.beginBenchmark(results, trials, i, bar == nil) })
		}
		bar.show(i, t.String())
		records, err := runner.Do(ctx, t)
		if err != nil {
			return fmt.Errorf("interrupted with %d trials to go; to finish, run the same command with --resume --out %s", len(trials)-i, f.out)
		}
		if err := results.Add(records...); err != nil {
			return err
		}
	}
	return nil
}

// beginBenchmark prints what is known before trial i, which is the first of its benchmark.
func (f *runFlags) beginBenchmark(results *recorder.Recorder, trials []suite.Trial, i int, noBar bool) {
	if f.json {
		return // each record is printed as it comes
	}
	// With --max-repeat, any benchmark may yet get more trials.
	if f.MaxRepeat == 0 {
		f.output.printFinished(results.Results().Records, trials[i:])
	}
	if noBar {
		fmt.Fprintf(stderr, "running %s, from trial %d of %d\n", report.Printable(trials[i].Bench), i+1, len(trials))
	}
}

// conclude presents whatever was measured, however the run ended.
func (f *runFlags) conclude(results *measure.Results, ended error) error {
	if f.gate.on && ended == nil {
		ended = f.judge(results.Records)
	}
	if f.json {
		fmt.Fprint(stderr, report.Notes(results.Records))
	} else {
		f.output.printRest(results.Records)
	}
	if err := errors.Join(saveReport(results), ended); err != nil {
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

// judge prints the gate's ruling, and returns an error if it does not pass.
func (f *runFlags) judge(records []measure.Record) error {
	if len(records) == 0 && f.spread.shard.N > 0 {
		warnAll([]string{"this shard has no trials, as the suite has fewer points than shards; the gate judges them in the others"})
		return nil
	}
	c, err := stats.CompareWith(records, f.Baseline)
	if err != nil {
		return err
	}
	warnAll(c.Warnings)
	if err := c.Check(f.gate.Metrics); err != nil {
		return err
	}
	if f.json {
		return printRuling(stderr, f.gate.Judge(c))
	}
	return printRuling(stdout, f.gate.Judge(c))
}
