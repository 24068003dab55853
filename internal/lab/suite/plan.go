package suite

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
)

// A Trial is one command, with one server beside it or none, at one point of a
// sweep. Its processes still hold their placeholders.
type Trial struct {
	Bench, Impl string
	Params      measure.Params
	Repeat      int
	View        measure.View
	Server      *Process
	Command     Process
	Point       int // the index of the point within the whole suite; shards are made of points
}

// ID returns a digest of what the trial runs. It is the same in every run and every shard, and
// changes if the suite changes the trial.
func (t Trial) ID() string {
	h := sha256.New()
	fmt.Fprintf(h, "%q %q %q %d", t.Bench, t.Impl, t.Params, t.Repeat)
	for _, p := range []*Process{t.Server, &t.Command} {
		if p != nil {
			fmt.Fprintf(h, " %q %q %q", p.Run, p.Env, p.Cores)
			p.hashRunOptions(h)
		}
	}
	return fmt.Sprintf("%.8x", h.Sum(nil))
}

// hashRunOptions adds the warm-ups, exit codes and prepare command to a trial's id. It adds
// nothing for a process without them, so ids in results from v1.0.0 stay valid.
func (p Process) hashRunOptions(w io.Writer) {
	if p.Warmups > 0 || p.ExitCodes != nil {
		fmt.Fprintf(w, " %d %d", p.Warmups, p.ExitCodes)
	}
	if p.Prepare != nil {
		fmt.Fprintf(w, " %q %q %d", p.Prepare.Run, p.Prepare.Env, p.Prepare.ExitCodes)
	}
}

// String gives the form "attach ues=1000 go #2", counting repeats from 1.
func (t Trial) String() string {
	words := slices.DeleteFunc([]string{t.Bench, t.Params.String(), t.Impl}, func(s string) bool { return s == "" })
	return fmt.Sprintf("%s #%d", strings.Join(words, " "), t.Repeat+1)
}

// Trials lists the trials in the order to run them.
//
// A round runs every trial of a benchmark once, and ends before the next round begins. A drift
// in the machine's speed then affects the compared things alike. The order within a point
// rotates from round to round, so that none always runs first.
func (s *Suite) Trials() []Trial { return s.trials(false) }

// PossibleTrials is Trials with all that [Suite.MoreRounds] could add.
func (s *Suite) PossibleTrials() []Trial { return s.trials(true) }

func (s *Suite) trials(withMoreRounds bool) []Trial {
	var trials []Trial
	firstPoint := 0
	for _, b := range s.benchmarks {
		sweep, pairs := points(b.sweep), b.pairs()
		rounds := b.repeat
		if withMoreRounds {
			rounds = max(rounds, b.maxRepeat)
		}
		for repeat := range rounds {
			// Two rounds give no verdict, so they keep the order that v1.0.0 promised.
			start := 0
			if rounds > 2 {
				start = repeat
			}
			for i, params := range sweep {
				for turn := range pairs {
					t := pairs[(start+turn)%len(pairs)]
					t.Params = params
					t.Repeat = repeat
					t.Point = firstPoint + i
					trials = append(trials, t)
				}
			}
		}
		firstPoint += len(sweep)
	}
	return trials
}

// pairs returns a trial for each server with each command. Impl is named after the side that
// varies, or after both.
func (b benchmark) pairs() []Trial {
	var pairs []Trial
	for i := range max(1, len(b.servers)) {
		for _, command := range b.commands {
			t := Trial{Bench: b.name, Impl: command.Name, View: b.view, Command: command}
			if len(b.servers) > 0 {
				t.Server = &b.servers[i]
			}
			switch {
			case len(b.servers) > 0 && len(b.commands) == 1:
				t.Impl = t.Server.Name
			case len(b.servers) > 1:
				t.Impl = t.Server.Name + "/" + command.Name
			}
			pairs = append(pairs, t)
		}
	}
	return pairs
}

// Only keeps the trials of the named benchmarks, or all if none is named.
func Only(trials []Trial, names []string) ([]Trial, error) {
	var have []string
	for _, t := range trials {
		have = append(have, t.Bench)
	}
	have = slices.Compact(have)
	for _, name := range names {
		if !slices.Contains(have, name) {
			return nil, fmt.Errorf("the suite has no benchmark %q; it has %s", name, strings.Join(have, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(trials), func(t Trial) bool { return !isSelected(t.Bench, names) }), nil
}

// Shards deals the trials' points out to n shards in turn. The trials of one
// point stay together, since only they are compared with each other.
func Shards(trials []Trial, n int) [][]Trial {
	shards, points := make([][]Trial, n), Points(trials)
	for _, t := range trials {
		turn, _ := slices.BinarySearch(points, t.Point)
		shards[turn%n] = append(shards[turn%n], t)
	}
	return shards
}

// Points lists the points that the trials are at, in order.
func Points(trials []Trial) []int {
	points := make([]int, len(trials))
	for i, t := range trials {
		points[i] = t.Point
	}
	slices.Sort(points)
	return slices.Compact(points)
}
