package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/rrc"
)

// deadlineFlags are the flags of `rrc deadline`.
type deadlineFlags struct {
	test   rrc.DeadlineTest
	shares []string
	common settingFlags
	runner loadRunner
}

func deadlineCommand() *cobra.Command {
	var f deadlineFlags
	cmd := &cobra.Command{
		Use:   "deadline ADDR",
		Short: "Attach UEs at a steady rate, and count the replies that miss a deadline",
		Long: `Attach UEs at a steady rate, and count the replies that miss a deadline.

It first finds the rate that saturates the eNodeB. Then it runs at each --share of that
rate. It reports the share of deadlines missed, the p99.9 and worst latency, jitter, and
fairness among the UEs. A missed deadline is not an error. It exits 1 if a reply was
wrong or missing, or if a --require was not met.

With --capacity, it finds the highest rate that meets --require (default 'misses<1%').
Start the eNodeB with the same --condition as this command.`,
		Example: `  busyhour rrc enb --listen 127.0.0.1:36412 --work 10000 --condition hogs &
  busyhour rrc deadline 127.0.0.1:36412 --condition hogs --share 25%,50%
  busyhour rrc deadline 127.0.0.1:36412 --deadline 20ms --capacity`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			f.test.Addr = args[0]
			return f.run(cmd)
		},
	}
	f.test.UEs = 1 // unused, since the test runs for a duration, but it must be valid
	f.test.FirstUE = 1
	f.test.Deadline = 10 * time.Millisecond
	flags := cmd.Flags()
	flags.StringSliceVar(&f.shares, "share", []string{"25%", "50%", "75%"},
		"run at these `percentages` of the rate that saturates the eNodeB")
	flags.DurationVar(&f.test.Duration, "duration", 2*time.Second, "how long to run at each rate")
	flags.IntVar(&f.test.Hogs, "hogs", 2, "with --condition hogs: `N` UEs that hog the CPU")
	flags.IntVar(&f.test.Conns, "conns", 4, "the number of TCP connections that the UEs share")
	flags.DurationVar(&f.test.Timeout, "timeout", 30*time.Second, "how long a UE waits for each reply")
	addConditionFlag(cmd, &f.test.Condition)
	f.common.addTo(cmd, &f.test.Settings, "attaches", "UEs")
	flags.Lookup("deadline").Usage = "count a reply that takes longer than this as a miss, and its attach too"
	f.runner.addTo(cmd, "UEs")
	cmd.MarkFlagsMutuallyExclusive("share", "rate")
	cmd.MarkFlagsMutuallyExclusive("share", "capacity")
	return cmd
}

func (f *deadlineFlags) run(cmd *cobra.Command) error {
	if f.runner.capacity && len(f.common.require) == 0 {
		f.common.require = []string{"misses<1%"}
	}
	percentages, err := parsePercentages(f.shares)
	if err != nil {
		return err
	}
	if err := f.check(cmd); err != nil {
		return err
	}
	ctx, stop := untilInterrupted(cmd)
	defer stop()
	if f.runner.capacity || f.test.Rate > 0 {
		return f.runner.run(ctx, cmd, f.test)
	}
	return f.runShares(ctx, percentages)
}

func (f *deadlineFlags) check(cmd *cobra.Command) error {
	const maxHogs = 10_000
	err := cmp.Or(
		f.runner.check(cmd, &f.test.Settings),
		f.common.check(cmd),
		checkStorm(f.test.Storm, true),
		checkConditionFlags(cmd, rrc.Hogs, "hogs"),
		checkRange("hogs", f.test.Hogs, 1, maxHogs),
		checkRange("deadline", f.test.Deadline, time.Nanosecond, maxDuration),
	)
	if err != nil {
		return err
	}
	for _, name := range []string{"on", "shard", "start-at"} {
		if f.test.Rate == 0 && cmd.Flags().Changed(name) {
			return usagef("--%s needs a --rate, since each part would find a saturation rate of its own", name)
		}
	}
	if err := f.test.Check(nil); err != nil {
		return usageError{err}
	}
	return nil
}

// runShares finds the saturation rate, and then measures at each percentage of it.
func (f *deadlineFlags) runShares(ctx context.Context, percentages []float64) error {
	results, err := f.runner.result.open()
	if err != nil {
		return err
	}
	defer results.Close()
	records, err := results.Measure(func() ([]measure.Record, error) { return f.test.RunAtPercentages(ctx, percentages) })
	if len(records) == 0 {
		return err
	}
	return errors.Join(err, f.runner.result.present(results, records...))
}

// parsePercentages reads the values of --share.
func parsePercentages(texts []string) ([]float64, error) {
	const maxPercent = 200 // enough to show an overload
	var percentages []float64
	for _, text := range texts {
		number, hasSign := strings.CutSuffix(strings.TrimSpace(text), "%")
		percent, err := strconv.ParseFloat(number, 64)
		if !hasSign || err != nil || !(percent > 0 && percent <= maxPercent) {
			return nil, usagef("--share has %q, and takes percentages above 0%% and up to %d%%, as in 25%%,50%%", text, maxPercent)
		}
		if slices.Contains(percentages, percent) {
			return nil, usagef("--share has %s twice", text)
		}
		percentages = append(percentages, percent)
	}
	if len(percentages) == 0 {
		return nil, usagef("--share is empty, and takes percentages, as in 25%%,50%%")
	}
	return percentages, nil
}
