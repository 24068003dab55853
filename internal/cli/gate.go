package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/lab/stats"
)

// gateFlags are the flags by which run and compare judge a change.
type gateFlags struct {
	stats.Gate
	failOver string
	on       bool // --fail-over was given
}

func (f *gateFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.failOver, "fail-over", "",
		"exit 1 if the new program is worse by more than this `percentage`, such as 10%, or if that cannot be ruled out")
	cmd.Flags().StringArrayVar(&f.Metrics, "metric", nil, "judge only the metric with this `name` (repeatable)")
	setGroup(cmd, gateGroup, "fail-over", "metric")
}

func (f *gateFlags) check(cmd *cobra.Command) error {
	f.on = cmd.Flags().Changed("fail-over")
	number, isPercentage := strings.CutSuffix(f.failOver, "%")
	percent, isNumber := stats.Number(strings.TrimSpace(number))
	if f.on && (!isPercentage || !isNumber || percent < 0) {
		return usagef("--fail-over is %q, and should be a percentage such as 10%%", f.failOver)
	}
	f.Limit = percent / 100
	return nil
}

// printRuling prints what the gate decided. If the gate did not pass, it returns the reasons as an error.
func printRuling(out io.Writer, ruling *stats.Ruling) error {
	fmt.Fprint(out, report.Ruling(ruling))
	warnAll(ruling.Warnings)
	if ruling.Passes() {
		return nil
	}
	return errors.New(report.Objections(ruling))
}
