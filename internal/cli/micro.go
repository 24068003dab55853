package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/micro"
)

func microCommand() *cobra.Command {
	return parentCommand("micro", "Run one micro-benchmark in Go",
		"  busyhour micro signal --procs 1000\n  busyhour micro codec --cells 32 --json",
		microCommands("busyhour micro", func(b micro.Benchmark, params measure.Params, result resultFlags) error {
			return result.measure(func() (measure.Record, error) { return b.Run(params) })
		})...)
}

// microCommands makes a command of each micro-benchmark, so that every language
// has the same flags and the same checks.
func microCommands(path string, run func(micro.Benchmark, measure.Params, resultFlags) error) []*cobra.Command {
	var commands []*cobra.Command
	for _, b := range micro.Benchmarks {
		var result resultFlags
		values := make([]string, len(b.Params))
		cmd := &cobra.Command{
			Use:     b.Name,
			Short:   b.About,
			Example: fmt.Sprintf("  %s %s --%s %s", path, b.Name, b.Params[0].Name, b.Params[0].Default),
			Args:    cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error {
				params, err := microParams(cmd, b, values)
				if err != nil {
					return err
				}
				return run(b, params, result)
			},
		}
		for i, p := range b.Params {
			cmd.Flags().StringVar(&values[i], p.Name, p.Default, p.Usage)
		}
		result.addTo(cmd)
		commands = append(commands, cmd)
	}
	return commands
}

// microParams checks the values of a benchmark's flags, which are in the order of b.Params.
func microParams(cmd *cobra.Command, b micro.Benchmark, values []string) (measure.Params, error) {
	var params measure.Params
	for i, p := range b.Params {
		if p.Default == "" && !cmd.Flags().Changed(p.Name) {
			continue
		}
		value, err := p.Check(strings.TrimSpace(values[i]))
		if err != nil {
			return nil, usageError{err}
		}
		params = params.With(p.Name, value)
	}
	return params, nil
}
