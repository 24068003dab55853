package suite

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
)

// hasBaseline reports whether name is one of the things that the benchmark compares: one of
// several commands, of several servers, or of several server/command pairs.
func (b benchmark) hasBaseline(name string) bool {
	named := func(p Process) bool { return p.Name == name }
	pairs := b.pairs()
	return len(b.commands) > 1 && slices.ContainsFunc(b.commands, named) ||
		len(b.servers) > 1 && slices.ContainsFunc(b.servers, named) ||
		len(pairs) > 1 && slices.ContainsFunc(pairs, func(t Trial) bool { return t.Impl == name })
}

// isSelected reports whether a benchmark is among those named. No names means all.
func isSelected(name string, only []string) bool {
	return len(only) == 0 || slices.Contains(only, name)
}

// CheckBaseline returns an error if the selected benchmarks lack the baseline. For a gate,
// every one must have it. Otherwise one is enough. If only is empty, all are selected.
func (s *Suite) CheckBaseline(only []string, gate bool) error {
	var lacking []benchmark
	found := false
	for _, b := range s.benchmarks {
		switch {
		case !isSelected(b.name, only):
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

	text := fmt.Sprintf("the benchmark %s has no %q to compare others with; it runs %s",
		lacking[0].name, s.options.Baseline, strings.Join(impls, ", "))
	if found {
		text += "; a gate must judge all that runs, so choose the benchmarks with --only"
	}
	return errors.New(text)
}

// CheckMaxRepeat returns an error if a selected benchmark starts with more repeats than
// [Options.MaxRepeat]. If only is empty, all are selected.
func (s *Suite) CheckMaxRepeat(only []string) error {
	most := s.options.MaxRepeat
	for _, b := range s.benchmarks {
		if isSelected(b.name, only) && most > 0 && most < b.repeat {
			return fmt.Errorf("--max-repeat is %d, and the benchmark %s starts with %d repeats; raise it, or lower --repeat",
				most, b.name, b.repeat)
		}
	}
	return nil
}

// MoreRounds returns the trials that double the repeats of each point in doubt, up to the
// limit in the options. InDoubt holds the ids of trials at those points.
//
// Each look at the results is another chance of a wrong verdict. Doubling keeps the number of
// looks small.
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
