package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/recorder"
	"github.com/busyhour/busyhour/internal/lab/report"
	"github.com/busyhour/busyhour/internal/measure"
)

// resultFlags are the flags of a command that measures one thing.
type resultFlags struct {
	json bool
	out  string

	run         string                      // the run's id, if it must be known before the folder is
	commandLine string                      // of a load, for its records
	omitOutput  bool                        // see [recorder.Options]
	table       func(measure.Record) string // if set, in place of report.Record
}

func (f *resultFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print a result record, not a table")
	cmd.Flags().StringVar(&f.out, "out", "", "add the result to this `folder`, and draw its report")
}

// open starts a run that saves and prints its records as the flags ask.
func (f resultFlags) open() (*recorder.Recorder, error) {
	surviveClosedPipe()
	options := recorder.Options{Dir: f.out, Run: f.run, OmitOutput: f.omitOutput}
	if f.json {
		options.Print = printRecord
	}
	results, err := recorder.Open(options)
	if err != nil {
		return nil, err
	}
	warnAll(results.Warnings)
	warnAll(results.Results().Warnings)
	return results, nil
}

// measure takes a measurement on this machine, and presents it. One that failed
// is presented too, and is then an error.
func (f resultFlags) measure(take func() (measure.Record, error)) error {
	results, err := f.open()
	if err != nil {
		return err
	}
	defer results.Close()
	rec, err := results.MeasureOne(take)
	if err != nil {
		return err
	}
	return f.present(results, rec)
}

// measureAll is measure for records that were taken elsewhere. They are
// complete, and may come with an error.
func (f resultFlags) measureAll(take func() ([]measure.Record, error)) error {
	results, err := f.open()
	if err != nil {
		return err
	}
	defer results.Close()
	records, err := take()
	if len(records) == 0 {
		return err
	}
	return errors.Join(err, f.present(results, records...))
}

// present saves records as repeats, prints them, and draws the report.
func (f resultFlags) present(results *recorder.Recorder, records ...measure.Record) error {
	for i := range records {
		records[i].CommandLine = cmp.Or(f.commandLine, records[i].CommandLine)
	}
	err := results.AddRepeats(records...)
	if !f.json {
		f.print(records)
	}
	return errors.Join(err, saveReport(results.Results()), failures(records))
}

func (f resultFlags) print(records []measure.Record) {
	if f.table == nil {
		f.table = report.Record
	}
	for _, rec := range records {
		if len(rec.Metrics) > 0 || rec.Parts == nil {
			fmt.Fprint(stdout, f.table(rec))
		}
		for _, more := range []string{report.Workers(rec), report.Requirements(rec), report.Capacity(rec)} {
			if more != "" {
				fmt.Fprint(stdout, "\n", more)
			}
		}
		warnAll(rec.Warnings)
	}
}

func failures(records []measure.Record) error {
	var errs []error
	for _, rec := range records {
		if rec.Status != measure.OK {
			errs = append(errs, errors.New(report.Printable(rec.Reason)))
		}
	}
	return errors.Join(errs...)
}

func printRecord(rec measure.Record) error {
	return json.NewEncoder(stdout).Encode(rec)
}

func loadResults(path string) (*measure.Results, error) {
	results, err := measure.Load(path)
	if err == nil {
		warnAll(results.Warnings)
	}
	return results, err
}

// loadSomeResults is loadResults for a command that has no use for an empty file.
func loadSomeResults(path string) (*measure.Results, error) {
	results, err := loadResults(path)
	if err == nil && len(results.Records) == 0 {
		return nil, fmt.Errorf("%s:1:1: there are no results in it", results.Path)
	}
	return results, err
}

// saveReport draws the report beside its results, if they are saved, and says where.
func saveReport(results *measure.Results) error {
	if results.Path == "" {
		return nil
	}
	path, err := recorder.WriteReport(results)
	if err != nil {
		return err
	}
	fmt.Fprintln(stderr, "report:", path)
	return nil
}

func warnAll(warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(stderr, "warning:", report.Printable(warning))
	}
}
