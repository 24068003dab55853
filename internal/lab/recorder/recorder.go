// Package recorder keeps the results of one run. Every command that measures uses it.
//
// A command takes these steps:
//
//  1. [Open] creates and locks the result folder, before anything is measured.
//  2. [Recorder.Measure] runs a measurement, and completes its records.
//  3. [Recorder.Add] or [Recorder.AddRepeats] saves and prints them.
//  4. [WriteReport] draws the folder's report, and [Recorder.Close] releases the lock.
//
// A record is still printed if it cannot be saved, and saved if it cannot be printed.
// Without a folder the same calls work, and the records stay in memory.
package recorder

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/busyhour/busyhour/internal/measure"
)

// Options say where a run's records go. The zero value keeps them in memory.
type Options struct {
	Dir string // the result folder, if there is one
	Run string // the run's id; by default a new one

	// Print, if set, is given each record as it is saved.
	Print func(measure.Record) error
	// OmitOutput removes the output of a failed process from records that are saved or
	// printed, because a service may log secrets. [Recorder.Records] still has it.
	OmitOutput bool
}

// A Recorder keeps the results of one run. It is not safe for concurrent use.
type Recorder struct {
	Options
	Env map[string]any // describes this machine
	// Warnings are about the lock. Those about the folder's records are in Results.
	Warnings []string

	folder  *measure.Folder // nil without a Dir
	lock    *flock.Flock
	records []measure.Record
}

// DefaultDir is the result folder of a run that names none.
func DefaultDir(run string) string { return filepath.Join("results", run) }

// Open starts a run. Call it before measuring, so that no measurement is lost
// to a folder that cannot be written. The folder is locked until Close.
func Open(options Options) (*Recorder, error) {
	r := &Recorder{Options: options, Env: measure.Env()}
	if r.Run == "" {
		r.Run = measure.NewRun()
	}
	if r.Dir == "" {
		return r, nil
	}

	// The lock comes first, or what is read could be out of date by the time it is held.
	if err := r.lockFolder(); err != nil {
		return nil, err
	}

	folder, err := measure.Open(r.Dir)
	if err != nil {
		return nil, errors.Join(err, r.lock.Close())
	}
	r.folder = folder
	return r, nil
}

// Close releases the result folder.
func (r *Recorder) Close() error {
	if r.folder == nil {
		return nil
	}
	return errors.Join(r.folder.Close(), r.lock.Close())
}

// Records returns what this run has recorded.
func (r *Recorder) Records() []measure.Record { return r.records }

// Results returns all that the folder holds, from earlier runs too. Without a
// folder, that is what this run has recorded.
func (r *Recorder) Results() *measure.Results {
	if r.folder == nil {
		return &measure.Results{Records: r.records}
	}
	return &r.folder.Results
}

// RequireNew refuses a folder that holds results.
func (r *Recorder) RequireNew() error {
	held := r.Results()
	if len(held.Records)+len(held.Warnings) > 0 {
		return fmt.Errorf("%s holds results already; add --resume to finish that run, or choose another --out", r.Dir)
	}
	return nil
}

// DropTrials removes the folder's records of the given trials, so that they can run again.
func (r *Recorder) DropTrials(ids map[string]bool) error {
	if r.folder == nil {
		return nil
	}
	return r.folder.Drop(func(rec *measure.Record) bool { return ids[rec.Trial] })
}

// Measure calls take, which measures something on this machine. It completes the records that
// take returns, and adds the conditions during the call. It does not save them. It returns the
// records even if take also returns an error.
func (r *Recorder) Measure(take func() ([]measure.Record, error)) ([]measure.Record, error) {
	machine := measure.StartMonitor(0, nil)
	records, err := take()
	conditions := machine.Conditions()
	for i := range records {
		records[i].NoteConditions(conditions)
		records[i].Complete(r.Run, r.Env)
	}
	return records, err
}

// MeasureOne is Measure for one record. After an error the record is meaningless.
func (r *Recorder) MeasureOne(take func() (measure.Record, error)) (measure.Record, error) {
	records, err := r.Measure(func() ([]measure.Record, error) {
		rec, err := take()
		return []measure.Record{rec}, err
	})
	return records[0], err
}

// Add saves and prints records, which must be complete and have their repeat numbers. If
// saving fails it still prints, and the other way round.
func (r *Recorder) Add(records ...measure.Record) error {
	r.records = append(r.records, records...)
	if r.OmitOutput {
		records = slices.Clone(records)
		for i := range records {
			records[i].Output = ""
		}
	}

	saveErr := r.save(records)
	printErr := r.print(records)
	errs := []error{saveErr, printErr}
	for _, rec := range records {
		if rec.Profile != nil {
			errs = append(errs, rec.Profile.Unsaved)
		}
	}
	return errors.Join(errs...)
}

// AddRepeats is like Add, but numbers each record as the next repeat of the same measurement
// in the folder.
func (r *Recorder) AddRepeats(records ...measure.Record) error {
	var errs []error
	for _, rec := range records {
		if r.folder != nil {
			rec.Repeat += r.countLike(&rec)
		}
		// A full disk would otherwise be reported once for each record.
		err := r.Add(rec)
		if err != nil && !slices.ContainsFunc(errs, func(e error) bool { return e.Error() == err.Error() }) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// countLike counts the folder's records that measured the same thing as rec.
func (r *Recorder) countLike(rec *measure.Record) int {
	count := 0
	for i := range r.folder.Records {
		held := &r.folder.Records[i]
		if held.Bench == rec.Bench && held.Impl == rec.Impl && held.Target == rec.Target && slices.Equal(held.Params, rec.Params) {
			count++
		}
	}
	return count
}

func (r *Recorder) save(records []measure.Record) error {
	if r.folder == nil {
		return nil
	}
	if err := r.folder.Add(records...); err != nil {
		return err
	}
	r.folder.DropDraft(r.Run)
	return nil
}

func (r *Recorder) print(records []measure.Record) error {
	if r.Print == nil {
		return nil
	}
	for _, rec := range records {
		if err := r.Print(rec); err != nil {
			return err
		}
	}
	return nil
}
