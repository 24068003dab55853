package kube

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// logs answers for the pods' logs, by their names.
type logs map[string]string

func (l logs) RoundTrip(req *http.Request) (*http.Response, error) {
	podName := path.Base(path.Dir(req.URL.Path)) // the path ends in POD/log
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(l[podName]))}, nil
}

func podOf(t *testing.T, name, status string) (p pod) {
	text := fmt.Sprintf(`{"metadata":{"name":%q,"uid":%[1]q,"annotations":{"batch.kubernetes.io/job-completion-index":"0"}},"status":{%s}}`, name, status)
	if err := json.Unmarshal([]byte(text), &p); err != nil {
		t.Fatal(err)
	}
	return p
}

func state(text string) string {
	return `"containerStatuses":[{"name":"mesh","state":{"running":{}}},{"name":"busyhour","state":{` + text + `}}]`
}

func TestWhatBecameOfAWorker(t *testing.T) {
	const (
		whole       = `{"format":1,"bench":"b","status":"ok","time":"2026-01-31T12:00:00Z","metrics":{"ops":5,"seconds":1},"parts":[{"shard":"1/1"}]}`
		interrupted = `{"format":1,"bench":"b","status":"failed","reason":"interrupted","metrics":{"ops":2},"parts":[{"shard":"1/1"}]}`
		preempted   = `,"conditions":[{"type":"DisruptionTarget","status":"True","reason":"PreemptionByScheduler","message":"made room"}]`
	)
	exited := func(code int, reason string) string {
		return state(fmt.Sprintf(`"terminated":{"exitCode":%d,"reason":%q}`, code, reason))
	}
	for name, c := range map[string]struct {
		statuses []string // of pods p0, p1...
		log      string
		ops      float64
		reason   string
	}{
		"beside a sidecar": {[]string{`"phase":"Running",` + exited(0, "Completed")}, whole, 5, ""},
		"run twice":        {[]string{exited(0, "Completed"), exited(0, "Completed")}, whole, 5, ""},
		"preempted late":   {[]string{exited(0, "Completed") + preempted}, whole, 5, ""},
		"preempted": {
			[]string{exited(1, "Error") + preempted}, interrupted, 2,
			"partial, as 1 of 1 parts did not finish: part 1/1 (pod p0): PreemptionByScheduler: made room",
		},
		"failed":        {[]string{exited(1, "Error")}, interrupted, 2, "1 of 1 parts failed: part 1/1 (pod p0): interrupted"},
		"out of memory": {[]string{exited(137, "OOMKilled")}, "", 0, "OOMKilled: it needs more than its --worker-memory"},
		"evicted": {
			[]string{`"phase":"Failed","reason":"Evicted","message":"The node was low.",` + exited(137, "Error")},
			"", 0, "Evicted: The node was low",
		},
		"refused a flag": {
			[]string{exited(2, "Error")}, "unknown flag\nRun 'busyhour --help' for usage.\n", 0, "Error, exit status 2: unknown flag",
		},
		"cut short":    {[]string{exited(0, "Completed")}, whole[:40], 0, logDamaged},
		"rotated away": {[]string{exited(0, "Completed")}, whole[40:], 0, "perhaps through rotation"},
		"no image": {
			[]string{state(`"waiting":{"reason":"ImagePullBackOff","message":"no such image"}`)}, "",
			0, "ImagePullBackOff: no such image (it never started)",
		},
		"no room": {
			[]string{`"conditions":[{"type":"PodScheduled","status":"False","reason":"Unschedulable","message":"0/3"}]`},
			"", 0, "Unschedulable: 0/3 (it never started)",
		},
		"not admitted": {[]string{`"phase":"Failed","reason":"OutOfcpu"`}, "", 0, "OutOfcpu (it never started)"},
		"no pod":       {nil, "", 0, "part 1/1: Kubernetes gave no reason (it never had a pod)"},
	} {
		t.Run(name, func(t *testing.T) {
			records := make([]*measure.Record, 1)
			observer := Observer{Record: func(_ measure.Part, rec measure.Record) error {
				if records[0] != nil {
					t.Error("a second record is counted")
				}
				records[0] = &rec
				return nil
			}}
			client := &http.Client{Transport: logs{"p0": c.log, "p1": c.log}}
			r := newRun(Job{Namespace: "n", Workers: 1, StartTimeout: time.Hour}, "", &api{Client: client}, observer, func(string) {})
			for i, status := range c.statuses {
				r.update(func() { r.onPod(t.Context(), podOf(t, fmt.Sprint("p", i), status)) })
			}
			r.tasks.Wait()

			// In the cases whose names begin with "no", the pod may still start.
			wantDone := !strings.HasPrefix(name, "no ")
			if done := r.poll(time.Now()); done != wantDone {
				t.Errorf("done is %t at once, want %t", done, wantDone)
			}
			if !r.poll(time.Now().Add(2 * time.Hour)) {
				t.Error("the run goes on after the start timeout")
			}

			sum := sumLoad("b", records, r.outcomes())
			isStatusRight := (sum.Status == measure.OK) == (c.reason == "")
			if sum.Metrics[measure.Ops] != c.ops || !strings.Contains(sum.Reason, c.reason) || !isStatusRight {
				t.Errorf("got %v ops, %s: %s; want %v, %s", sum.Metrics[measure.Ops], sum.Status, sum.Reason, c.ops, c.reason)
			}
		})
	}
}

func TestAShardMayWaitForAnotherToEnd(t *testing.T) {
	start := time.Now()
	for _, mayRunSerially := range []bool{true, false} {
		r := newRun(Job{Workers: 2, Start: start, StartTimeout: time.Minute, mayRunSerially: mayRunSerially},
			"", nil, Observer{}, nil)
		first := &attempt{hasRun: true, isFollowed: true}
		r.workers[0].attempts = []*attempt{first}
		r.poll(start.Add(time.Hour))
		first.isFollowed = false
		if r.poll(start.Add(time.Hour+time.Second)) == mayRunSerially || !r.poll(start.Add(2*time.Hour)) {
			t.Errorf("when the first worker ends, the second should be waited for: %v, and never for ever", mayRunSerially)
		}
	}
}
