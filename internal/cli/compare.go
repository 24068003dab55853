package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/lab/stats"
)

// compareFlags are the flags of `compare`.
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

Each metric gets one of three verdicts: different, the same within a margin, or too
noisy to tell. With --baseline, give only one folder. Every command or server in it
is then compared with the one that --baseline names.

With --fail-over, it exits 1 if a metric got worse by more than that percentage, or if
a new trial failed. It also exits 1 if it cannot judge, because of too few repeats,
too much noise or a missing result.

The machine may change between two runs, and that looks like a change in the program.
So for CI prefer 'busyhour run --baseline', in which old and new take turns.`,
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
	cmd.Flags().StringVar(&f.baseline, "baseline", "",
		"compare within one folder, against the command or server with this `name`")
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

// load reads the result folders, and compares them.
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
