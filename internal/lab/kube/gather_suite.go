package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/measure"
)

// Suite runs a job in which each worker runs one of the shards. It passes each record to
// save as it arrives.
//
// If a worker leaves trials undone, save also gets a failed record for the first of them.
// That record says how many are missing, and why.
func (c *Cluster) Suite(ctx context.Context, job Job, shards [][]suite.Trial, obs Observer, save func(measure.Record) error) error {
	job.mayRunSerially = true
	trials := newTrialTracker(shards)
	obs.Record = func(from measure.Part, rec measure.Record) error {
		if trials.shardOf[rec.Trial] != from.Shard.I {
			return fmt.Errorf("%v ran a trial of %s that is not among its own; "+
				"the image's busyhour must be the same version as this one", from, rec.Bench)
		}
		trials.done[rec.Trial] = true
		rec.Parts = []measure.Part{from}
		return save(rec)
	}

	outcomes, err := c.Run(ctx, job, obs)
	for _, warning := range sharedNodeWarnings(outcomes) {
		c.Notice(warning)
	}
	for _, rec := range trials.lossRecords(outcomes) {
		saveErr := save(rec)
		err = cmp.Or(err, saveErr)
	}
	return err
}

// A trialTracker knows which trials of a suite have given a record.
type trialTracker struct {
	shards  [][]suite.Trial
	shardOf map[string]int  // the shard's number, counted from 1, by trial id
	done    map[string]bool // by trial id
}

func newTrialTracker(shards [][]suite.Trial) *trialTracker {
	t := &trialTracker{shards: shards, shardOf: map[string]int{}, done: map[string]bool{}}
	for i, trials := range shards {
		for _, trial := range trials {
			t.shardOf[trial.ID()] = i + 1
		}
	}
	return t
}

func (t *trialTracker) isDone(trial suite.Trial) bool { return t.done[trial.ID()] }

// lossRecords returns a failed record for each worker whose results are incomplete.
func (t *trialTracker) lossRecords(outcomes []Outcome) []measure.Record {
	var records []measure.Record
	for i, o := range outcomes {
		trials := t.shards[i]
		undone := slices.DeleteFunc(slices.Clone(trials), t.isDone)
		switch {
		case len(undone) > 0:
			records = append(records, lossRecord(undone[0], o, len(trials)-len(undone), len(trials)))
		case o.Disruption == logDamaged:
			// A trial may give several records, so one can be lost although every trial was seen.
			records = append(records, lossRecord(trials[len(trials)-1], o, len(trials), len(trials)))
		}
	}
	return records
}

// lossRecord returns a failed record of a trial, for a worker that finished done of its total trials.
func lossRecord(trial suite.Trial, o Outcome, done, total int) measure.Record {
	part := o.Part
	part.Lost = o.lossReason()
	rec := measure.Record{
		Trial: trial.ID(), Bench: trial.Bench, Impl: trial.Impl, Command: trial.Command.Name,
		Params: trial.Params, Repeat: trial.Repeat, View: trial.View,
		Parts: []measure.Part{part}, Output: o.Output,
	}
	if trial.Server != nil {
		rec.Server = trial.Server.Name
	}
	rec.Fail("the result is partial, as %v gave %d of its %d trials: %s", part, done, total, part.Lost)
	return rec
}
