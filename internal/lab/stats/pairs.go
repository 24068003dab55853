package stats

import (
	"cmp"
	"slices"
	"time"
)

// A pair is the values of two things that were measured one right after the other.
type pair struct{ base, other float64 }

// A round is what one thing measured in one pass over all that is compared.
type round struct {
	roundID
	ended time.Time
	value float64
}

type roundID struct {
	run    string
	repeat int
}

// roundsOf makes one value of the readings of each round. A trial may print the
// same benchmark several times, as `go test -count` does, and those readings
// share their process and their moment.
func roundsOf(m Metric, readings []reading) []round {
	var rounds []round
	values := map[roundID][]float64{}
	for _, r := range readings {
		id := roundID{r.from.Run, r.from.Repeat}
		if values[id] == nil {
			rounds = append(rounds, round{roundID: id, ended: r.from.Time})
		}
		values[id] = append(values[id], r.value)
	}
	for i, r := range rounds {
		rounds[i].value = summarize(m, values[r.roundID])
	}
	return rounds
}

// pairUp returns the pairs of two things that took turns, or nil if they did not.
func pairUp(base, other []round) []pair {
	if pairs := pairByRound(base, other); pairs != nil {
		return pairs
	}
	return pairByTime(base, other)
}

// pairByRound pairs the trials of one run. A few may lack a partner in it: the
// last of an interrupted run, or the two halves of the round that was resumed.
func pairByRound(base, other []round) []pair {
	partners := map[roundID]float64{}
	for _, r := range base {
		partners[r.roundID] = r.value
	}
	var pairs []pair
	var unmatched []round
	for _, r := range other {
		if value, ok := partners[r.roundID]; ok {
			pairs = append(pairs, pair{value, r.value})
			delete(partners, r.roundID)
		} else {
			unmatched = append(unmatched, r)
		}
	}
	if 4*len(pairs) < 3*max(len(base), len(other)) {
		return nil
	}

	byRepeat := map[int]float64{}
	for _, r := range base {
		if _, unpaired := partners[r.roundID]; unpaired {
			byRepeat[r.repeat] = r.value
		}
	}
	for _, r := range unmatched {
		if value, ok := byRepeat[r.repeat]; ok {
			pairs = append(pairs, pair{value, r.value})
			delete(byRepeat, r.repeat)
		}
	}
	return pairs
}

// pairByTime pairs separate runs that someone made in turn: each two ended
// before either of the next two.
func pairByTime(base, other []round) []pair {
	if len(base) != len(other) {
		return nil
	}
	byTime := func(a, b round) int { return cmp.Or(a.ended.Compare(b.ended), cmp.Compare(a.repeat, b.repeat)) }
	base = slices.SortedFunc(slices.Values(base), byTime)
	other = slices.SortedFunc(slices.Values(other), byTime)

	var pairs []pair
	var previous time.Time
	for i := range base {
		first, second := base[i].ended, other[i].ended
		if second.Before(first) {
			first, second = second, first
		}
		if !first.After(previous) {
			return nil
		}
		previous = second
		pairs = append(pairs, pair{base[i].value, other[i].value})
	}
	return pairs
}
