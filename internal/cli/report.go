package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/report"
)

func reportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "report DIR",
		Short: "Draw a result folder's report.html, and print its tables",
		Example: `  busyhour run --only spawn --out results/spawn
  busyhour report results/spawn`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			results, err := loadSomeResults(args[0])
			if err != nil {
				return err
			}
			fmt.Fprint(stdout, report.Tables(results.Records), report.Workers(results.Records...))
			fmt.Fprint(stderr, report.Notes(results.Records))
			return saveReport(results)
		},
	}
}
