package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

func mergeCommand() *cobra.Command {
	var (
		out string
		sum bool
	)
	cmd := &cobra.Command{
		Use:   "merge DIR... [--sum] --out DIR",
		Short: "Merge result folders, such as the shards of a run or a load, into one",
		Long: `Merge result folders, such as the shards of a run, into one, and draw its report.

Results that are already in --out are kept. A record that comes twice is counted once.

With --sum, the folders are parts of one load, and are added up into one result. Counts
and histograms are added, so the percentiles are those of all requests together. It
warns if the parts did not run at the same time, and exits 1 if one failed or is missing.`,
		Example: `  busyhour run --only signal --shard 1/2 --out results/part1
  busyhour run --only signal --shard 2/2 --out results/part2
  busyhour merge results/part1 results/part2 --out results/whole

  busyhour rrc enb --listen 127.0.0.1:36412 &
  busyhour rrc ue 127.0.0.1:36412 --ues 2000 --shard 1/2 --out results/a
  busyhour rrc ue 127.0.0.1:36412 --ues 2000 --shard 2/2 --out results/b
  busyhour merge results/a results/b --sum --out results/storm`,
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
			if sum {
				return mergeSum(parts, out)
			}
			return mergeRecords(parts, out)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `folder` to merge them into")
	cmd.Flags().BoolVar(&sum, "sum", false, "add them up, as parts of one load")
	markRequired(cmd, "out")
	return cmd
}

// mergeRecords copies the records of the parts into the folder out.
func mergeRecords(parts []*measure.Results, out string) error {
	results, err := resultFlags{out: out}.open()
	if err != nil {
		return err
	}
	defer results.Close()
	repeated, err := results.Merge(parts...)
	if err != nil {
		return err
	}
	if repeated > 0 {
		warn(fmt.Sprintf("left out %d records that were there already", repeated))
	}
	return saveReport(results.Results())
}

// mergeSum adds up the parts of one load, and saves the sum in the folder out.
func mergeSum(parts []*measure.Results, out string) error {
	sources := make([][]measure.Record, len(parts))
	for i, part := range parts {
		sources[i] = part.Records
	}
	sums, err := measure.Sum(sources)
	if err != nil {
		return err
	}
	if len(sums) == 0 {
		return errNoResults(parts[0])
	}
	// Each part was judged alone, but the requirements are about the whole.
	for i := range sums {
		if err := load.JudgeAgain(&sums[i]); err != nil {
			return err
		}
	}
	show := resultFlags{out: out, table: sumTable}
	results, err := show.open()
	if err != nil {
		return err
	}
	defer results.Close()
	if err := results.AddSums(sums...); err != nil {
		return err
	}
	show.print(sums)
	return errors.Join(saveReport(results.Results()), failures(sums))
}

// sumTable gives an HTTP load a row for each step, as 'http load' does.
func sumTable(rec measure.Record) string {
	if rec.Bench != "http" || rec.Histograms[load.Latency] == nil {
		return report.Record(rec)
	}
	var steps []report.Step
	for _, name := range slices.Sorted(maps.Keys(rec.Histograms)) {
		if prefix, ok := strings.CutSuffix(name, load.Latency); ok && prefix != "" {
			stepName := strings.Trim(strings.TrimPrefix(prefix, "step"), "_")
			steps = append(steps, report.Step{Name: stepName, Prefix: prefix})
		}
	}
	return report.Latencies(rec, append(steps, report.Step{Name: "measured"}))
}
