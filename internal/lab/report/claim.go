package report

import (
	"cmp"
	"fmt"
	"slices"
)

// A claim is those rankings of a contest that have the same winners and losers.
type claim struct {
	*contest
	alike []*ranking
}

// claims groups the rankings that have the given outcome by their winners and losers. If some
// contenders beat some others at every decided point, that is the only claim.
func (c *contest) claims(of outcome) []claim {
	rankings := slices.DeleteFunc(slices.Clone(c.rankings), func(r *ranking) bool {
		return r.outcome != of || len(r.ranked) == 0
	})
	var claims []claim
	for _, alike := range groupBy(rankings, (*ranking).sides) {
		claims = append(claims, claim{c, alike})
	}

	if of == decided && len(claims) > 1 {
		if common, ok := commonClaim(claims); ok {
			return []claim{common}
		}
	}
	return claims
}

// commonClaim merges claims into one, which keeps only the contenders that are ahead in all of
// them or behind in all of them. It returns false if either side is then empty.
func commonClaim(claims []claim) (claim, bool) {
	timesAhead, timesBehind := map[string]int{}, map[string]int{}
	for _, c := range claims {
		for _, name := range slices.Compact(sortedNames(c.alike[0].ahead)) {
			timesAhead[name]++
		}
		for _, name := range slices.Compact(sortedNames(c.alike[0].behind)) {
			timesBehind[name]++
		}
	}

	always := func(side []contender, times map[string]int) []contender {
		return slices.DeleteFunc(slices.Clone(side), func(who contender) bool { return times[who.name] < len(claims) })
	}

	common := claim{contest: claims[0].contest}
	for _, c := range claims {
		for _, r := range c.alike {
			narrowed := *r
			narrowed.ahead = always(r.ahead, timesAhead)
			narrowed.behind = always(r.behind, timesBehind)
			if len(narrowed.ahead) == 0 || len(narrowed.behind) == 0 {
				return claim{}, false
			}
			common.alike = append(common.alike, &narrowed)
		}
	}
	return common, true
}

// sides is a key that is equal for rankings with the same outcome, winners and losers.
type sides struct {
	outcome       outcome
	ahead, behind string
}

func (r *ranking) sides() sides {
	return sides{r.outcome, fmt.Sprintf("%q", sortedNames(r.ahead)), fmt.Sprintf("%q", sortedNames(r.behind))}
}

// typical returns the ranking with the median margin. A claim is illustrated by that, and not
// by its best case.
func (c claim) typical() *ranking {
	byMargin := func(a, b *ranking) int { return cmp.Compare(a.margin(), b.margin()) }
	sorted := slices.SortedStableFunc(slices.Values(c.alike), byMargin)
	return sorted[(len(sorted)-1)/2]
}

func sortedNames(contenders []contender) []string {
	return slices.Sorted(slices.Values(contenderNames(contenders)))
}
