package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/lab/stats"
)

func compareCommand() *cobra.Command {
	var failOver string
	var metrics []string
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Show the change in each metric between two result folders",
		Long: `Show the change in each metric between two result folders.

A change counts only if the Mann-Whitney U test gives p < 0.05. With --fail-over
it exits 1 if such a change is for the worse by more than that much, or if a
trial fails that did not before.`,
		Example: `  busyhour run --only spawn --out results/old
  busyhour run --only spawn --out results/new
  busyhour compare results/old results/new --fail-over 10%`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			gate := cmd.Flags().Changed("fail-over")
			number, percent := strings.CutSuffix(failOver, "%")
			limit, ok := stats.Number(strings.TrimSpace(number))
			if gate && (!percent || !ok || limit < 0) {
				return usagef("--fail-over is %q, and should be a percentage such as 10%%", failOver)
			}
			c, err := compareFolders(args[0], args[1], metrics)
			if err != nil {
				return err
			}
			fmt.Fprint(stdout, report.Changes(c.Changes))
			warnAll(c.Warnings)
			if gate {
				return worsenings(c, limit)
			}
			warnAll(c.Broken)
			return nil
		},
	}
	cmd.Flags().StringVar(&failOver, "fail-over", "", "exit 1 on a significant worsening beyond this `percentage`, such as 10%")
	cmd.Flags().StringArrayVar(&metrics, "metric", nil, "compare only the metric with this `name` (may be repeated)")
	return cmd
}

func compareFolders(oldPath, newPath string, metrics []string) (c stats.Comparison, err error) {
	before, err := loadSomeResults(oldPath)
	if err != nil {
		return c, err
	}
	after, err := loadSomeResults(newPath)
	if err != nil {
		return c, err
	}
	c = stats.Compare(before.Records, after.Records)
	if len(c.Changes)+len(c.Broken) == 0 {
		warnAll(c.Warnings)
		return c, fmt.Errorf("%s and %s have no measurement in common; compare two runs of one suite", oldPath, newPath)
	}
	for _, name := range metrics {
		if !slices.ContainsFunc(c.Changes, func(ch stats.Change) bool { return string(ch.Metric) == name }) {
			return c, fmt.Errorf("no metric %q is in both; leave out --metric to see which are", name)
		}
	}
	c.Changes = slices.DeleteFunc(c.Changes, func(ch stats.Change) bool {
		return len(metrics) > 0 && !slices.Contains(metrics, string(ch.Metric))
	})
	return c, nil
}

func worsenings(c stats.Comparison, percent float64) error {
	faults := slices.Clone(c.Broken)
	for _, ch := range c.Changes {
		if ch.WorseBy(percent / 100) {
			faults = append(faults, fmt.Sprintf("%s: %s is %s, beyond %g%%", ch.Cell(), ch.Metric, report.Delta(ch), percent))
		}
	}
	if len(faults) == 0 {
		return nil
	}
	return errors.New(report.Printable(strings.Join(faults, "\n")))
}
