package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/distribute"
	"github.com/busyhour/busyhour/internal/lab/kube"
	"github.com/busyhour/busyhour/internal/lab/podwatch"
	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// A loadRunner runs any load in the way that its flags ask for: whole, as one shard,
// in pods, or again and again to find its capacity.
//
// The command of a load has a settingFlags and a loadRunner. It declares the flags of
// both, checks the runner and then the settings, and passes its load to run.
type loadRunner struct {
	result   resultFlags
	parts    distributeFlags
	capacity bool

	watched *podwatch.Pod // the server's pod, if --pod named one
}

// addTo declares the flags. Clients is the word that this load's help uses for them, such as "UEs".
func (r *loadRunner) addTo(cmd *cobra.Command, clients string) {
	cmd.Flags().BoolVar(&r.capacity, "capacity", false,
		"find the highest rate that meets --require: start at --rate, and try each rate for --duration (default 2s)")
	setGroup(cmd, rateGroup, "capacity")
	r.result.addTo(cmd)
	r.parts.addTo(cmd, clients+" and the rate")
	r.parts.forCluster.BoolVar(&r.parts.dryRun, "dry-run", false, "with --on: print the manifests, and run nothing")
	r.parts.addClusterSetTo(cmd)
	for _, other := range []string{"ramp", "on", "shard", "start-at"} {
		cmd.MarkFlagsMutuallyExclusive("capacity", other)
	}
}

func (r *loadRunner) check(cmd *cobra.Command, s *load.Settings) error {
	r.result.commandLine = commandLine(cmd)
	if r.capacity && !cmd.Flags().Changed("duration") {
		s.Duration = load.DefaultStepDuration // in place of the load's own default
	}
	return r.parts.check(cmd)
}

// run runs the load, and presents its result.
func (r *loadRunner) run(ctx context.Context, cmd *cobra.Command, l load.Load) error {
	if err := distribute.CheckParts(l, max(r.parts.shard.N, r.parts.job.Workers)); err != nil {
		return err
	}
	if r.parts.onCluster() {
		return r.runOnCluster(ctx, cmd, l)
	}
	if r.capacity {
		if err := checkCapacity(cmd, l.Outline()); err != nil {
			return err
		}
	}
	return r.result.measure(func() (measure.Record, error) { return r.runHere(ctx, l) })
}

func (r *loadRunner) runHere(ctx context.Context, l load.Load) (measure.Record, error) {
	if r.capacity {
		return load.FindCapacity(ctx, l, showCapacityStep)
	}
	announce(r.parts.start.Time)
	return distribute.RunPart(ctx, l, r.parts.shard.Shard, r.parts.start.Time)
}

// runUntilInterrupted is like run, and also checks the requirements and handles Ctrl-C.
// It is for a load that has no named steps, and no server of its own to start.
func (r *loadRunner) runUntilInterrupted(cmd *cobra.Command, l load.Load) error {
	if err := l.Outline().Check(nil); err != nil {
		return usageError{err}
	}
	ctx, stop := untilInterrupted(cmd)
	defer stop()
	return r.run(ctx, cmd, l)
}

func checkCapacity(cmd *cobra.Command, outline load.Outline) error {
	if err := outline.CheckForSearch(); err != nil {
		return usageError{err}
	}
	if cmd.Flags().Changed(outline.CountFlag) {
		warn("--capacity tries each rate for a --duration, so --" + outline.CountFlag + " has no effect")
	}
	return nil
}

// showCapacityStep prints the outcome of one rate in the search.
func showCapacityStep(step measure.CapacityStep) {
	outcome := step.Broke
	if outcome == "" {
		outcome = fmt.Sprint("held, with a p99 of ", time.Duration(step.P99).Round(time.Microsecond))
	}
	fmt.Fprintf(stderr, "%g a second: %s\n", step.Rate, report.Printable(outcome))
}

// runOnCluster divides the load among the pods of a Job, and presents the sum of their results.
func (r *loadRunner) runOnCluster(ctx context.Context, cmd *cobra.Command, l load.Load) error {
	command, err := r.parts.podCommand(cmd)
	if err != nil {
		return err
	}
	plan, err := distribute.PlanLoad(r.parts.job, l, command, r.parts.files)
	if err != nil {
		return err
	}
	cluster, err := r.parts.prepare(ctx, cmd, plan)
	if err != nil || r.parts.dryRun {
		return err
	}
	if !r.result.json {
		r.result.needFolder()
	}
	return r.result.measureAll(func() ([]measure.Record, error) {
		finishWatch := func(*measure.Record) {}
		if r.watched != nil {
			finishWatch = r.watched.Follow(ctx, plan.Job.Start.Add(l.Outline().Warmup))
		}
		var sum *measure.Record
		err := showJobProgress(ctx, cluster, plan.Job, func(observer kube.Observer) (err error) {
			sum, err = distribute.RunLoad(ctx, cluster, plan.Job, l, observer)
			return err
		})
		if sum == nil {
			finishWatch(new(measure.Record))
			return nil, err
		}
		finishWatch(sum)
		return []measure.Record{*sum}, err
	})
}
