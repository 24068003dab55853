package measure

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// MaxShards is the most parts that work may be divided into. It is as many as
// Kubernetes lets one Indexed Job run at once.
const MaxShards = 100_000

// A Shard is part I of N, counted from 1. The zero Shard is the whole.
type Shard struct{ I, N int }

// String gives the form "2/4".
func (s Shard) String() string { return fmt.Sprintf("%d/%d", max(s.I, 1), max(s.N, 1)) }

// MarshalText is String.
func (s Shard) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what String gives.
func (s *Shard) UnmarshalText(text []byte) error {
	part, whole, _ := strings.Cut(string(text), "/")
	i, _ := strconv.Atoi(part)
	n, _ := strconv.Atoi(whole)
	if i < 1 || i > n {
		return fmt.Errorf("a shard is I/N with I from 1 to N, such as 1/4, and %q is not", text)
	} else if n > MaxShards {
		return fmt.Errorf("there may be %d shards, and %q has more", MaxShards, text)
	}
	*s = Shard{i, n}
	return nil
}

// Of divides total things among the shards. It returns how many belong to earlier shards, and
// how many to this one. The first shards each take one of the remainder.
func (s Shard) Of(total int) (before, count int) {
	if s.N == 0 {
		return 0, total
	}
	each, over := total/s.N, total%s.N
	if s.I <= over {
		return (s.I - 1) * (each + 1), each + 1
	}
	return (s.I-1)*each + over, each
}

// Rate returns this shard's share of a rate, which is spread evenly over total clients.
func (s Shard) Rate(rate float64, total int) float64 {
	if _, count := s.Of(total); count < total {
		return rate * float64(count) / float64(total)
	}
	return rate
}

// A Part describes one worker of a divided load or suite: where it ran, and how that went.
type Part struct {
	Shard Shard  `json:"shard,omitzero"`
	Run   string `json:"run,omitempty"` // the run of the worker's own record
	Pod   string `json:"pod,omitempty"`
	Node  string `json:"node,omitempty"`

	Began  time.Time `json:"began,omitzero"`         // when measuring began, after any warm-up
	Late   float64   `json:"late_seconds,omitempty"` // by how much it missed the agreed start
	Lost   string    `json:"lost,omitempty"`         // why some or all of its results are missing
	Reason string    `json:"reason,omitempty"`       // why its own record failed

	Metrics Metrics `json:"metrics,omitempty"` // in a sum, the worker's own metrics
}

// String gives the form "part 2/4 (pod busyhour-x-1-y)", as far as that is known.
func (p Part) String() string {
	name := "the load"
	if p.Shard.N > 0 {
		name = "part " + p.Shard.String()
	} else if p.Run != "" {
		name = "the part from run " + p.Run
	}
	if p.Pod != "" {
		name += " (pod " + p.Pod + ")"
	}
	return name
}

// WaitUntil waits for an agreed moment, and returns by how much it missed it. It
// follows the wall clock, which is all that the parts of a load have in common.
func WaitUntil(ctx context.Context, moment time.Time) (late time.Duration, err error) {
	moment = moment.Round(0)
	for ctx.Err() == nil && time.Until(moment) > 0 {
		Sleep(ctx, min(time.Until(moment), time.Second))
	}
	return time.Since(moment), ctx.Err()
}

// AsPart marks the record as one shard of a load. Late is by how much it missed the agreed
// start.
func (r *Record) AsPart(shard Shard, late time.Duration) {
	r.Time = time.Now().UTC().Truncate(time.Millisecond)
	part := Part{Shard: shard, Began: r.began().UTC(), Late: late.Round(time.Microsecond).Seconds()}
	if shard.N > 0 {
		// Without this, parts in one folder would look like repeats of one another.
		r.Params = r.Params.With(shardParam, shard)
	}
	r.Parts = []Part{part}
	r.warnIfLate()
}

const (
	shardParam  = "shard"
	lateWarning = "The start was missed: "
)

// warnIfLate adds one warning that names the parts that began noticeably late.
func (r *Record) warnIfLate() {
	const tolerance = 100 * time.Millisecond
	var late []string
	for _, p := range r.Parts {
		if by := time.Duration(p.Late * float64(time.Second)); by > tolerance {
			late = append(late, fmt.Sprintf("%v began %v late", p, by.Round(time.Millisecond)))
		}
	}
	if late != nil {
		r.warn("%s%s.", lateWarning, joinFirstFew(late, "; "))
	}
}

// began returns when the measuring began, or the zero time if nothing says.
func (r *Record) began() time.Time {
	first := r.Began
	for _, p := range r.Parts {
		if !p.Began.IsZero() && (first.IsZero() || p.Began.Before(first)) {
			first = p.Began
		}
	}
	if first.IsZero() && !r.Time.IsZero() {
		return r.Time.Add(-r.duration())
	}
	return first
}

// duration returns how long the measurement took.
func (r *Record) duration() time.Duration {
	return time.Duration(r.Metrics[Seconds] * float64(time.Second))
}

// Partial reports whether results that the record should have are missing.
func (r *Record) Partial() bool {
	for _, p := range r.Parts {
		if p.Lost != "" {
			return true
		}
	}
	return false
}
