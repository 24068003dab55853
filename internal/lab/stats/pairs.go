package stats

import (
	"cmp"
	"slices"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A pair is the readings of two things that were measured one right after the other.
type pair struct{ base, other reading }

// A pairing holds the readings of two things: the pairs, and those that have no partner.
type pairing struct {
	pairs                       []pair
	unpairedBase, unpairedOther []reading
}

// A roundID names one pass of a run over all that is compared.
type roundID struct {
	run    string
	repeat int
}

func roundOf(r reading) roundID { return roundID{r.from.Run, r.from.Repeat} }

// pairUp finds the pairs of two things. First it tries the repeats of the same run and round.
// Otherwise it tries separate runs that alternate in time. There are no pairs if the two did
// not take turns, or if a record names no run.
func pairUp(base, other []reading) pairing {
	unpaired := pairing{unpairedBase: base, unpairedOther: other}
	lacksRun := func(r reading) bool { return r.from.Run == "" }
	if slices.ContainsFunc(base, lacksRun) || slices.ContainsFunc(other, lacksRun) {
		return unpaired
	}

	// If three quarters have a partner in their own run, the two took turns. The others are
	// the last trial of an interrupted run, or the halves of a round that was resumed. Those
	// are paired by their repeat number alone.
	byRound := pairBy(unpaired, roundOf)
	if 4*len(byRound.pairs) >= 3*max(len(base), len(other)) {
		return pairBy(byRound, func(r reading) int { return r.from.Repeat })
	}
	if slices.ContainsFunc(base, func(r reading) bool { return isOfCapture(r.from) }) {
		return unpaired
	}
	if pairs := pairByTime(base, other); pairs != nil {
		return pairing{pairs: pairs}
	}
	return unpaired
}

// isOfCapture reports whether a record was read from a capture. Its time is then when the file
// was read, and not when the traffic happened.
func isOfCapture(r *measure.Record) bool { return r.Trace != nil }

// pairBy pairs those unpaired readings of p that have equal keys.
func pairBy[K comparable](p pairing, keyOf func(reading) K) pairing {
	waiting := map[K][]int{}
	for i, r := range p.unpairedBase {
		waiting[keyOf(r)] = append(waiting[keyOf(r)], i)
	}

	next := pairing{pairs: p.pairs}
	taken := make([]bool, len(p.unpairedBase))
	for _, r := range p.unpairedOther {
		partners := waiting[keyOf(r)]
		if len(partners) == 0 {
			next.unpairedOther = append(next.unpairedOther, r)
			continue
		}
		next.pairs = append(next.pairs, pair{p.unpairedBase[partners[0]], r})
		taken[partners[0]] = true
		waiting[keyOf(r)] = partners[1:]
	}

	for i, r := range p.unpairedBase {
		if !taken[i] {
			next.unpairedBase = append(next.unpairedBase, r)
		}
	}
	return next
}

// pairByTime pairs separate runs that were made in turn, so that each two ended before either
// of the next two. It returns nil if they were not.
func pairByTime(base, other []reading) []pair {
	if len(base) != len(other) {
		return nil
	}
	byTime := func(a, b reading) int {
		return cmp.Or(a.from.Time.Compare(b.from.Time), cmp.Compare(a.from.Repeat, b.from.Repeat))
	}
	base = slices.SortedFunc(slices.Values(base), byTime)
	other = slices.SortedFunc(slices.Values(other), byTime)

	var pairs []pair
	var previous time.Time
	for i := range base {
		first, second := base[i].from.Time, other[i].from.Time
		if second.Before(first) {
			first, second = second, first
		}
		if !first.After(previous) {
			return nil
		}
		previous = second
		pairs = append(pairs, pair{base[i], other[i]})
	}
	return pairs
}
