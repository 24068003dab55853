package httpload

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// A Load is what to send, to whom, and how fast. It may be copied, changed and
// run any number of times.
type Load struct {
	load.Settings // with no Duration and no Requests, it runs until the context ends

	URL      string    // with a scenario, what its paths are appended to
	Request            // with a scenario, only the headers count
	Scenario *Scenario // or nil, to repeat the one request

	Clients     int
	FirstClient int           // the first client's number; the parts of a divided load have distinct numbers
	Requests    int           // for each client and repeated step; 0 to use Duration instead
	Timeout     time.Duration // for one request

	Resolve []string // as curl's flag has them: HOST:PORT:ADDRESS
	HTTP2   bool
	Streams int // clients that share an HTTP/2 connection
	TLS     *tls.Config
	Threads int // event loops, or 0 to choose

	Rows     io.Writer         // if set, gets one CSV row for each request
	Watchers []measure.Watcher // run beside the measured phase

	// OnFailure, if set, is given the first exchange of a run that fails, as text. That
	// holds all that was sent, secrets too, so it is for a person to read and not to be stored.
	OnFailure func(exchange string)

	// Env gives the values of ${env.NAME}. If it is nil, they are this process's.
	Env Environment

	portable   bool // use net/http even where our own engine would do; for tests
	skipPauses bool // leave out the scenario's pauses

	// A part of a divided load uses these to find its share of a CSV file's rows.
	shard      measure.Shard
	allClients int
}

// Check returns an error if the URL, the request or the requirements are wrong.
func (l Load) Check() error {
	p, err := l.plan()
	if err != nil {
		return err
	}
	return p.checkPauses()
}

// Outline describes a load that has passed [Load.Check].
func (l Load) Outline() load.Outline {
	outline := load.Outline{
		Settings:         l.Settings,
		Bench:            bench,
		Size:             l.Clients,
		SizeFlag:         "clients",
		CountFlag:        "requests",
		MaxInFlight:      l.Clients,
		Threads:          runtime.GOMAXPROCS(0),
		ExpectedDuration: l.Warmup + l.Ramp + l.Duration + load.TimeFor(float64(l.Total()), l.Rate),
	}
	if p, err := l.plan(); err == nil {
		outline.Host = p.target.reachedAt()
		outline.ExpectedDuration += p.longestPausing()
		if p.usesEpoll() {
			outline.Threads = l.loopCount()
		}
	}
	return outline
}

// Part returns a shard's share of the load, with other settings.
func (l Load) Part(shard measure.Shard, settings load.Settings) Load {
	part := l
	part.Settings = settings
	part.shard = shard
	part.allClients = l.Clients
	part.FirstClient, part.Clients = shard.Of(l.Clients)
	part.Rate = shard.Rate(settings.Rate, l.Clients)
	if settings.Duration > 0 {
		part.Requests = 0
	}
	return part
}

// RunPart runs [Load.Part].
func (l Load) RunPart(ctx context.Context, shard measure.Shard, settings load.Settings) (measure.Record, error) {
	return l.Part(shard, settings).Run(ctx)
}

// Run runs the load. If a reply was wrong or a requirement was not met, the record
// has failed. When ctx ends it tears down, and returns what it has measured.
func (l Load) Run(ctx context.Context) (measure.Record, error) {
	p, err := l.plan()
	if err != nil {
		return measure.Record{}, err
	}
	if err := p.target.resolve(ctx, l.Timeout); err != nil {
		return measure.Record{}, err
	}
	r := &run{plan: p, rows: newRows(l.Rows), meter: l.NewMeter(0), started: time.Now()}
	defer r.close()
	if err := r.makeLoops(); err != nil {
		return measure.Record{}, err
	}

	r.runPhase(ctx, settingUp, time.Now())
	// The parts of a divided load wait for each other after the set-up, so that their repeated steps begin together.
	_ = l.Begin(ctx) // if ctx has ended, what was set up must still be torn down
	if l.Warmup > 0 {
		r.runPhase(ctx, warmingUp, time.Now())
	}
	r.measure(ctx)
	r.runPhase(context.WithoutCancel(ctx), tearingDown, time.Now())

	rec := r.record(r.meter.Record())
	if err := cmp.Or(r.err, r.rows.err()); err != nil {
		rec.Fail("%v", err)
	}
	return rec, nil
}

// A run is a load under way.
type run struct {
	*plan
	loops   []*loop
	rows    *rows
	meter   *load.Meter
	started time.Time
	err     error // a failure of this machine, not of the service
}

// loopCount returns how many loops to divide the clients among.
func (l Load) loopCount() int {
	// The clients of a loop take turns from one queue, so few loops keep a rate best.
	const clientsPerLoop = 32
	usual := min(max(1, runtime.GOMAXPROCS(0)/2), (l.Clients+clientsPerLoop-1)/clientsPerLoop)
	return min(l.Clients, cmp.Or(l.Threads, usual))
}

// makeLoops divides the clients and the rate among the loops, and starts their engines.
func (r *run) makeLoops() error {
	count := r.loopCount()
	for i := range count {
		first, end := r.Clients*i/count, r.Clients*(i+1)/count
		l := newLoop(r, first, end-first)
		l.schedule = r.Schedule().Share(i, end-first, r.Clients)
		if err := l.startEngine(); err != nil {
			return err
		}
		r.loops = append(r.loops, l)
	}
	return nil
}

func (r *run) close() {
	for _, l := range r.loops {
		l.engine.close()
	}
}

// runPhase takes every loop through a phase, and waits for them.
func (r *run) runPhase(ctx context.Context, p phase, began time.Time) {
	errs := make([]error, len(r.loops))
	var loops sync.WaitGroup
	for i, l := range r.loops {
		loops.Go(func() { errs[i] = l.run(ctx, p, began) })
	}
	loops.Wait()
	r.err = cmp.Or(r.err, errors.Join(errs...))
}

// measure runs the measured phase, with the meter and the watchers running.
func (r *run) measure(ctx context.Context) {
	live := measure.Live{Began: r.meter.Start(), Ops: r.ops}
	var usage sync.RWMutex // a watcher may take a snapshot while the meter stops
	live.Snapshot = func() measure.Record {
		usage.RLock()
		defer usage.RUnlock()
		return r.record(r.meter.Record())
	}

	measuring, ended := context.WithCancel(context.WithoutCancel(ctx))
	var watching sync.WaitGroup
	for _, watch := range r.Watchers {
		watching.Go(func() { watch(measuring, live) })
	}
	r.runPhase(ctx, measured, live.Began)
	usage.Lock()
	r.meter.Stop()
	usage.Unlock()
	ended()
	watching.Wait()
}

// ops returns how many measured requests have succeeded so far.
func (r *run) ops() (n int64) {
	for _, l := range r.loops {
		l.mu.Lock()
		n += l.tally.measured.Done
		l.mu.Unlock()
	}
	return n
}
