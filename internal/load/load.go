package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A Load is work for a server. It can be run any number of times, whole or in parts.
type Load interface {
	// Outline describes the load without running it.
	Outline() Outline

	// RunPart runs one shard's share of the clients and of the rate. The settings describe the whole load, and
	// replace the load's own. If a reply was wrong or missing, or a requirement was not met, the record is marked
	// as failed. An error means that the load could not be run.
	RunPart(ctx context.Context, shard measure.Shard, settings Settings) (measure.Record, error)
}

// An Outline is what the lab needs to know about a load before running it.
type Outline struct {
	Settings
	Bench string // the name of its records
	Host  string // of its target

	Size      int    // the number of clients, which shards divide among them
	SizeFlag  string // the flag that sets Size, without dashes; "" if Size follows from the rate and the duration
	CountFlag string // the flag that sets a count of operations, which a Duration replaces

	// A search for capacity uses these to tell whether the load generator was the limit.
	MaxInFlight  int           // the most operations under way at once, or 0 if there is no bound
	InFlightFlag string        // the flag that sets MaxInFlight, if that is not SizeFlag
	Pause        time.Duration // the mean time for which an operation keeps its client beyond its latency, as in a UE's hold
	Threads      int           // how many threads the load can keep busy

	ExpectedDuration time.Duration // how long a run takes, as far as that is known beforehand

	// NeedsDeadline is set if the deadline is what the load measures. Then --deadline never means the deadline of
	// a Kubernetes Job, and a server that meets it at no rate has a capacity of 0.
	NeedsDeadline bool
}

// Settings are what the user asks of any load.
type Settings struct {
	Rate     float64       // operations per second over all clients, or 0 for no schedule
	Ramp     time.Duration // the time over which the rate rises or, without a rate, the clients join
	Warmup   time.Duration // how long to run before measuring
	Duration time.Duration // if not 0, how long to measure, instead of a count of operations
	Deadline time.Duration // if not 0, an operation that takes longer counts as a miss

	ServerPID int           // a process to measure too, or 0
	Require   []Requirement `json:"-"`

	// AwaitStart, if set, is called when the load is ready. It blocks until the load may begin or ctx ends. The
	// parts of a divided load use it to start together.
	AwaitStart func(ctx context.Context) `json:"-"`
}

// ErrInterruptedEarly is the error of a load that was stopped while it waited for its start.
var ErrInterruptedEarly = errors.New("interrupted before the start")

// Begin blocks until the load may begin. It returns ErrInterruptedEarly if ctx ends first.
func (s Settings) Begin(ctx context.Context) error {
	if s.AwaitStart != nil {
		s.AwaitStart(ctx)
	}
	if ctx.Err() != nil {
		return ErrInterruptedEarly
	}
	return nil
}

// Schedule returns the schedule of the whole load.
func (s Settings) Schedule() Schedule {
	return Schedule{Rate: s.Rate, Ramp: s.Ramp}
}

// NoteInterruption fails the record of a load that ctx has ended early. It keeps any other reason.
func NoteInterruption(ctx context.Context, rec *measure.Record) {
	if ctx.Err() != nil {
		rec.Fail("%s", strings.TrimSpace("interrupted\n"+rec.Reason))
	}
}

// A Step is a named part of a load, which has figures of its own.
type Step struct {
	Name     string
	Prefix   string // begins the names of its Latency histogram and its Ops, Errors, Unsent and Requests metrics
	Repeated bool   // only a repeated step has a rate
}

// Check returns an error if a requirement cannot apply to a load with the given steps.
func (s Settings) Check(steps []Step) error {
	for _, r := range s.Require {
		if r.figure == missesFigure && s.Deadline == 0 {
			return fmt.Errorf("%q needs a --deadline", r.text)
		}
		if r.step == "" {
			continue
		}
		i := slices.IndexFunc(steps, func(step Step) bool { return step.Prefix == r.prefix() })
		if i < 0 {
			return fmt.Errorf("%q is about the step %q, and there is no step of that name", r.text, r.step)
		}
		if r.figure == rateFigure && !steps[i].Repeated {
			return fmt.Errorf("%q is about a step that is not repeated, and so has no rate", r.text)
		}
	}
	return nil
}

// AddParams returns params with the settings that shape a result, except for those that are not set.
func (s Settings) AddParams(params measure.Params) measure.Params {
	if s.Duration > 0 {
		params = params.With(durationParam, s.Duration)
	}
	if s.Rate > 0 {
		params = params.With(rateParam, s.Rate)
	}
	if s.Ramp > 0 {
		params = params.With("ramp", s.Ramp)
	}
	if s.Deadline > 0 {
		params = params.With("deadline", s.Deadline)
	}
	return params
}

// The names of the parameters that a search for capacity rewrites.
const (
	rateParam     = "rate"
	durationParam = "duration"
)

// Needs are what a load reads from its surroundings. Another machine must be given them to run it.
type Needs struct {
	Variables []string // names of environment variables
	Files     []string // files that are named by relative paths
	Literals  []Literal
	ReadErr   error // why one of the Files could not be searched for Literals
}

// A Literal is a named value that is written out in a load's input, such as a header. It may be a secret.
type Literal struct {
	Name, Value string
	File        string // set if the value comes from a column of one of the Files
}
