package cli

import (
	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/export"
)

func exportCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "export DIR",
		Short: "Print a result folder as CSV, or as benchmark lines for benchstat",
		Example: `  busyhour run --only spawn --out results/spawn
  busyhour export results/spawn > spawn.csv
  busyhour export results/spawn --format bench | benchstat -col /impl -`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if format != "csv" && format != "bench" {
				return usagef("--format is %q, and should be csv or bench", format)
			}
			results, err := loadSomeResults(args[0])
			if err != nil {
				return err
			}
			if format == "csv" {
				return export.CSV(stdout, results.Records)
			}
			warnAll(export.BenchmarkWarnings(results.Records))
			return export.Benchmarks(stdout, results.Records)
		},
	}
	cmd.Flags().StringVar(&format, "format", "csv", "csv, or bench for Go's benchmark `format`")
	return cmd
}
