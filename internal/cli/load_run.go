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

// A loadRunner runs any load as its flags ask: whole, as one part, in pods, or in a search for its capacity.
//
// A load's command has a settingFlags and a loadRunner. It adds their flags, checks
// them, the runner's first, and then gives the runner its load.
type loadRunner struct {
	show     resultFlags
	spread   spreadFlags
	capacity bool

	watched *podwatch.Pod // the server's, if it has one
}

// addTo takes the load's word for its clients.
func (r *loadRunner) addTo(cmd *cobra.Command, clients string) {
	cmd.Flags().BoolVar(&r.capacity, "capacity", false,
		"find the highest rate at which --require holds, from --rate on, trying each for --duration (default 2s)")
	r.show.addTo(cmd)
	r.spread.addTo(cmd, clients+" and the rate")
	r.spread.forCluster.BoolVar(&r.spread.dryRun, "dry-run", false, "with --on: print the manifests, and run nothing")
	cmd.Flags().AddFlagSet(r.spread.forCluster)
	for _, other := range []string{"ramp", "on", "shard", "start-at"} {
		cmd.MarkFlagsMutuallyExclusive("capacity", other)
	}
}

func (r *loadRunner) check(cmd *cobra.Command, s *load.Settings) error {
	r.show.commandLine = commandLine(cmd)
	if r.capacity && !cmd.Flags().Changed("duration") {
		s.Duration = load.DefaultStepDuration // in place of the load's own default
	}
	return r.spread.check(cmd)
}

func (r *loadRunner) run(ctx context.Context, cmd *cobra.Command, l load.Load) error {
	if err := distribute.CheckParts(l, max(r.spread.shard.N, r.spread.job.Workers)); err != nil {
		return err
	}
	if r.spread.onCluster() {
		return r.runOnCluster(ctx, cmd, l)
	}
	if r.capacity {
		if err := checkCapacity(cmd, l.Outline()); err != nil {
			return err
		}
	}
	return r.show.measure(func() (measure.Record, error) { return r.runHere(ctx, l) })
}

func (r *loadRunner) runHere(ctx context.Context, l load.Load) (measure.Record, error) {
	if r.capacity {
		return load.FindCapacity(ctx, l, showCapacityStep)
	}
	announce(r.spread.start.Time)
	return distribute.RunPart(ctx, l, r.spread.shard.Shard, r.spread.start.Time)
}

// runUntilInterrupted is run for a load that has no steps, and nothing to prepare.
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
		warnAll([]string{"--capacity tries each rate for a --duration, so --" + outline.CountFlag + " has no effect"})
	}
	return nil
}

func showCapacityStep(step measure.CapacityStep) {
	outcome := step.Broke
	if outcome == "" {
		outcome = fmt.Sprint("held, with a p99 of ", time.Duration(step.P99).Round(time.Microsecond))
	}
	fmt.Fprintf(stderr, "%g a second: %s\n", step.Rate, report.Printable(outcome))
}

func (r *loadRunner) runOnCluster(ctx context.Context, cmd *cobra.Command, l load.Load) error {
	command, err := r.spread.podCommand(cmd)
	if err != nil {
		return err
	}
	plan, err := distribute.PlanLoad(r.spread.job, l, command, r.spread.files)
	if err != nil {
		return err
	}
	cluster, err := r.spread.prepare(ctx, cmd, plan)
	if err != nil || r.spread.dryRun {
		return err
	}
	if !r.show.json {
		r.show.needFolder()
	}
	return r.show.measureAll(func() ([]measure.Record, error) {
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
