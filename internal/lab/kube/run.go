package kube

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// An Observer is told of a job as it runs, one thing at a time.
type Observer struct {
	// Record is given each record once, with the worker that it came from. An error ends the job.
	Record      func(measure.Part, measure.Record) error
	Progress    func(waiting, running, ended int)
	StopWaiting <-chan struct{} // closed when the user will not wait for the workers to stop
}

// An Outcome is what became of one worker.
type Outcome struct {
	Part measure.Part // its shard, pod and node

	// Cut says why Kubernetes or the user ended it or it never started, or why
	// its log is not whole. Exit says how its command failed. Either may be "".
	Cut, Exit string
	Output    string // the end of what it printed besides records
}

// A run is a job under way.
type run struct {
	Job
	uid     string
	api     *api
	obs     Observer
	tell    func(string)
	changed chan struct{}
	tasks   sync.WaitGroup

	mu         sync.Mutex
	workers    []worker
	attempts   map[string]*attempt // by their pods' UIDs
	told       map[string]int
	jobWarning string
	cut        string    // why the whole was ended early
	cutAt      time.Time // and when
	lastBusy   time.Time // from when a pod that does not start is waited for
	deletedAt  time.Time // when a pod last was, by we know not whom
	err        error
}

// A worker is one index of the Job. Kubernetes means to give it one pod, but
// after a node's failure it may give it more.
type worker struct {
	attempts []*attempt
	counted  *attempt // the first to give a record, and the only one whose records are taken
}

// An attempt is one pod of a worker.
type attempt struct {
	pod
	shard     measure.Shard
	warning   string // the last event about it
	cut       string // the disruption that it had when its command ended
	endedAt   time.Time
	ran       bool
	following bool
	over      context.Context // ends when the pod has
	setOver   func()
	log       log
	logErr    error
}

func (a *attempt) part() measure.Part {
	return measure.Part{Shard: a.shard, Pod: a.Metadata.Name, Node: a.Spec.NodeName}
}

func newRun(job Job, uid string, api *api, obs Observer, tell func(string)) *run {
	r := &run{
		Job: job, uid: uid, api: api, obs: obs, tell: tell, changed: make(chan struct{}, 1),
		workers: make([]worker, job.Workers), attempts: map[string]*attempt{}, told: map[string]int{}, lastBusy: time.Now(),
	}
	if job.Start.After(r.lastBusy) {
		r.lastBusy = job.Start
	}
	return r
}

// update is the only way to the state that mu guards.
func (r *run) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

// wait returns when nothing more will come of the job. It calls stop if ctx ends first.
func (r *run) wait(ctx context.Context, stop func()) ([]Outcome, error) {
	watching, quit := context.WithCancel(context.WithoutCancel(ctx))
	r.tasks.Go(func() { r.watchPods(watching) })
	r.tasks.Go(func() { r.watchJob(watching) })

	giveUp := time.After(r.Deadline + 2*grace)
	tick := time.NewTicker(pause / 4)
	defer tick.Stop()
	for interrupt, done := ctx.Done(), false; !done; {
		select {
		case <-r.changed:
		case <-tick.C:
		case <-interrupt:
			interrupt = nil
			r.update(func() { r.cutShort("interrupted") })
			stop()
		case <-r.obs.StopWaiting:
			r.update(func() { r.cutShort("interrupted") })
			done = true
		case <-giveUp:
			r.update(func() { r.cutShort("the deadline passed, and Kubernetes gave no word of it") })
			done = true
		case <-r.api.proxy.ended:
			r.update(func() { r.fail(r.api.proxy.err) })
		}
		r.mu.Lock()
		done = r.settled(time.Now()) || done
		r.mu.Unlock()
	}
	quit()
	r.tasks.Wait()
	return r.outcomes(), r.err
}

type census struct{ waiting, running, ended int }

func (r *run) count() (c census) {
	for _, w := range r.workers {
		running, waiting := false, len(w.attempts) == 0
		for _, a := range w.attempts {
			if w.counted == nil || w.counted == a {
				running = running || a.following
				waiting = waiting || !a.ran && a.over.Err() == nil && !a.hopeless()
			}
		}
		switch {
		case running:
			c.running++
		case waiting:
			c.waiting++
		default:
			c.ended++
		}
	}
	return c
}

// How long after deleting its pods a Job may take to say why.
const explaining = 3 * pause

// settled reports whether there is no more to wait for. A pod that has not
// started is waited for while any other runs, since it may yet join in.
func (r *run) settled(now time.Time) bool {
	for _, a := range r.attempts {
		r.noteEnd(a, now)
	}
	c := r.count()
	if r.obs.Progress != nil {
		r.obs.Progress(c.waiting, c.running, c.ended)
	}
	if c.running > 0 && r.inTurn {
		r.lastBusy = now // a shard may be waiting for the room that another leaves
	}
	switch {
	case r.err != nil:
		return true
	case r.cut != "":
		return c.running == 0 || now.Sub(r.cutAt) > grace+5*time.Second
	case now.Sub(r.deletedAt) < explaining:
		return false
	}
	return c.running == 0 && (c.waiting == 0 || now.Sub(r.lastBusy) > r.StartTimeout)
}

