package cli

import (
	"fmt"
	"slices"

	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/measure"
)

// A runOutput prints each benchmark's table once, and as early as it can.
type runOutput struct {
	printed map[string]bool // by benchmark
}

// takeUnprinted returns the records whose tables have not been printed yet, and marks them as printed.
func (o *runOutput) takeUnprinted(records []measure.Record) []measure.Record {
	records = slices.DeleteFunc(slices.Clone(records), func(r measure.Record) bool { return o.printed[r.Bench] })
	if o.printed == nil {
		o.printed = map[string]bool{}
	}
	for _, r := range records {
		o.printed[r.Bench] = true
	}
	return records
}

// printFinished prints the tables and the answers that no pending trial can change.
func (o *runOutput) printFinished(records []measure.Record, pending []suite.Trial) {
	finished := o.takeUnprinted(suite.Finished(records, pending))
	fmt.Fprint(stdout, report.Tables(finished), report.Answers(finished))
}

// printRest prints the tables that are left. It ends with every answer, so that they are what stays on the screen.
func (o *runOutput) printRest(records []measure.Record) {
	fmt.Fprint(stdout, report.Tables(o.takeUnprinted(records)), report.Workers(records...))
	fmt.Fprint(stderr, report.Notes(records))
	answers := report.Answers(records)
	if title := report.Title(records); title != "" && answers != "" {
		fmt.Fprintf(stdout, "\n%s\n\n", report.Printable(title))
	}
	fmt.Fprint(stdout, answers)
}
