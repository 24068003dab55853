package cli

import (
	"github.com/spf13/cobra"
)

func reportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "report DIR",
		Short: "Draw a result folder's report.html, and print its tables and answers",
		Example: `  busyhour run --only spawn --out results/spawn
  busyhour report results/spawn`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			results, err := loadSomeResults(args[0])
			if err != nil {
				return err
			}
			new(runOutput).printRest(results.Records)
			return saveReport(results)
		},
	}
}
