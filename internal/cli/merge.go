package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/measure"
)

func mergeCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "merge DIR... --out DIR",
		Short: "Gather result folders, such as the shards of a run, into one",
		Long: `Gather result folders, such as the shards of a run, into one, and draw its report.

What --out holds already is kept, and a record that comes twice is counted once.`,
		Example: `  busyhour run --only signal --shard 1/2 --out results/part1
  busyhour run --only signal --shard 2/2 --out results/part2
  busyhour merge results/part1 results/part2 --out results/whole`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			var parts []*measure.Results
			for _, path := range args {
				part, err := loadResults(path)
				if err != nil {
					return err
				}
				parts = append(parts, part)
			}
			folder, err := measure.Open(out)
			if err != nil {
				return err
			}
			defer folder.Close()
			repeated, err := folder.Merge(parts...)
			if err != nil {
				return err
			}
			if repeated > 0 {
				fmt.Fprintf(os.Stderr, "warning: left out %d records that were there already\n", repeated)
			}
			return saveReport(&folder.Results)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `folder` to gather them in")
	_ = cmd.MarkFlagRequired("out") // fails only for a flag that does not exist
	return cmd
}
