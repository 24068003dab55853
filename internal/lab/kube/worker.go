package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// This file tracks the pods of each worker. Its methods of run need the run's lock,
// until the run's goroutines have ended.

// A worker is one index of the Job. It should have one pod, but Kubernetes may give it
// more after a node fails.
type worker struct {
	attempts []*attempt

	// counted is the first attempt that gave a record. The records of the others are
	// dropped, so that no work is counted twice.
	counted *attempt
}

// An attempt is one pod of a worker.
type attempt struct {
	pod     // as it was last seen
	shard   measure.Shard
	warning string // the last warning event about the pod

	hasRun    bool            // its command has started
	lifetime  context.Context // is cancelled when the pod has ended
	setEnded  context.CancelFunc
	endedAt   time.Time
	endReason string // the pod's disruption when its command ended, or ""

	isFollowed bool // followLog is running, and has yet to set the next two fields
	log        podLog
	logErr     error
}

func (a *attempt) hasEnded() bool { return a.lifetime.Err() != nil }

// mayStillStart reports whether the pod has not started, and is worth waiting for.
func (a *attempt) mayStillStart() bool { return !a.hasRun && !a.hasEnded() && !a.canNeverStart() }

func (a *attempt) part() measure.Part {
	return measure.Part{Shard: a.shard, Pod: a.Metadata.Name, Node: a.Spec.NodeName}
}

// workerCounts are the numbers of workers in each state. A worker counts as running until
// its log has been read to the end.
type workerCounts struct{ waiting, running, ended int }

func (r *run) countWorkers() workerCounts {
	var counts workerCounts
	for _, w := range r.workers {
		attempts := w.attempts
		if w.counted != nil {
			attempts = []*attempt{w.counted}
		}
		switch {
		case slices.ContainsFunc(attempts, func(a *attempt) bool { return a.isFollowed }):
			counts.running++
		case len(attempts) == 0 || slices.ContainsFunc(attempts, (*attempt).mayStillStart):
			counts.waiting++
		default:
			counts.ended++
		}
	}
	return counts
}

// onPodList handles a full list of the job's pods. A known pod that is not in it has been deleted.
func (r *run) onPodList(ctx context.Context, pods []pod) {
	listed := map[string]bool{}
	for _, p := range pods {
		listed[p.Metadata.UID] = true
		r.onPod(ctx, p)
	}
	for uid, a := range r.attempts {
		a.isDeleted = !listed[uid]
	}
}

// onPod handles a new state of a pod. It begins to follow the log once the pod has started.
func (r *run) onPod(ctx context.Context, p pod) {
	index, ok := p.index()
	if !ok || index < 0 || index >= r.Workers {
		return
	}
	a := r.attempts[p.Metadata.UID]
	if a == nil {
		a = &attempt{shard: measure.Shard{I: index + 1, N: r.Workers}}
		a.lifetime, a.setEnded = context.WithCancel(ctx)
		r.attempts[p.Metadata.UID] = a
		r.workers[index].attempts = append(r.workers[index].attempts, a)
	}
	a.pod = p
	r.checkEnd(a, time.Now())

	switch {
	case a.hasRun:
	case p.started():
		a.hasRun = true
		a.isFollowed = true
		r.tasks.Go(func() { r.followLog(ctx, a, p.Metadata.Name) })
	default:
		r.notifyPending(a)
	}
}

// checkEnd notes when a pod ends, and why.
func (r *run) checkEnd(a *attempt, now time.Time) {
	reason := a.disruption()
	if a.hasEnded() {
		// The reason for an eviction may come just after the container has failed.
		// But a deletion after the end is only cleanup.
		if a.endReason == "" && a.exit() != "" && reason != podDeleted {
			r.setEndReason(a, reason)
		}
		return
	}
	if !a.ended(now) {
		return
	}

	a.setEnded()
	a.endedAt = now
	if reason == podDeleted {
		r.podDeletedAt = now
	}
	r.setEndReason(a, reason)
}

