package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/kube"
	"github.com/busyhour/busyhour/internal/lab/recorder"
	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/httpload"
)

func (f *spreadFlags) addToRun(cmd *cobra.Command) {
	f.addTo(cmd, "trials")
	f.forCluster.StringArrayVar(&f.files, "send-file", nil, "with --on: also send this `file`, which no command line names (may be repeated)")
	cmd.Flags().AddFlagSet(f.forCluster)
}

// onCluster prints the manifests for a dry run, and else returns what runs them.
func (f *runFlags) onCluster(ctx context.Context, cmd *cobra.Command, path string, s *suite.Suite, trials []suite.Trial) (executor, error) {
	shards, err := f.planSuite(cmd, path, s, trials)
	if err != nil {
		return nil, err
	} else if f.spread.dryRun {
		return nil, f.spread.printManifests()
	}
	cluster, err := findCluster(ctx, cmd)
	return func(results *recorder.Recorder) error { return f.gather(ctx, cluster, shards, results) }, err
}

// planSuite completes the job that runs trials of the suite at path, and returns
// each worker's share of them.
func (f *runFlags) planSuite(cmd *cobra.Command, path string, s *suite.Suite, trials []suite.Trial) (shards [][]suite.Trial, err error) {
	job, points := &f.spread.job, suite.Points(trials)
	if job.Workers > len(points) {
		warnAll([]string{fmt.Sprintf("the trials of a point stay on one worker, so there is work for only %d of the %d", len(points), job.Workers)})
		job.Workers = len(points)
	}
	shards = suite.Shards(trials, job.Workers)

	var longest float64 // that any shard can take, by its timeouts
	for _, shard := range shards {
		seconds := 0.0
		for _, t := range shard {
			if seconds += t.Command.Timeout.Seconds(); t.Server != nil {
				seconds += t.Server.Timeout.Seconds()
			}
		}
		longest = max(longest, seconds)
	}
	var named []string
	if path != "" {
		if err := checkSuiteSecrets(path, s); err != nil {
			return nil, err
		}
		if named, err = filesOf(s.Dir, trials); err != nil {
			return nil, err
		}
		named = slices.Insert(named, 0, path)
	}
	if job.Files, err = kube.ReadFiles(append(named, f.spread.files...)); err != nil {
		return nil, err
	}
	if path == "" {
		path = "busyhour-suite.yaml"
		job.Files.Add(path, []byte(suite.Builtin), false) // ours, whatever the image's is
	} else {
		path = job.Files.PathOf(path)
	}

	flags := f.spread.workerFlags(cmd)
	if f.resume {
		flags = append(flags, givenFlag{"points", strings.Trim(strings.ReplaceAll(fmt.Sprint(points), " ", ","), "[]")})
	}
	return shards, f.spread.plan(cmd, flags, []string{path}, time.Duration(min(longest, 1e9))*time.Second)
}

// processesOf returns what the trials run, with their sweeps' values, and without repeats.
func processesOf(trials []suite.Trial) (all []suite.Process) {
	for _, t := range trials {
		for _, p := range []*suite.Process{t.Server, &t.Command} {
			if p != nil && t.Repeat == 0 {
				all = append(all, p.With(t.Params))
			}
		}
	}
	return all
}

// filesOf returns the files that trials name from dir, and those that their scenarios name.
func filesOf(dir string, trials []suite.Trial) ([]string, error) {
	var named, scenarios []string
	for _, p := range processesOf(trials) {
		named = append(named, kube.NamedIn(dir, p.Run)...)
		for i := 1; i < len(p.Run) && p.Run[0] == "busyhour"; i++ {
			if p.Run[i-1] == "--scenario" || strings.HasPrefix(p.Run[i], "--scenario=") {
				scenarios = append(scenarios, kube.NamedIn(dir, []string{p.Run[0], p.Run[i]})...)
			}
		}
	}
	slices.Sort(scenarios)
	for _, path := range slices.Compact(scenarios) {
		var needs httpload.Needs
		needs.AddScenario(path)
		if err := checkSecrets(needs); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		named = append(named, needs.Files...)
	}
	slices.Sort(named)
	return slices.Compact(named), nil
}

func (f *runFlags) gather(ctx context.Context, cluster *kube.Cluster, shards [][]suite.Trial, results *recorder.Recorder) error {
	err := f.spread.attend(ctx, cluster, func(obs kube.Observer) error {
		return cluster.Suite(ctx, f.spread.job, shards, obs, func(rec measure.Record) error {
			rec.Complete(results.Run, nil)
			return results.Add(rec)
		})
	})
	if slices.ContainsFunc(results.Results().Records, func(r measure.Record) bool { return r.Partial() }) {
		what := "the result is partial"
		if ctx.Err() != nil {
			what = "interrupted, so " + what
		}
		return errors.Join(err, fmt.Errorf("%s; to finish, run the same command with --resume --out %s", what, f.out))
	}
	return err
}
