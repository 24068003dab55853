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
		Short: "Attach at a steady rate, and hold each reply to a deadline",
		Long: `Attach at a steady rate, and hold each reply to a deadline.

It first finds the rate that saturates the eNodeB, and then runs at each --share
of that. It reports the share of deadlines missed, p99.9 and the worst case, jitter,
and fairness among UEs. A miss is a result; it exits 1 if a reply was wrong or
missing, or a --require was not met.

With --capacity it finds the highest rate that meets --require, by default 'misses<1%'.
Give the eNodeB the same --condition.`,
		Example: `  busyhour rrc enb --listen 127.0.0.1:36412 --work 10000 --condition hogs &
  busyhour rrc deadline 127.0.0.1:36412 --condition hogs --share 25%,50%
  busyhour rrc deadline 127.0.0.1:36412 --deadline 20ms --capacity`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			f.test.Addr = args[0]
			return f.run(cmd)
		},
	}
	f.test.UEs = 1 // the duration takes its place
	f.test.FirstUE = 1
	f.test.Deadline = 10 * time.Millisecond
	flags := cmd.Flags()
	flags.StringSliceVar(&f.shares, "share", []string{"25%", "50%", "75%"}, "run at these `percentages` of the rate that saturates the eNodeB")
	flags.DurationVar(&f.test.Duration, "duration", 2*time.Second, "how long to run at each rate")
	flags.IntVar(&f.test.Hogs, "hogs", 2, "with --condition hogs: `N` UEs that hog the CPU")
	flags.IntVar(&f.test.Conns, "conns", 4, "TCP connections to spread the UEs over")
	flags.DurationVar(&f.test.Timeout, "timeout", 30*time.Second, "how long a UE waits for each reply")
	addConditionFlag(cmd, &f.test.Condition)
	f.common.addTo(cmd, &f.test.Settings, "attaches", "UEs")
	flags.Lookup("deadline").Usage = "a reply that takes longer than this has missed, and so has its attach"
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
	if err := cmp.Or(err, f.check(cmd)); err != nil {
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
	const mostHogs = 10_000
	err := cmp.Or(
		f.runner.check(cmd, &f.test.Settings),
		f.common.check(cmd),
		checkStorm(f.test.Storm, true),
		checkConditionFlags(cmd, rrc.Hogs, "hogs"),
		checkBounds(bound[int]{"hogs", f.test.Hogs, 1, mostHogs}),
		checkBounds(bound[time.Duration]{"deadline", f.test.Deadline, time.Nanosecond, longestWait}),
	)
	if err != nil {
		return err
	}
	for _, divides := range []string{"on", "shard", "start-at"} {
		if f.test.Rate == 0 && cmd.Flags().Changed(divides) {
			return usagef("--%s needs a --rate, since each part would find a saturation rate of its own", divides)
		}
	}
	if err := f.test.Check(nil); err != nil {
		return usageError{err}
	}
	return nil
}

func (f *deadlineFlags) runShares(ctx context.Context, percentages []float64) error {
	results, err := f.runner.show.open()
	if err != nil {
		return err
	}
	defer results.Close()
	records, err := results.Measure(func() ([]measure.Record, error) { return f.test.RunAtPercentages(ctx, percentages) })
	if len(records) == 0 {
		return err
	}
	return errors.Join(err, f.runner.show.present(results, records...))
}

// parsePercentages reads the values of --share.
func parsePercentages(texts []string) ([]float64, error) {
	const most = 200 // enough to show an overload
	var percentages []float64
	for _, text := range texts {
		number, hasSign := strings.CutSuffix(strings.TrimSpace(text), "%")
		percent, err := strconv.ParseFloat(number, 64)
		if !hasSign || err != nil || !(percent > 0 && percent <= most) {
			return nil, usagef("--share has %q, and takes percentages above 0%% and up to %d%%, as in 25%%,50%%", text, most)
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

// conditionFlag is --condition, which the eNodeB and its load both take.
type conditionFlag rrc.Condition

func addConditionFlag(cmd *cobra.Command, c *rrc.Condition) {
	*c = rrc.Alone
	cmd.Flags().Var((*conditionFlag)(c), "condition", "what else the eNodeB copes with: nothing, UEs that hog the CPU, or a live heap under collection")
}

func (*conditionFlag) Type() string { return "alone|hogs|heap" }

func (c *conditionFlag) String() string { return string(*c) }

func (c *conditionFlag) Set(text string) error {
	if !slices.Contains(rrc.Conditions, rrc.Condition(text)) {
		return errors.New("it should be alone, hogs or heap")
	}
	*c = conditionFlag(text)
	return nil
}

// checkConditionFlags refuses the flags of a condition if none was named. Beside
// another condition they are allowed, so that one command line can sweep them all.
func checkConditionFlags(cmd *cobra.Command, condition rrc.Condition, names ...string) error {
	for _, name := range names {
		if cmd.Flags().Changed(name) && !cmd.Flags().Changed("condition") {
			return usagef("--%s needs --condition %s", name, condition)
		}
	}
	return nil
}
