package stats

import (
	"cmp"
	"slices"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A pair is the readings of two things that were measured one right after the other.
type pair struct{ base, other reading }

// A pairing is two things' readings, in pairs as far as they took turns.
type pairing struct {
	pairs               []pair
	loneBase, loneOther []reading // those without a partner
}

// A roundID names one pass of a run over all that is compared.
type roundID struct {
	run    string
	repeat int
}

func roundOf(r reading) roundID { return roundID{r.from.Run, r.from.Repeat} }

// pairUp finds the pairs of two things. There are none if they did not take turns,
// or if a record has no run to show that they did.
func pairUp(base, other []reading) pairing {
	unpaired := pairing{loneBase: base, loneOther: other}
	lacksRun := func(r reading) bool { return r.from.Run == "" }
	if slices.ContainsFunc(base, lacksRun) || slices.ContainsFunc(other, lacksRun) {
		return unpaired
	}

	// A few trials may lack a partner in their run: the last of an interrupted run,
	// or the two halves of the round that was resumed.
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

// isOfCapture reports whether a record was read from a capture. Its time is then not that of what it measures.
func isOfCapture(r *measure.Record) bool { return r.Trace != nil }

// pairBy adds to a pairing those of its lone readings that have the same key.
func pairBy[K comparable](p pairing, keyOf func(reading) K) pairing {
	waiting := map[K][]int{}
	for i, r := range p.loneBase {
		waiting[keyOf(r)] = append(waiting[keyOf(r)], i)
	}
	next := pairing{pairs: p.pairs}
	taken := make([]bool, len(p.loneBase))
	for _, r := range p.loneOther {
		partners := waiting[keyOf(r)]
		if len(partners) == 0 {
			next.loneOther = append(next.loneOther, r)
			continue
		}
		next.pairs = append(next.pairs, pair{p.loneBase[partners[0]], r})
		taken[partners[0]] = true
		waiting[keyOf(r)] = partners[1:]
	}
	for i, r := range p.loneBase {
		if !taken[i] {
			next.loneBase = append(next.loneBase, r)
		}
	}
	return next
}

// pairByTime pairs separate runs that someone made in turn: each two ended
// before either of the next two.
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
