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

// resultFlags are --json and --out, which every command that measures has.
type resultFlags struct {
	json bool
	out  string

	run         string                      // the run's id, if the caller had to choose it early
	commandLine string                      // a load's command line, to be saved in its records
	omitOutput  bool                        // see [recorder.Options]
	table       func(measure.Record) string // if set, in place of report.Record
}

func (f *resultFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print a result record, not a table")
	cmd.Flags().StringVar(&f.out, "out", "", "add the result to this `folder`, and draw its report")
	setGroup(cmd, outputGroup, "json", "out")
}

// addSavedByDefaultTo is addTo for a long measurement, which is saved even without --out.
func (f *resultFlags) addSavedByDefaultTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print result records, not tables")
	cmd.Flags().StringVar(&f.out, "out", "", "the result `folder` (default a new one under results/, or none with --json)")
	setGroup(cmd, outputGroup, "json", "out")
}

// needFolder chooses a new result folder, unless --out named one.
func (f *resultFlags) needFolder() {
	if f.out == "" {
		f.out = recorder.DefaultDir(measure.NewRun())
	}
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

// measure takes a measurement on this machine, and presents it. A measurement that
// failed is presented too, and then returned as an error.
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

// measureAll is like measure, for records that were taken on other machines. Those are
// complete already. If take returns both records and an error, both are shown.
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

// print prints the table of each record, and whatever else the record has to show.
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

// failures returns the reasons of the records that did not succeed, or nil if all did.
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

// loadResults reads a result folder, and prints the warnings about it.
func loadResults(path string) (*measure.Results, error) {
	results, err := measure.Load(path)
	if err == nil {
		warnAll(results.Warnings)
	}
	return results, err
}

// loadSomeResults is like loadResults, but a folder with no records is an error.
func loadSomeResults(path string) (*measure.Results, error) {
	results, err := loadResults(path)
	if err == nil && len(results.Records) == 0 {
		return nil, errNoResults(results)
	}
	return results, err
}

func errNoResults(results *measure.Results) error {
	return fmt.Errorf("%s:1:1: there are no results in it", results.Path)
}

// saveReport draws the report in the result folder, and prints its path.
// It does nothing if the results are not saved.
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
