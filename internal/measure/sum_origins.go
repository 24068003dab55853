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
			// The run id is not enough: among thousands that start together, two may draw the same.
			origins = append(origins, fmt.Sprint(p.Run, " ", p.Shard, " ", p.Began.UTC()))
		}
	}
	if origins == nil {
		text, _ := json.Marshal(r) // it was read from JSON
		return []string{string(text)}
	}
	return origins
}

// groupByLoad assigns each record to a load. The nth record of a kind in one source joins the
// nth of that kind in the others. A copy of a record joins its original, or else one
// measurement would count in two sums.
func groupByLoad(sources [][]Record) []*partSet {
	var loads []*partSet
	byPosition := map[string]*partSet{}
	byOrigin := map[string]*partSet{}
	for _, source := range sources {
		counts := map[string]int{} // of the records so far, by load key and shard
		seenInSource := map[string]bool{}
		for i := range source {
			r := &source[i]
			key := r.loadKey()
			keyAndShard := key + r.asOnePart().Shard.String()
			origin := fmt.Sprint(key, r.origins())
			position := fmt.Sprint(key, counts[keyAndShard])

			// Two records with one origin are normally copies. But a trial may print the same
			// result twice, and so may a program that names no run.
			isCopy := r.Trial == "" && r.Run != "" && byOrigin[origin] != nil
			if !isCopy || !seenInSource[origin] {
				counts[keyAndShard]++
			}
			seenInSource[origin] = true

			if !isCopy {
				if byPosition[position] == nil {
					byPosition[position] = &partSet{sources: len(sources)}
					loads = append(loads, byPosition[position])
				}
				byOrigin[origin] = byPosition[position]
			}
			s := byOrigin[origin]
			s.records = append(s.records, r)
		}
	}
	return loads
}

// dropRepeats keeps one record of each measurement and of each shard. It prefers a sum to its
// parts, and an attempt that succeeded to one that did not.
func (s *partSet) dropRepeats() error {
	rank := func(r *Record) int {
		if r.Status != OK {
			return 2 * len(r.origins())
		}
		return 2*len(r.origins()) + 1
	}
	slices.SortStableFunc(s.records, func(a, b *Record) int { return cmp.Compare(rank(b), rank(a)) })

	var kept []*Record
	counted := map[string]bool{}
	haveShard := map[Shard]bool{}
	for _, r := range s.records {
		origins := r.origins()
		fresh := slices.DeleteFunc(slices.Clone(origins), func(origin string) bool { return counted[origin] })
		if len(fresh) > 0 && len(fresh) < len(origins) {
			return fmt.Errorf("two sums of %s have some parts in common, which would count twice; give the parts themselves",
				r.Bench)
		}
		shard := r.asOnePart().Shard
		if len(fresh) == 0 || shard.N > 0 && haveShard[shard] {
			continue
		}
		for _, origin := range origins {
			counted[origin] = true
		}
		haveShard[shard] = true
		kept = append(kept, r)
	}
	s.repeats = len(s.records) - len(kept)
	s.records = kept

	// Sort, so that the same parts give the same bytes in whatever order they came.
	slices.SortStableFunc(s.records, func(a, b *Record) int {
		return cmp.Or(cmp.Compare(a.asOnePart().Shard.I, b.asOnePart().Shard.I), cmp.Compare(a.Run, b.Run))
	})
	return nil
}

// ContainsSum reports whether the results hold any measurement that went into sum, and whether
// they hold that same sum.
func (r *Results) ContainsSum(sum Record) (anyPart, same bool) {
	key := sum.loadKey()
	inSum := map[string]bool{}
	for _, origin := range sum.origins() {
		inSum[origin] = true
	}
	for i := range r.Records {
		old := &r.Records[i]
		if old.loadKey() != key || !slices.ContainsFunc(old.origins(), func(origin string) bool { return inSum[origin] }) {
			continue
		}
		anyPart = true
		if old.Time.Equal(sum.Time) && slices.Equal(old.origins(), sum.origins()) {
			same = true
		}
	}
	return anyPart, same
}
