package measure

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// origins identifies the measurements that went into the record. Two records of
// one load that have an origin in common must not be added.
func (r *Record) origins() []string {
	var origins []string
	for _, p := range r.asParts() {
		if p.Run != "" {
			// Among thousands that start together, two may well draw the same run id.
			origins = append(origins, fmt.Sprint(p.Run, " ", p.Shard, " ", p.Began.UTC()))
		}
	}
	if origins == nil {
		text, _ := json.Marshal(r) // it was read from JSON
		return []string{string(text)}
	}
	return origins
}

// loadsIn gives each record to a load. A copy goes where its original went, or
// the one measurement would be in two sums.
func loadsIn(sources [][]Record) []*load {
	var loads []*load
	byTurn, byOrigin := map[string]*load{}, map[string]*load{}
	for _, source := range sources {
		turns, met := map[string]int{}, map[string]bool{}
		for i := range source {
			r := &source[i]
			kind := r.kind()
			own, origin := kind+r.asOnePart().Shard.String(), fmt.Sprint(kind, r.origins())
			turn := fmt.Sprint(kind, turns[own])
			// Only a trial, or a program that names no run, may give two results that look like one.
			copied := r.Trial == "" && r.Run != "" && byOrigin[origin] != nil
			if !copied || !met[origin] {
				turns[own]++
			}
			if !copied {
				if byTurn[turn] == nil {
					byTurn[turn] = &load{sources: len(sources)}
					loads = append(loads, byTurn[turn])
				}
				byOrigin[origin] = byTurn[turn]
			}
			l := byOrigin[origin]
			l.records, met[origin] = append(l.records, r), true
		}
	}
	return loads
}

// dropRepeats keeps one record of each measurement and of each shard. A sum is
// kept before its parts, and of two tries, one that succeeded.
func (l *load) dropRepeats() (err error) {
	rank := func(r *Record) int {
		if r.Status != OK {
			return 2 * len(r.origins())
		}
		return 2*len(r.origins()) + 1
	}
	slices.SortStableFunc(l.records, func(a, b *Record) int { return cmp.Compare(rank(b), rank(a)) })
	given, counted, shards := len(l.records), map[string]bool{}, map[Shard]bool{}
	l.records = slices.DeleteFunc(l.records, func(r *Record) bool {
		origins, shard := r.origins(), r.asOnePart().Shard
		fresh := slices.DeleteFunc(slices.Clone(origins), func(origin string) bool { return counted[origin] })
		if len(fresh) > 0 && len(fresh) < len(origins) {
			err = fmt.Errorf("two sums of %s have some parts in common, which would count twice; give the parts themselves", r.Bench)
		}
		if len(fresh) == 0 || shard.N > 0 && shards[shard] {
			return true
		}
		for _, origin := range origins {
			counted[origin] = true
		}
		shards[shard] = true
		return false
	})
	l.repeats = given - len(l.records)
	// In one order whatever the sources', so that the same parts give the same bytes.
	slices.SortStableFunc(l.records, func(a, b *Record) int {
		return cmp.Or(cmp.Compare(a.asOnePart().Shard.I, b.asOnePart().Shard.I), cmp.Compare(a.Run, b.Run))
	})
	return err
}

// ContainsSum reports whether a measurement that went into sum is among the results,
// and whether sum itself is.
func (r *Results) ContainsSum(sum Record) (held, same bool) {
	kind, origins := sum.kind(), map[string]bool{}
	for _, origin := range sum.origins() {
		origins[origin] = true
	}
	for i := range r.Records {
		old := &r.Records[i]
		if old.kind() == kind && slices.ContainsFunc(old.origins(), func(origin string) bool { return origins[origin] }) {
			held, same = true, same || old.Time.Equal(sum.Time) && slices.Equal(old.origins(), sum.origins())
		}
	}
	return held, same
}
