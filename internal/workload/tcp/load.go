package tcp

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// A Load holds connections to a server, and makes round trips on some of them,
// one at a time on each.
type Load struct {
	// Duration is the length of each round. Ramp counts twice: first the connections open, and then the rate rises.
	load.Settings

	Addr     string
	Conns    int
	Active   int // how many of them make requests
	Requests int // for each active connection in each round; 0 to use Duration instead
	Size     int
	Expect   string // the reply to every request; by default, the request
	NoDelay  bool

	Pause   time.Duration // from a reply to that connection's next request
	Rounds  int
	Timeout time.Duration
	Threads int

	Worker []string  // the command line that calls Work
	Stderr io.Writer `json:"-"` // for workers and peers
}

// bench is the name of the load's records.
const bench = "tcp"

// Outline describes the load.
func (l Load) Outline() load.Outline {
	host, _, _ := net.SplitHostPort(l.Addr) // Run reports a bad address
	requests := float64(l.Requests)
	sending := load.TimeFor(requests*float64(l.Active), l.Rate)
	roundSeconds := (2*l.Ramp + l.Duration + sending).Seconds() + requests*l.Pause.Seconds()

	outline := load.Outline{
		Settings:         l.Settings,
		Bench:            bench,
		Host:             host,
		Size:             l.Conns,
		SizeFlag:         "conns",
		CountFlag:        "requests",
		MaxInFlight:      l.Active,
		Threads:          min(l.Threads, l.Conns),
		ExpectedDuration: l.Warmup + load.TimeFor(roundSeconds*float64(l.Rounds), 1),
	}
	if l.Active < l.Conns {
		outline.InFlightFlag = "active"
	}
	return outline
}

// RunPart runs a shard's share of the load, with other settings.
func (l Load) RunPart(ctx context.Context, shard measure.Shard, settings load.Settings) (measure.Record, error) {
	part := l
	part.Settings = settings
	_, part.Conns = shard.Of(l.Conns)
	_, part.Active = shard.Of(l.Active)
	part.Rate = shard.Rate(settings.Rate, l.Active)
	if settings.Duration > 0 {
		part.Requests = 0
	}
	return part.Run(ctx)
}

// A step is something that all shards do together. Its text is the order that a
// worker or a peer gets.
type step string

const (
	stepOpen  step = "open"
	stepWarm  step = "warm"
	stepTalk  step = "talk"
	stepClose step = "close"
)

// A shard holds some of a load's connections.
type shard interface {
	do(context.Context, step) (tally, error)
	close()
}

// Run runs the load. If anything was lost or wrong, the record has failed.
func (l Load) Run(ctx context.Context) (measure.Record, error) {
	if err := l.Begin(ctx); err != nil {
		return measure.Record{}, err
	}
	shards, err := l.startShards(ctx)
	for _, s := range shards {
		defer s.close()
	}
	if err != nil {
		return measure.Record{}, err
	}
	return l.measure(ctx, shards, os.Getpid(), "go")
}

// RunPeer is Run with a client in another language, which follows the same steps
// and is measured in the same way.
func (l Load) RunPeer(ctx context.Context, language string, cmd *exec.Cmd) (measure.Record, error) {
	cmd.Stderr = l.Stderr
	w, err := start(cmd)
	if err != nil {
		return measure.Record{}, err
	}
	peer := peerShard{remoteShard{w, func() { _ = cmd.Process.Kill() }}}
	defer peer.close()
	rec, err := l.measure(ctx, []shard{peer}, cmd.Process.Pid, language)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	return rec, err
}

// A run is a load under way.
type run struct {
	Load
	shards []shard
	total  tally
	err    error // once set, no more steps are taken
}

// measure takes the shards through every round, and returns the record. The shards' CPU time is that of the
// process clientPID and its children.
func (l Load) measure(ctx context.Context, shards []shard, clientPID int, impl string) (measure.Record, error) {
	r := run{Load: l, shards: shards, total: l.newTally()}
	meter := l.NewMeter(clientPID)
	before := measure.Resident(l.ServerPID)
	lostAll := false    // whether the load ended early because it had no connections left
	growth := int64(-1) // of the server's memory in the first round, if that is known
	for round := 0; round < l.Rounds && r.err == nil && ctx.Err() == nil; round++ {
		if round > 0 {
			r.takeStep(ctx, stepClose)
		}

		opened := r.takeStep(ctx, stepOpen)
		if opened == 0 {
			lostAll = round > 0 // in the first round, the errors explain it better
			break
		}
		if round == 0 && l.Warmup > 0 {
			r.takeStep(ctx, stepWarm)
		}
		if ctx.Err() != nil {
			break
		}

		began := meter.Start()
		r.takeStep(ctx, stepTalk)
		lostAll = lostAll || r.total.errors() > 0 && time.Since(began) < l.Duration
		meter.Stop()
		if round == 0 && before > 0 && r.total.errors() == 0 {
			growth = max(0, measure.Resident(l.ServerPID)-before)
		}
	}

	rec := meter.Record()
	rec.Bench = bench
	rec.Impl = impl
	rec.Target = l.Addr
	rec.Params = l.params()
	rec.View.Op = "request"
	if growth >= 0 {
		rec.Metrics["server_bytes_per_conn"] = float64(growth / int64(l.Conns))
	}
	if lostAll && ctx.Err() == nil {
		// A lost connection is one error, however much it would have carried. So no bound on errors can allow this.
		rec.Fail("every connection was lost before the load's end")
	}
	r.total.describe(&rec, l)
	if impl == "go" {
		load.WarnIfSaturated(&rec, len(shards))
	}
	load.NoteInterruption(ctx, &rec)
	return rec, r.err
}

// takeStep has every shard take a step, and waits for them all. It returns how many connections they opened.
func (r *run) takeStep(ctx context.Context, s step) (opened int64) {
	if r.err != nil {
		return 0
	}
	before := r.total.Connect.Count()
	var (
		mu  sync.Mutex
		all sync.WaitGroup
	)
	for _, shard := range r.shards {
		all.Go(func() {
			t, err := shard.do(ctx, s)
			mu.Lock()
			defer mu.Unlock()
			r.total.add(t)
			if s == stepTalk && t.Tally != nil { // the replies of other steps are checked, but not measured
				r.total.Merge(t.Tally)
			}
			r.err = cmp.Or(r.err, err)
		})
	}
	all.Wait()
	return r.total.Connect.Count() - before
}

// params lists the settings that shape the result, except those that have their defaults.
func (l Load) params() measure.Params {
	params := measure.Params{}.With("conns", l.Conns).With("size", l.Size)
	if l.Active != l.Conns {
		params = params.With("active", l.Active)
	}
	if l.Requests > 0 {
		params = params.With("requests", l.Requests)
	}
	// Stored results are repeats of these only if their parameters are in the same order: duration, pause, ramp.
	if l.Duration > 0 {
		params = params.With("duration", l.Duration)
	}
	if l.Pause > 0 {
		params = params.With("pause", l.Pause)
	}
	params = l.AddParams(params)
	if l.Rounds > 1 {
		params = params.With("rounds", l.Rounds)
	}
	if l.Expect != "" {
		params = params.With("expect", l.Expect)
	}
	if !l.NoDelay {
		params = params.With("nodelay", "off")
	}
	return params
}
