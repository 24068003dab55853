package suite

import (
	"github.com/busyhour/busyhour/internal/measure"
)

// Unfinished returns the trials that are still to run, given the records so far. If toPods is
// set, they will run on Kubernetes.
//
// The trials of a point are compared, so they must run on one machine. A half-done point is
// therefore run again in full if it was begun in a pod, or will continue in one.
func Unfinished(trials []Trial, records []measure.Record, toPods bool) []Trial {
	// These are keyed by the id of a trial.
	done, lost, inPod := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for i := range records {
		r := &records[i]
		done[r.Trial] = true
		lost[r.Trial] = lost[r.Trial] || r.Partial()
		inPod[r.Trial] = len(r.Parts) == 1 && r.Parts[0].Pod != ""
	}
	finished := func(id string) bool { return done[id] && !lost[id] }

	// These are keyed by point.
	incomplete, changesMachine := map[int]bool{}, map[int]bool{}
	for _, t := range trials {
		id := t.ID()
		if !finished(id) {
			incomplete[t.Point] = true
		}
		if toPods || inPod[id] {
			changesMachine[t.Point] = true
		}
	}

	var remaining []Trial
	for _, t := range trials {
		if incomplete[t.Point] && (changesMachine[t.Point] || !finished(t.ID())) {
			remaining = append(remaining, t)
		}
	}
	return remaining
}
