package kube

import (
	"cmp"
	"context"
	"fmt"

	"github.com/busyhour/busyhour/internal/measure"
)

// Load runs a job whose workers are the parts of one load, and returns the sum of their records.
//
// If no worker gave a record, the sum is a failed record named bench. It is the zero Record
// only if the job could not be created.
func (c *Cluster) Load(ctx context.Context, job Job, bench string, obs Observer) (measure.Record, error) {
	records := make([]*measure.Record, job.Workers)
	obs.Record = func(from measure.Part, rec measure.Record) error {
		records[from.Shard.I-1] = &rec
		return nil
	}
	outcomes, err := c.Run(ctx, job, obs)
	if outcomes == nil {
		return measure.Record{}, err
	}
	return sumLoad(bench, records, outcomes), err
}

// sumLoad adds up the workers' records. Both slices are indexed by worker, and the record
// of a worker that gave none is nil.
func sumLoad(bench string, records []*measure.Record, outcomes []Outcome) measure.Record {
	var (
		present []*measure.Record
		absent  []measure.Part
		output  string // the first output from a worker that gave no record
	)
	for i, o := range outcomes {
		if rec := records[i]; rec != nil {
			rec.Parts = []measure.Part{o.partFor(rec)}
			present = append(present, rec)
			continue
		}
		o.Part.Lost = o.lossReason()
		absent = append(absent, o.Part)
		output = cmp.Or(output, o.Output)
	}

	if present == nil {
		sum := measure.Record{Bench: bench, Impl: "go", Parts: absent, Output: output}
		sum.FailIfPartsFailed()
		sum.Complete(measure.NewRun(), nil)
		return sum
	}
	sum := measure.SumOne(present, absent)
	sum.Output = output
	sum.Warnings = append(sum.Warnings, sharedNodeWarnings(outcomes)...)
	return sum
}

// partFor describes the worker that gave rec. We know its pod and node, and the record
// knows when it began.
func (o Outcome) partFor(rec *measure.Record) measure.Part {
	part := o.Part
	if len(rec.Parts) == 1 {
		part.Began = rec.Parts[0].Began
		part.Late = rec.Parts[0].Late
	}
	// A good record is complete, even if its pod was evicted just as it finished.
	if rec.Status != measure.OK {
		part.Lost = o.Disruption
	}
	return part
}

// sharedNodeWarnings returns one warning if some workers ran on the same node, and otherwise none.
func sharedNodeWarnings(outcomes []Outcome) []string {
	nodes := map[string]bool{}
	scheduled := 0
	for _, o := range outcomes {
		if o.Part.Node != "" {
			nodes[o.Part.Node] = true
			scheduled++
		}
	}
	if len(nodes) == scheduled {
		return nil
	}
	return []string{fmt.Sprintf("Workers shared nodes (%d on %d), and may have slowed each other.", scheduled, len(nodes))}
}
