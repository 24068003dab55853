package cli

import (
	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// checkGate checks the flags of the gate. A gate needs more repeats, so it also raises their default.
func (f *runFlags) checkGate(cmd *cobra.Command) error {
	if err := f.gate.check(cmd); err != nil {
		return err
	}
	switch {
	case f.gate.on && f.Baseline == "":
		return usagef("--fail-over needs --baseline NAME, the command or server in the suite that is the old program")
	case !f.gate.on && (f.MaxRepeat != 0 || len(f.gate.Metrics) > 0):
		return usagef("--max-repeat and --metric are for a gate, so they need --fail-over")
	case f.MaxRepeat < 0:
		return usagef("--max-repeat is %d, and should be at least 1", f.MaxRepeat)
	case f.MaxRepeat > 0 && f.parts.onCluster():
		return usagef("--max-repeat works on one machine; with --on, raise --repeat")
	case f.gate.on:
		f.DefaultRepeat = stats.GateRepeats
		f.DefaultMaxRepeat = stats.GateMaxRepeats
	}
	return nil
}

// judge prints the gate's ruling, and returns an error if it does not pass.
func (f *runFlags) judge(records []measure.Record) error {
	if len(records) == 0 && f.parts.shard.N > 0 {
		warn("this shard has no trials, as the suite has fewer points than shards; the gate judges them in the others")
		return nil
	}
	c, err := stats.CompareWith(records, f.Baseline)
	if err != nil {
		return err
	}
	warnAll(c.Warnings)
	if err := c.Check(f.gate.Metrics); err != nil {
		return err
	}
	if f.json {
		return printRuling(stderr, f.gate.Judge(c))
	}
	return printRuling(stdout, f.gate.Judge(c))
}