func (r *run) seeAll(ctx context.Context, pods []pod) {
	listed := map[string]bool{}
	for _, p := range pods {
		listed[p.Metadata.UID] = true
		r.see(ctx, p)
	}
	for uid, a := range r.attempts {
		a.gone = !listed[uid]
	}
}

func (r *run) see(ctx context.Context, p pod) {
	i, ok := p.index()
	if !ok || i < 0 || i >= r.Workers {
		return
	}
	a := r.attempts[p.Metadata.UID]
	if a == nil {
		a = &attempt{shard: measure.Shard{I: i + 1, N: r.Workers}}
		a.over, a.setOver = context.WithCancel(ctx)
		r.attempts[p.Metadata.UID], r.workers[i].attempts = a, append(r.workers[i].attempts, a)
	}
	a.pod = p
	r.noteEnd(a, time.Now())
	if !a.ran && p.started() {
		a.ran, a.following = true, true
		r.tasks.Go(func() { r.follow(ctx, a, p.Metadata.Name) })
	} else if !a.ran {
		r.noticeObstacle(a)
	}
}

func (r *run) noteEnd(a *attempt, now time.Time) {
	// The reason for an eviction may come just after the container has ended,
	// but a deletion that does is only clearing up.
	why := a.disruption()
	if a.over.Err() == nil && a.ended(now) {
		a.setOver()
		a.endedAt = now
		if why == podDeleted {
			r.deletedAt = now
		}
	} else if a.over.Err() == nil || why == podDeleted || a.exit() == "" || a.cut != "" {
		return
	}
	a.cut = why
	if why != "" && why != podDeleted {
		r.notice(strings.SplitN(why, ":", 2)[0], "%v: %s", a.part(), why)
	}
}

func (r *run) receive(a *attempt, rec measure.Record) {
	w := &r.workers[a.shard.I-1]
	w.counted = cmp.Or(w.counted, a)
	if w.counted != a {
		r.notice("twin", "%v ran beside pod %s, and only that one's results are counted", a.part(), w.counted.Metadata.Name)
	} else if r.err == nil {
		r.fail(r.obs.Record(a.part(), rec))
	}
}

func (r *run) cutShort(why string) {
	if r.cut == "" {
		r.cut, r.cutAt = why, time.Now()
	}
}

func (r *run) fail(err error) {
	if err != nil && r.err == nil {
		r.err = err
		r.cutShort("busyhour had to stop")
	}
}

// trouble ends the run for a fault that will last. Any other is outlived, since
// the workers go on without us and their logs keep.
func (r *run) trouble(ctx context.Context, err error) {
	if refused(err, http.StatusForbidden) {
		r.fail(err)
	} else if err != nil && ctx.Err() == nil {
		r.notice("contact", "lost touch with the cluster, and will keep trying: %v", err)
	}
}

func (r *run) noticeObstacle(a *attempt) {
	if why := cmp.Or(a.obstacle(), a.warning); why != "" && r.cut == "" {
		// A thousand pods that lack one image need say so only once.
		r.notice(strings.SplitN(why, ":", 2)[0], "%v has not started: %s", a.part(), why)
	}
}

// notice tells the user of the first thing of each kind.
func (r *run) notice(kind, format string, args ...any) {
	r.told[kind]++
	if r.told[kind] == 1 {
		r.tell(fmt.Sprintf(format, args...))
	}
}

func (r *run) outcomes() []Outcome {
	all := make([]Outcome, r.Workers)
	for i, w := range r.workers {
		if len(w.attempts) == 0 {
			all[i].Part.Shard = measure.Shard{I: i + 1, N: r.Workers}
			all[i].Cut = cmp.Or(r.jobWarning, r.cut, "Kubernetes gave no reason") + " (it never had a pod)"
			continue
		}
		a := cmp.Or(w.counted, w.attempts[len(w.attempts)-1])
		all[i] = Outcome{Part: a.part(), Cut: r.whyCut(a), Exit: a.exit(), Output: a.log.text.String()}
	}
	return all
}

func (r *run) whyCut(a *attempt) string {
	cut := a.cut
	if a.endedAt.IsZero() || cut == podDeleted && r.cutAt.Sub(a.endedAt) <= explaining {
		cut = cmp.Or(r.cut, cut) // which is why it was deleted
	}
	switch {
	case !a.ran:
		return cmp.Or(a.obstacle(), a.warning, cut, a.exit(), cmp.Or(a.Status.Phase, "Pending")) + " (it never started)"
	case cut != "":
		return cut
	case a.log.damaged > 0:
		return logDamaged
	case a.logErr != nil && len(a.log.given) == 0:
		return fmt.Sprintf("its log could not be read: %v", a.logErr)
	}
	return ""
}

const logDamaged = "its log has a record that is cut short or damaged"
