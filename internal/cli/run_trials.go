package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/busyhour/busyhour/internal/lab/recorder"
	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/lab/trial"
	"github.com/busyhour/busyhour/internal/measure"
)

// choose returns the trials that the flags ask for.
func (f *runFlags) choose(s *suite.Suite) ([]suite.Trial, error) {
	trials, err := suite.Only(s.Trials(), f.only)
	if err != nil {
		return nil, usageError{err}
	}
	if f.points != nil {
		trials = slices.DeleteFunc(trials, func(t suite.Trial) bool { return !slices.Contains(f.points, t.Point) })
	}
	if shard := f.parts.shard; shard.N > 0 {
		trials = suite.Shards(trials, shard.N)[shard.I-1]
	}
	if f.resume {
		return f.unfinished(s, trials)
	}
	return trials, nil
}

// unfinished returns those of the trials that the folder in --out has no result for.
func (f *runFlags) unfinished(s *suite.Suite, trials []suite.Trial) ([]suite.Trial, error) {
	done, err := measure.Load(f.out)
	if err != nil {
		return nil, err
	}
	if f.parts.dryRun {
		warnAll(done.Warnings) // a real run prints them when it opens the folder
	}
	planned := idsOf(s.PossibleTrials())
	for i, r := range done.Records {
		if !planned[r.Trial] {
			return nil, fmt.Errorf("%s: record %d (%s %s %s) is of no trial in this suite; "+
				"resume with the suite and the flags that began the run", done.Path, i+1, r.Bench, r.Params, r.Impl)
		}
	}
	return suite.Unfinished(trials, done.Records, f.parts.onCluster()), nil
}

func idsOf(trials []suite.Trial) map[string]bool {
	ids := map[string]bool{}
	for _, t := range trials {
		ids[t.ID()] = true
	}
	return ids
}

// listTrials prints each trial with its command, for --dry-run.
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

// runHere runs the trials on this machine. While a gate cannot tell, it runs more
// repeats, as far as --max-repeat allows.
func (f *runFlags) runHere(ctx context.Context, s *suite.Suite, trials []suite.Trial, results *recorder.Recorder) error {
	if err := await(ctx, f.parts.start.Time); err != nil {
		return err
	}
	for {
		err := f.runTrials(ctx, s.Dir, trials, results)
		if err != nil || !f.gate.on {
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

// runTrials runs the trials one after another in dir, and records each result at once.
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

// beginBenchmark is called before trial i, the first of a benchmark. It prints the tables
// of the benchmarks that have finished.
func (f *runFlags) beginBenchmark(results *recorder.Recorder, trials []suite.Trial, i int, noBar bool) {
	if f.json {
		return // each record is printed as it comes
	}
	// A gate may yet give any benchmark more trials, which would change its table.
	if !f.gate.on {
		f.output.printFinished(results.Results().Records, trials[i:])
	}
	if noBar {
		fmt.Fprintf(stderr, "running %s, from trial %d of %d\n", report.Printable(trials[i].Bench), i+1, len(trials))
	}
}
