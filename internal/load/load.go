// Package load is what every load shares, so that a flag or a figure means the
// same whatever the protocol.
//
// A load has an engine of its own, which sends work and checks the replies. It takes the rest from here:
//
//   - [Settings] are what the user asks of any load.
//   - A [Schedule] says when work is due. A [Pacer] follows one in an event loop,
//     and [Schedule.Starts] does so for a load that has a goroutine for each operation.
//   - A [Tally] counts what came of the work, that which was never sent included.
//   - A [Meter] measures the load's process and the server's.
//   - [Settings.Judge] holds the record to the requirements.
//
// In return the load implements [Load], by which the lab runs it, divides it
// among machines, and finds its capacity with [FindCapacity].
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
	Outline() Outline

	// RunPart runs a shard's share of the clients and of the rate. The settings are those for the
	// whole load, and take the place of its own. If a reply was wrong or missing, or a requirement
	// was not met, the record has failed. The error is for a load that could not be run.
	RunPart(ctx context.Context, shard measure.Shard, settings Settings) (measure.Record, error)
}

// An Outline is what the lab needs to know of a load beforehand.
type Outline struct {
	Settings
	Bench string // the name of its records
	Host  string // of its target

	Size      int    // how many clients there are to divide
	SizeFlag  string // the flag that says so, without its dashes; "" if the rate and the duration do
	CountFlag string // the one that a Duration takes the place of

	// These say when the load itself is the limit.
	MaxInFlight  int           // operations under way at once, or 0 if there is no bound
	InFlightFlag string        // that sets that, if it is not SizeFlag
	Pause        time.Duration // the mean time that an operation keeps its client beyond its latency, as in a UE's hold
	Threads      int           // that it can keep busy

	ExpectedDuration time.Duration // as far as that is known

	// NeedsDeadline says that the deadline is what the load measures. So it is never meant
	// for a cluster's Job, and a server that keeps it at no rate has a capacity of 0.
	NeedsDeadline bool
}

// Settings are what the user asks of any load.
type Settings struct {
	Rate     float64       // operations a second in all, or 0 for no schedule
	Ramp     time.Duration // over which the rate rises, or with no rate the clients join
	Warmup   time.Duration
	Duration time.Duration // if not 0, how long to measure, in place of a count of operations
	Deadline time.Duration // if not 0, an operation that takes longer has missed it

	ServerPID int           // of a process to measure too, or 0
	Require   []Requirement `json:"-"`

	// AwaitStart, if set, is called when the load is ready to begin. It returns when it may, or ctx has ended.
	AwaitStart func(ctx context.Context) `json:"-"`
}

// ErrInterruptedEarly is the error of a load that was stopped while it waited for its start.
var ErrInterruptedEarly = errors.New("interrupted before the start")

// Begin returns when the load may begin.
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
	Prefix   string // of its histogram Latency, and of its counts Ops, Errors, Unsent and Requests
	Repeated bool
}

// Check finds a requirement that a load with those steps could not be held to.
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

const (
	rateParam     = "rate"
	durationParam = "duration"
)

// Needs are what a load takes from around it, and so what another machine must be given to run it.
type Needs struct {
	Variables []string // of the environment
	Files     []string // that are named by relative paths
	Literals  []Literal
	ReadErr   error // why some of the Files could not be searched for Literals
}

// A Literal is a named value that stands written out, such as a header. It may be a secret.
type Literal struct {
	Name, Value string
	File        string // if it is a column of a file that travels
}
