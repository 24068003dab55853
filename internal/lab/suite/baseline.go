package suite

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
)

// hasBaseline reports whether a name is that of one of several things that the
// benchmark compares: a command, a server, or a server/command.
func (b benchmark) hasBaseline(name string) bool {
	named := func(p Process) bool { return p.Name == name }
	pairs := b.pairs()
	return len(b.commands) > 1 && slices.ContainsFunc(b.commands, named) ||
		len(b.servers) > 1 && slices.ContainsFunc(b.servers, named) ||
		len(pairs) > 1 && slices.ContainsFunc(pairs, func(t Trial) bool { return t.Impl == name })
}

// CheckBaseline finds, before anything runs, a baseline that the benchmarks do not
// have. Only those named count, or all if none is. For a gate each must have it,
// and otherwise one will do.
func (s *Suite) CheckBaseline(only []string, gate bool) error {
	var lacking []benchmark
	found := false
	for _, b := range s.benchmarks {
		switch {
		case len(only) > 0 && !slices.Contains(only, b.name):
		case b.view.Baseline == "":
			lacking = append(lacking, b)
		default:
			found = true
		}
	}
	if s.options.Baseline == "" || len(lacking) == 0 || found && !gate {
		return nil
	}

	var impls []string
	for _, t := range lacking[0].pairs() {
		impls = append(impls, t.Impl)
	}
	text := fmt.Sprintf("the benchmark %s has no %q to compare others with; it runs %s", lacking[0].name, s.options.Baseline, strings.Join(impls, ", "))
	if found {
		text += "; a gate must judge all that runs, so choose the benchmarks with --only"
	}
	return errors.New(text)
}

// CheckMaxRepeat refuses a limit on the repeats that a benchmark would start beyond.
// Only those named count, or all if none is.
func (s *Suite) CheckMaxRepeat(only []string) error {
	most := s.options.MaxRepeat
	for _, b := range s.benchmarks {
		chosen := len(only) == 0 || slices.Contains(only, b.name)
		if chosen && most > 0 && most < b.repeat {
			return fmt.Errorf("--max-repeat is %d, and the benchmark %s starts with %d repeats; raise it, or lower --repeat", most, b.name, b.repeat)
		}
	}
	return nil
}

// MoreRounds returns further trials for each point that has a trial in doubt, given
// by its id: as many rounds again as the point has had, up to the most that the options allow.
// Doubling keeps the looks at the results few, and each is a chance to err.
func (s *Suite) MoreRounds(records []measure.Record, inDoubt map[string]bool) []Trial {
	if len(inDoubt) == 0 {
		return nil
	}
	done := map[string]bool{}
	for i := range records {
		done[records[i].Trial] = true
	}
	possible := s.PossibleTrials()
	rounds, wanted := map[int]int{}, map[int]bool{}
	for _, t := range possible {
		id := t.ID()
		if done[id] {
			rounds[t.Point] = max(rounds[t.Point], t.Repeat+1)
		}
		if inDoubt[id] {
			wanted[t.Point] = true
		}
	}
	return slices.DeleteFunc(possible, func(t Trial) bool {
		return !wanted[t.Point] || t.Repeat >= 2*rounds[t.Point] || done[t.ID()]
	})
}
