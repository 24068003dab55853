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
		Short: "Gather result folders, such as the shards of a run or a load, into one",
		Long: `Gather result folders, such as the shards of a run, into one, and draw its report.

What --out holds already is kept, and a record that comes twice is counted once.

With --sum the folders are parts of one load, and become one result. Counts and
histograms are added, so percentiles are those of all the requests together. It
warns if the parts did not overlap in time, and exits 1 if one failed or is missing.`,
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
				fmt.Fprintf(stderr, "warning: left out %d records that were there already\n", repeated)
			}
			return saveReport(results.Results())
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `folder` to gather them in")
	cmd.Flags().BoolVar(&sum, "sum", false, "add them up, as parts of one load")
	_ = cmd.MarkFlagRequired("out") // fails only for a flag that does not exist
	return cmd
}

func mergeSum(parts []*measure.Results, out string) error {
	sources := make([][]measure.Record, len(parts))
	for i, part := range parts {
		sources[i] = part.Records
	}
	sums, err := measure.Sum(sources)
	if err != nil {
		return err
	} else if len(sums) == 0 {
		return fmt.Errorf("%s:1:1: there are no results in it", parts[0].Path)
	}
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
			steps = append(steps, report.Step{Name: strings.Trim(strings.TrimPrefix(prefix, "step"), "_"), Prefix: prefix})
		}
	}
	return report.Latencies(rec, append(steps, report.Step{Name: "measured"}))
}
