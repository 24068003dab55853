package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/lab/trial"
	"github.com/busyhour/busyhour/internal/measure"
)

type runFlags struct {
	suite.Options
	only                             []string
	shard, out                       string
	dryRun, resume, printSuite, json bool
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [SUITE]",
		Short: "Run a suite of benchmarks, and draw its report",
		Long: `Run a suite of benchmarks, and draw its report.

Without SUITE it runs the built-in one, in under two minutes: an LTE attach storm and
the micro-benchmarks, in Go and, if it is installed, in Erlang. Results go to
results.jsonl as each trial ends, and then to report.html. It exits 1 if a trial
failed.`,
		Example: `  busyhour run
  busyhour run --only attach --full --out results/cores
  busyhour run --print-suite > suite.yaml
  busyhour run suite.yaml --dry-run`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			return f.run(ctx, cmp.Or(args...))
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.only, "only", nil, "run only the benchmark with this `name` (may be repeated)")
	flags.BoolVar(&f.Full, "full", false, "use the suite's larger sweeps")
	flags.IntVar(&f.Repeat, "repeat", 0, "repeat each trial `N` times, whatever the suite says")
	flags.StringVar(&f.shard, "shard", "1/1", "run part `I/N` of the trials, with I from 1 to N")
	flags.StringVar(&f.out, "out", "", "the result `folder` (default a new one under results/)")
	flags.BoolVar(&f.resume, "resume", false, "run only the trials that the folder in --out lacks")
	flags.BoolVar(&f.dryRun, "dry-run", false, "list the trials, and run nothing")
	flags.BoolVar(&f.printSuite, "print-suite", false, "print the built-in suite")
	flags.BoolVar(&f.json, "json", false, "print result records, not tables")
	return cmd
}

func (f runFlags) run(ctx context.Context, path string) error {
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
		_, err := fmt.Print(suite.Builtin)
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
	trials, err := f.choose(s.Trials())
	if err != nil {
		return err
	}
	if f.dryRun {
		listTrials(trials)
		return nil
	}

	runner := trial.Runner{Run: measure.NewRun(), Env: measure.Env(), Dir: s.Dir}
	if runner.Self, err = os.Executable(); err != nil {
		return err
	}
	f.out = cmp.Or(f.out, filepath.Join("results", runner.Run))
	folder, err := measure.Open(f.out)
	if err != nil {
		return err
	}
	defer folder.Close()
	if !f.resume && len(folder.Records)+len(folder.Warnings) > 0 {
		return fmt.Errorf("%s holds results already; add --resume to finish that run, or choose another --out", f.out)
	}
	return f.conclude(&folder.Results, f.runTrials(ctx, runner, trials, folder))
}

// choose returns the trials that the flags ask for.
func (f runFlags) choose(all []suite.Trial) ([]suite.Trial, error) {
	trials, err := suite.Only(all, f.only)
	if err == nil {
		trials, err = suite.Shard(trials, f.shard)
	}
	if err != nil {
		return nil, usageError{err}
	}
	if !f.resume {
		return trials, nil
	}
	done, err := loadResults(f.out)
	if err != nil {
		return nil, err
	}
	planned, recorded := map[string]bool{}, map[string]bool{}
	for _, t := range all {
		planned[t.ID()] = true
	}
	for i, r := range done.Records {
		if recorded[r.Trial] = true; !planned[r.Trial] {
			return nil, fmt.Errorf("%s: record %d (%s %s %s) is of no trial in this suite; "+
				"resume with the suite, --full and --repeat that began the run", done.Path, i+1, r.Bench, r.Params, r.Impl)
		}
	}
	return slices.DeleteFunc(trials, func(t suite.Trial) bool { return recorded[t.ID()] }), nil
}

func listTrials(trials []suite.Trial) {
	for _, t := range trials {
		line := fmt.Sprintf("%s: %s", t, t.Command.With(t.Params))
		if t.Server != nil {
			line += fmt.Sprintf("  (server: %s)", t.Server.With(t.Params))
		}
		fmt.Println(report.Printable(line))
	}
	fmt.Fprintf(os.Stderr, "%d trials\n", len(trials))
}

func (f runFlags) runTrials(ctx context.Context, runner trial.Runner, trials []suite.Trial, folder *measure.Folder) error {
	bar := newProgress(len(trials))
	defer bar.close()
	for i, t := range trials {
		bar.show(i, t.String())
		records, err := runner.Do(ctx, t)
		if err != nil {
			return fmt.Errorf("interrupted with %d trials to go; to finish, run the same command with --resume --out %s", len(trials)-i, f.out)
		}
		if err := folder.Add(records...); err != nil {
			return err
		}
		if f.json {
			if err := printRecords(records...); err != nil {
				return err
			}
		}
	}
	return nil
}

// conclude presents whatever was measured, however the run ended.
func (f runFlags) conclude(results *measure.Results, ended error) error {
	if !f.json {
		fmt.Print(report.Tables(results.Records))
	}
	fmt.Fprint(os.Stderr, report.Notes(results.Records))
	if err := errors.Join(saveReport(results), ended); err != nil {
		return err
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
