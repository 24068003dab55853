package kube

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// An Observer receives the events of a running job. Its functions are never called concurrently.
type Observer struct {
	// Record gets each record once, with the worker that gave it. An error ends the job.
	Record func(measure.Part, measure.Record) error

	// Progress, if not nil, gets the number of workers in each state.
	Progress func(waiting, running, ended int)

	// StopWaiting is closed when the user will not wait for the workers to stop, as after a second Ctrl-C.
	StopWaiting <-chan struct{}
}

// A run is a job that has been created and has not yet ended.
//
// One goroutine watches the pods, one polls the Job, and one for each pod follows its log.
// They change the state only through [run.update], which wakes the loop in [run.wait].
type run struct {
	Job
	uid      string // the Job's UID
	api      *api
	observer Observer
	notify   func(string)
	changed  chan struct{}
	tasks    sync.WaitGroup

	mu         sync.Mutex
	workers    []worker
	attempts   map[string]*attempt // by the pod's UID
	notified   map[string]bool     // the topics that the user has had a notice about
	jobWarning string              // the last warning event about the Job
	err        error               // the error that ended the run

	stopReason string // why the whole job was ended early, or ""
	stoppedAt  time.Time

	startTimeoutFrom time.Time // when the wait for pods that have not started began
	podDeletedAt     time.Time // when a pod was last deleted for no stated reason
}

func newRun(job Job, uid string, api *api, observer Observer, notify func(string)) *run {
	r := &run{
		Job:              job,
		uid:              uid,
		api:              api,
		observer:         observer,
		notify:           notify,
		changed:          make(chan struct{}, 1),
		workers:          make([]worker, job.Workers),
		attempts:         map[string]*attempt{},
		notified:         map[string]bool{},
		startTimeoutFrom: time.Now(),
	}
	if job.Start.After(r.startTimeoutFrom) {
		r.startTimeoutFrom = job.Start
	}
	return r
}

// update makes a change under the lock, and wakes [run.wait].
func (r *run) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

// wait returns when no more records can come. If ctx ends first, it calls stopWorkers, and
// goes on waiting for the records that the workers print as they stop.
func (r *run) wait(ctx context.Context, stopWorkers func()) ([]Outcome, error) {
	watching, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	r.tasks.Go(func() { r.watchPods(watching) })
	r.tasks.Go(func() { r.watchJob(watching) })

	// Kubernetes enforces the deadline. This timer is for a cluster that we can no longer reach.
	overdue := time.After(r.Deadline + 2*gracePeriod)
	tick := time.NewTicker(pollInterval / 4)
	defer tick.Stop()

	interrupted := ctx.Done()
	for done := false; !done; {
		select {
		case <-r.changed:
		case <-tick.C:
		case <-interrupted:
			interrupted = nil // handle it only once
			r.update(func() { r.noteStop("interrupted") })
			stopWorkers()
		case <-r.observer.StopWaiting:
			r.update(func() { r.noteStop("interrupted") })
			done = true
		case <-overdue:
			r.update(func() { r.noteStop("the deadline passed, and Kubernetes gave no word of it") })
			done = true
		case <-r.api.proxy.ended:
			r.update(func() { r.fail(r.api.proxy.err) })
		}
		if r.poll(time.Now()) {
			done = true
		}
	}

	stopWatching()
	r.tasks.Wait()
	return r.outcomes(), r.err
}

// poll updates the state that depends on the time, and reports progress. It returns true
// when there is nothing more to wait for.
func (r *run) poll(now time.Time) (done bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, a := range r.attempts {
		r.checkEnd(a, now)
	}

	counts := r.countWorkers()
	if r.observer.Progress != nil {
		r.observer.Progress(counts.waiting, counts.running, counts.ended)
	}
	if counts.running > 0 && r.mayRunSerially {
		// A pending pod may be waiting for the resources of one that is running.
		r.startTimeoutFrom = now
	}
	return r.isDone(counts, now)
}

const (
	// jobStatusDelay is how long a Job may take to say why it has deleted its pods.
	jobStatusDelay = 3 * pollInterval

	// stopTimeout is how long stopped workers have to print their last records.
	stopTimeout = gracePeriod + 5*time.Second
)

// isDone reports whether there is nothing more to wait for. A pod that has not started is
// waited for as long as any other runs, because it may still join in.
func (r *run) isDone(counts workerCounts, now time.Time) bool {
	switch {
	case r.err != nil:
		return true
	case r.stopReason != "":
		return counts.running == 0 || now.Sub(r.stoppedAt) > stopTimeout
	case now.Sub(r.podDeletedAt) < jobStatusDelay, counts.running > 0:
		return false
	}
	return counts.waiting == 0 || now.Sub(r.startTimeoutFrom) > r.StartTimeout
}

// noteStop records that the whole job is ending early. The first reason is kept.
func (r *run) noteStop(reason string) {
	if r.stopReason == "" {
		r.stopReason = reason
		r.stoppedAt = time.Now()
	}
}

// fail ends the run with err, unless err is nil or the run has failed already.
func (r *run) fail(err error) {
	if err != nil && r.err == nil {
		r.err = err
		r.noteStop("busyhour had to stop")
	}
}

// onAPIError handles the result of a request, which may be nil. A missing permission ends
// the run. Any other error may pass: the workers go on without us, and their logs are kept.
func (r *run) onAPIError(ctx context.Context, err error) {
	switch {
	case hasStatus(err, http.StatusForbidden):
		r.fail(err)
	case err != nil && ctx.Err() == nil:
		r.notifyOnce("contact", "lost touch with the cluster, and will keep trying: %v", err)
	}
}

// notifyOnce shows the user the first notice on each topic. A thousand pods that lack
// the same image need only one.
func (r *run) notifyOnce(topic, format string, args ...any) {
	if !r.notified[topic] {
		r.notified[topic] = true
		r.notify(fmt.Sprintf(format, args...))
	}
}
