package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/measure"
)

// why words what kept a worker's results from us.
func (o Outcome) why() string {
	if o.Cut != "" {
		return o.Cut
	} else if o.Exit == "" {
		return "it succeeded, but its log lacks the results, perhaps through rotation"
	}
	// The error is the last thing said, but for a pointer to the help.
	lines := slices.DeleteFunc(strings.Split(o.Output, "\n"), func(line string) bool { return strings.HasPrefix(line, "Run '") })
	if len(lines) > 0 && lines[len(lines)-1] != "" {
		return fmt.Sprintf("%s: %.300s", o.Exit, lines[len(lines)-1])
	}
	return o.Exit
}

// Load runs a job whose workers are the parts of one load, and returns their sum.
// If none gave a record, that is a failed one named bench. It is the zero Record
// only if the job could not be created.
func (c *Cluster) Load(ctx context.Context, job Job, bench string, obs Observer) (measure.Record, error) {
	records := make([]*measure.Record, job.Workers)
	obs.Record = func(from measure.Part, rec measure.Record) error {
		records[from.Shard.I-1] = &rec
		return nil
	}
	outcomes, ended := c.Run(ctx, job, obs)
	if outcomes == nil {
		return measure.Record{}, ended
	}
	return sumLoad(bench, records, outcomes), ended
}

func sumLoad(bench string, records []*measure.Record, outcomes []Outcome) measure.Record {
	var (
		present []*measure.Record
		absent  []measure.Part
		output  string
	)
	for i, o := range outcomes {
		rec, part := records[i], o.Part
		if rec == nil {
			part.Lost = o.why()
			absent, output = append(absent, part), cmp.Or(output, o.Output)
			continue
		}
		if len(rec.Parts) == 1 {
			part.Began, part.Late = rec.Parts[0].Began, rec.Parts[0].Late
		}
		// A pod that was evicted as it finished has lost us nothing.
		if rec.Status != measure.OK {
			part.Lost = o.Cut
		}
		rec.Parts, present = []measure.Part{part}, append(present, rec)
	}
	if present == nil {
		sum := measure.Record{Bench: bench, Impl: "go", Parts: absent, Output: output}
		sum.FailIfPartsFailed()
		sum.Complete(measure.NewRun(), nil)
		return sum
	}
	sum := measure.SumOne(present, absent)
	sum.Output, sum.Warnings = output, append(sum.Warnings, crowding(outcomes)...)
	return sum
}

func crowding(outcomes []Outcome) []string {
	nodes, placed := map[string]bool{}, 0
	for _, o := range outcomes {
		if o.Part.Node != "" {
			nodes[o.Part.Node] = true
			placed++
		}
	}
	if len(nodes) == placed {
		return nil
	}
	return []string{fmt.Sprintf("Workers shared nodes (%d on %d), and may have slowed each other.", placed, len(nodes))}
}

// Suite runs a job whose workers each take one of shards, and hands keep each
// record as it comes. For a worker that leaves trials undone it gets a failed
// record of the first of them, which says how many and why.
func (c *Cluster) Suite(ctx context.Context, job Job, shards [][]suite.Trial, obs Observer, keep func(measure.Record) error) error {
	g := newGathering(shards)
	job.inTurn = true
	obs.Record = func(from measure.Part, rec measure.Record) error {
		if !g.take(from, &rec) {
			return fmt.Errorf("%v ran a trial of %s that is not among its own; the image's busyhour must be the same version as this one", from, rec.Bench)
		}
		return keep(rec)
	}
	outcomes, ended := c.Run(ctx, job, obs)
	for _, warning := range crowding(outcomes) {
		c.Notice(warning)
	}
	for _, rec := range g.losses(outcomes) {
		ended = cmp.Or(ended, keep(rec))
	}
	return ended
}

// A gathering knows which trials of a suite have come back.
type gathering struct {
	shards  [][]suite.Trial
	shardOf map[string]int // from 1, by the trial's id
	done    map[string]bool
}

func newGathering(shards [][]suite.Trial) *gathering {
	g := &gathering{shards, map[string]int{}, map[string]bool{}}
	for i, trials := range shards {
		for _, t := range trials {
			g.shardOf[t.ID()] = i + 1
		}
	}
	return g
}

// take marks a record with its worker, and reports whether it was that one's to give.
func (g *gathering) take(from measure.Part, rec *measure.Record) bool {
	if g.shardOf[rec.Trial] != from.Shard.I {
		return false
	}
	g.done[rec.Trial], rec.Parts = true, []measure.Part{from}
	return true
}

func (g *gathering) losses(outcomes []Outcome) []measure.Record {
	var records []measure.Record
	for i, o := range outcomes {
		trials := g.shards[i]
		undone := slices.DeleteFunc(slices.Clone(trials), func(t suite.Trial) bool { return g.done[t.ID()] })
		missing := len(undone)
		if missing == 0 && o.Cut == logDamaged {
			undone = trials[len(trials)-1:] // a trial may give several records
		} else if missing == 0 {
			continue
		}
		t := undone[0]
		o.Part.Lost = o.why()
		rec := measure.Record{
			Trial: t.ID(), Bench: t.Bench, Impl: t.Impl, Command: t.Command.Name, Params: t.Params, Repeat: t.Repeat, View: t.View,
			Parts: []measure.Part{o.Part}, Output: o.Output,
		}
		if t.Server != nil {
			rec.Server = t.Server.Name
		}
		rec.Fail("the result is partial, as %v gave %d of its %d trials: %s", o.Part, len(trials)-missing, len(trials), o.Part.Lost)
		records = append(records, rec)
	}
	return records
}
