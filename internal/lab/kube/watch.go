package kube

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"
)

// How long to wait before asking the cluster again.
const pause = time.Second

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

func (r *run) path(resource string) string {
	return "/api/v1/namespaces/" + r.Namespace + "/" + resource
}

// watchPods reports every change to the job's pods. Polling would miss why a pod
// was evicted, which is said only just before it is gone.
func (r *run) watchPods(ctx context.Context) {
	ours := r.path("pods") + "?labelSelector=" + url.QueryEscape(jobLabel+"="+r.Name)
	for version := ""; ; {
		var err error
		if version == "" {
			version, err = r.listPods(ctx, ours)
		}
		if err == nil {
			version, err = r.watchFrom(ctx, ours, version)
		}
		r.update(func() { r.trouble(ctx, err) })
		if !sleep(ctx, pause) {
			return
		}
	}
}

func (r *run) listPods(ctx context.Context, path string) (version string, err error) {
	var list struct {
		Metadata metadata
		Items    []pod
	}
	err = r.api.get(ctx, path, &list)
	if err == nil {
		r.update(func() { r.seeAll(ctx, list.Items) })
	}
	return list.Metadata.ResourceVersion, err
}

// watchFrom watches until the server has had enough. It returns the version to go
// on from, or "" if the pods must be listed afresh.
func (r *run) watchFrom(ctx context.Context, path, version string) (string, error) {
	// The timeouts end a watch whose connection has died without a word.
	watching, cancel := context.WithTimeout(ctx, 6*time.Minute)
	defer cancel()
	body, err := r.api.stream(watching, path+"&watch=true&timeoutSeconds=300&resourceVersion="+url.QueryEscape(version))
	if err != nil {
		return "", err
	}
	defer body.Close()
	for events := json.NewDecoder(body); ; {
		var event struct {
			Type   string
			Object json.RawMessage
		}
		var p pod
		if err := events.Decode(&event); errors.Is(err, io.EOF) {
			return version, nil
		} else if err != nil || event.Type == "ERROR" {
			return "", err
		} else if err := json.Unmarshal(event.Object, &p); err != nil {
			return "", err
		}
		version, p.gone = p.Metadata.ResourceVersion, event.Type == "DELETED"
		r.update(func() { r.see(ctx, p) })
	}
}

// watchJob reports what no pod can: that the job has failed as a whole, and the
// warnings about pods that do not start or do not even exist.
func (r *run) watchJob(ctx context.Context) {
	for sleep(ctx, pause) {
		var job struct {
			Status struct{ Conditions conditions }
		}
		err := r.api.get(ctx, "/apis/batch/v1/namespaces/"+r.Namespace+"/jobs/"+r.Name, &job)
		waiting := false
		r.update(func() {
			if refused(err, http.StatusNotFound) {
				r.cutShort("the Job was deleted")
				return
			}
			r.trouble(ctx, err)
			for _, c := range job.Status.Conditions {
				// FailedIndexes only repeats, when all have ended, that some pod failed.
				if (c.Type == "Failed" || c.Type == "FailureTarget") && c.Status == "True" && c.Reason != "FailedIndexes" {
					r.cutShort(c.String())
				}
			}
			waiting = r.count().waiting > 0
		})
		if waiting {
			r.readEvents(ctx)
		}
	}
}

func (r *run) readEvents(ctx context.Context) {
	var events struct {
		Items []struct {
			InvolvedObject struct{ UID string }
			cause
		}
	}
	err := r.api.get(ctx, r.path("events")+"?fieldSelector=type%3DWarning", &events)
	r.update(func() {
		// They only explain, so the run goes on without them.
		if refused(err, http.StatusForbidden) {
			r.notice("events", "cannot tell why a pod does not start: %v", err)
		}
		for _, e := range events.Items {
			if uid := e.InvolvedObject.UID; uid == r.uid {
				r.jobWarning = e.String()
				r.notice(e.Reason, "Job %s: %v", r.Name, e.cause)
			} else if a := r.attempts[uid]; a != nil && !a.started() && e.Reason != "FailedScheduling" { // which its status tells, while it is true
				a.warning = e.String()
				r.noticeObstacle(a)
			}
		}
	})
}
