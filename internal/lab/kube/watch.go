package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// pollInterval is how long to wait before asking the cluster again.
const pollInterval = time.Second

// sleep waits for d. It returns false if ctx ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// path returns the API path of a core resource, such as "pods", in the job's namespace.
func (r *run) path(resource string) string {
	return "/api/v1/namespaces/" + r.Namespace + "/" + resource
}

// watchPods reports every change to the job's pods, until ctx ends. It lists them, and then
// watches from the version of that list. Polling would miss the reason for an eviction,
// which a pod shows only just before it is deleted.
func (r *run) watchPods(ctx context.Context) {
	path := r.path("pods") + "?labelSelector=" + url.QueryEscape(jobLabel+"="+r.Name)
	var version string
	for {
		var err error
		if version == "" {
			version, err = r.listPods(ctx, path)
		}
		if err == nil {
			version, err = r.watchFrom(ctx, path, version)
		}
		r.update(func() { r.onAPIError(ctx, err) })
		if !sleep(ctx, pollInterval) {
			return
		}
	}
}

// listPods reports the present state of all the job's pods, and returns its resource version.
func (r *run) listPods(ctx context.Context, path string) (version string, err error) {
	var list struct {
		Metadata metadata
		Items    []pod
	}
	err = r.api.get(ctx, path, &list)
	if err == nil {
		r.update(func() { r.onPodList(ctx, list.Items) })
	}
	return list.Metadata.ResourceVersion, err
}

// watchFrom reports the changes after a resource version, until the server ends the watch.
// It returns the version to continue from, or "" if the pods must be listed again.
func (r *run) watchFrom(ctx context.Context, path, version string) (string, error) {
	// We ask the server to end the watch after a while. If it has not done so a minute
	// later, the connection is dead.
	const watchSeconds = 300
	watching, cancel := context.WithTimeout(ctx, watchSeconds*time.Second+time.Minute)
	defer cancel()
	path += fmt.Sprintf("&watch=true&timeoutSeconds=%d&resourceVersion=%s", watchSeconds, url.QueryEscape(version))
	body, err := r.api.stream(watching, path)
	if err != nil {
		return "", err
	}
	defer body.Close()

	events := json.NewDecoder(body)
	for {
		var event struct {
			Type   string
			Object json.RawMessage
		}
		err := events.Decode(&event)
		switch {
		case errors.Is(err, io.EOF):
			return version, nil
		case err != nil:
			return "", err
		case event.Type == "ERROR": // such as for a version that is too old
			return "", nil
		}

		var p pod
		if err := json.Unmarshal(event.Object, &p); err != nil {
			return "", err
		}
		p.isDeleted = event.Type == "DELETED"
		version = p.Metadata.ResourceVersion
		r.update(func() { r.onPod(ctx, p) })
	}
}

// watchJob polls for what the pods do not show: a failure of the whole Job, and warnings
// about pods that do not start or could not be created.
func (r *run) watchJob(ctx context.Context) {
	for sleep(ctx, pollInterval) {
		var job struct {
			Status struct{ Conditions conditions }
		}
		err := r.api.get(ctx, "/apis/batch/v1/namespaces/"+r.Namespace+"/jobs/"+r.Name, &job)

		var isAnyWaiting bool
		r.update(func() {
			if hasStatus(err, http.StatusNotFound) {
				r.noteStop("the Job was deleted")
				return
			}
			r.onAPIError(ctx, err)
			for _, c := range job.Status.Conditions {
				if c.failsJob() {
					r.noteStop(c.String())
				}
			}
			isAnyWaiting = r.countWorkers().waiting > 0
		})
		if isAnyWaiting {
			r.readEvents(ctx)
		}
	}
}

// failsJob reports whether a Job's condition ends all its workers. FailedIndexes does not:
// it comes after they have ended, and only repeats that some pod failed.
func (c condition) failsJob() bool {
	return (c.Type == "Failed" || c.Type == "FailureTarget") && c.Status == "True" && c.Reason != "FailedIndexes"
}

// An event is a Kubernetes Event about an object.
type event struct {
	InvolvedObject struct{ UID string }
	cause
}

// readEvents reports the namespace's warning events. They only explain delays, so the run
// goes on if they cannot be read.
func (r *run) readEvents(ctx context.Context) {
	var events struct{ Items []event }
	err := r.api.get(ctx, r.path("events")+"?fieldSelector=type%3DWarning", &events)
	r.update(func() {
		if hasStatus(err, http.StatusForbidden) {
			r.notifyOnce("events", "cannot tell why a pod does not start: %v", err)
		}
		for _, e := range events.Items {
			r.onWarningEvent(e)
		}
	})
}

func (r *run) onWarningEvent(e event) {
	a := r.attempts[e.InvolvedObject.UID]
	switch {
	case e.InvolvedObject.UID == r.uid:
		r.jobWarning = e.String()
		r.notifyOnce(e.Reason, "Job %s: %v", r.Name, e.cause)
	case e.Reason == "FailedScheduling":
		// The event outlives the problem. The pod's status shows it only while it is true.
	case a != nil && !a.started():
		a.warning = e.String()
		r.notifyPending(a)
	}
}