func (r *run) setEndReason(a *attempt, reason string) {
	a.endReason = reason
	if reason != "" && reason != podDeleted {
		r.notifyOnce(topicOf(reason), "%v: %s", a.part(), reason)
	}
}

// notifyPending tells the user why a pod has not started, if Kubernetes has said why.
func (r *run) notifyPending(a *attempt) {
	reason := cmp.Or(a.pendingReason(), a.warning)
	if reason != "" && r.stopReason == "" {
		r.notifyOnce(topicOf(reason), "%v has not started: %s", a.part(), reason)
	}
}

// topicOf returns Kubernetes' one-word reason from the text of a [cause].
func topicOf(text string) string {
	reason, _, _ := strings.Cut(text, ":")
	return reason
}

// onRecord passes a record to the observer, unless another pod of the same worker is being counted.
func (r *run) onRecord(a *attempt, rec measure.Record) {
	w := &r.workers[a.shard.I-1]
	w.counted = cmp.Or(w.counted, a)
	switch {
	case w.counted != a:
		r.notifyOnce("second pod", "%v ran beside pod %s, and only that one's results are counted", a.part(), w.counted.Metadata.Name)
	case r.err == nil:
		err := r.observer.Record(a.part(), rec)
		r.fail(err)
	}
}

// An Outcome says how one worker ended.
type Outcome struct {
	Part measure.Part // its shard, pod and node

	// Disruption is what went wrong outside the worker's command, or "". Kubernetes or the
	// user may have ended the pod, it may never have started, or its log may be incomplete.
	Disruption string

	Exit   string // how its command failed, or ""
	Output string // the end of what it printed, apart from records
}

const logDamaged = "its log has a record that is cut short or damaged"

// outcomes returns the outcome of each worker, once the run has ended.
func (r *run) outcomes() []Outcome {
	all := make([]Outcome, r.Workers)
	for i, w := range r.workers {
		if len(w.attempts) == 0 {
			all[i].Part.Shard = measure.Shard{I: i + 1, N: r.Workers}
			all[i].Disruption = cmp.Or(r.jobWarning, r.stopReason, "Kubernetes gave no reason") + " (it never had a pod)"
			continue
		}
		a := cmp.Or(w.counted, w.attempts[len(w.attempts)-1])
		all[i] = Outcome{Part: a.part(), Disruption: r.disruptionOf(a), Exit: a.exit(), Output: a.log.text.String()}
	}
	return all
}

// disruptionOf returns the most specific [Outcome.Disruption] that is known for an attempt.
func (r *run) disruptionOf(a *attempt) string {
	// If the whole job was stopped, that explains a pod that was still there, or was deleted with it.
	reason := a.endReason
	wasDeletedWithJob := reason == podDeleted && r.stoppedAt.Sub(a.endedAt) <= jobStatusDelay
	if a.endedAt.IsZero() || wasDeletedWithJob {
		reason = cmp.Or(r.stopReason, reason)
	}

	switch {
	case !a.hasRun:
		return cmp.Or(a.pendingReason(), a.warning, reason, a.exit(), a.Status.Phase, "Pending") + " (it never started)"
	case reason != "":
		return reason
	case a.log.damaged > 0:
		return logDamaged
	case a.logErr != nil && len(a.log.delivered) == 0:
		return fmt.Sprintf("its log could not be read: %v", a.logErr)
	}
	return ""
}

// lossReason explains why some of a worker's results are missing.
func (o Outcome) lossReason() string {
	if o.Disruption != "" {
		return o.Disruption
	}
	if o.Exit == "" {
		return "it succeeded, but its log lacks the results, perhaps through rotation"
	}

	// A command prints its error last, apart from the line that points to --help.
	isHelpHint := func(line string) bool { return strings.HasPrefix(line, "Run '") }
	lines := slices.DeleteFunc(strings.Split(o.Output, "\n"), isHelpHint)
	if len(lines) > 0 && lines[len(lines)-1] != "" {
		return fmt.Sprintf("%s: %.300s", o.Exit, lines[len(lines)-1])
	}
	return o.Exit
}
