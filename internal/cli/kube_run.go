package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/distribute"
	"github.com/busyhour/busyhour/internal/lab/kube"
	"github.com/busyhour/busyhour/internal/lab/recorder"
	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/httpload"
)

// addToRun is addTo for `run`, which has two more flags.
func (f *distributeFlags) addToRun(cmd *cobra.Command) {
	f.addTo(cmd, "trials")
	f.forCluster.StringArrayVar(&f.files, "send-file", nil,
		"with --on: also send this `file` to the pods, though no command names it (repeatable)")
	f.forCluster.DurationVar(&f.job.Deadline, "deadline", 0, "with --on: the same as --job-deadline")
	f.addClusterSetTo(cmd)
}

// onCluster plans a Job for the trials, and returns the function that runs it.
// In a dry run it only prints the manifests.
func (f *runFlags) onCluster(ctx context.Context, cmd *cobra.Command, path string, s *suite.Suite, trials []suite.Trial) (executor, error) {
	command, err := f.parts.podCommand(cmd)
	if err != nil {
		return nil, err
	}
	plan, shards, err := distribute.PlanSuite(f.parts.job, distribute.Suite{
		Path: path, Suite: s, Trials: trials, IsResumed: f.resume, Files: f.parts.files,
		ScenarioNeeds: httpload.ScenarioNeeds, LiteralsIn: httpload.LiteralsIn,
	}, command)
	if err != nil {
		return nil, err
	}
	cluster, err := f.parts.prepare(ctx, cmd, plan)
	return func(results *recorder.Recorder) error {
		return f.gather(ctx, cluster, plan.Job, shards, results)
	}, err
}

// gather runs the Job, and records each result as it arrives from a pod.
func (f *runFlags) gather(ctx context.Context, cluster *kube.Cluster, job kube.Job, shards [][]suite.Trial, results *recorder.Recorder) error {
	err := showJobProgress(ctx, cluster, job, func(obs kube.Observer) error {
		return cluster.Suite(ctx, job, shards, obs, func(rec measure.Record) error {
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
