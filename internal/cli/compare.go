package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/lab/stats"
)

type compareFlags struct {
	gate     gateFlags
	baseline string
}

func compareCommand() *cobra.Command {
	var f compareFlags
	cmd := &cobra.Command{
		Use:   "compare OLD NEW",
		Short: "Show the change in each metric between two result folders",
		Long: `Show the change in each metric between two result folders.

Each change is a difference, the same within a margin, or too noisy to tell. With
--baseline it takes one folder, and compares the others in it with that name.

With --fail-over it exits 1 if a metric is worse by more than that, if a new trial
failed, or if it cannot judge: too few repeats, too much noise, or a missing result.
Two runs also differ by whatever the machine did between them, so for CI prefer
'busyhour run --baseline', in which old and new take turns.`,
		Example: `  busyhour run --only spawn --out results/old
  busyhour run --only spawn --out results/new
  busyhour compare results/old results/new
  busyhour compare results/old results/new --fail-over 10%`,
		Args: func(cmd *cobra.Command, args []string) error {
			if f.baseline == "" {
				return cobra.ExactArgs(2)(cmd, args)
			}
			if len(args) != 1 {
				return usagef("--baseline compares within one result folder, as in\n  busyhour compare DIR --baseline NAME")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.gate.check(cmd); err != nil {
				return err
			}
			return f.run(args)
		},
	}
	f.gate.addTo(cmd)
	cmd.Flags().StringVar(&f.baseline, "baseline", "", "take one folder, in which the command or server with this `name` is the old")
	return cmd
}

func (f *compareFlags) run(paths []string) error {
	c, err := f.load(paths)
	if err != nil {
		return err
	}
	warnAll(c.Warnings)
	if err := c.Check(f.gate.Metrics); err != nil {
		return err
	}
	if !f.gate.on {
		fmt.Fprint(stdout, report.Comparison(c, f.gate.Metrics))
		warnAll(c.Failures())
		return nil
	}
	err = printRuling(stdout, f.gate.Judge(c))
	fmt.Fprint(stdout, report.Changes(c, f.gate.Metrics))
	return err
}

func (f *compareFlags) load(paths []string) (*stats.Comparison, error) {
	first, err := loadSomeResults(paths[0])
	if err != nil {
		return nil, err
	}
	if f.baseline != "" {
		return stats.CompareWith(first.Records, f.baseline)
	}
	second, err := loadSomeResults(paths[1])
	if err != nil {
		return nil, err
	}
	return stats.Compare(first.Records, second.Records), nil
}
