package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// An answer is a sentence or two. Past these limits it refers to the details.
const (
	mostStatements = 4 // each about one set of winners
	mostClauses    = 4 // in a statement, each about one metric
	mostNames      = 3
)

// conclusions words who is ahead in what. The first statement is a sentence, and the others share a second.
func conclusions(contests []*contest) []string {
	if allLackSubject(contests) {
		return []string{"The chart has the others."}
	}
	var claims, ties []claim
	for i, c := range contests {
		own, level := c.claims(decided), c.claims(tied)
		// The first contest is what the question is most about, so its figures are given even if they settle nothing.
		if i == 0 && len(own)+len(level) == 0 {
			own = c.claims(tooClose)
		}
		claims = append(claims, own...)
		ties = append(ties, level...)
	}
	statements := statementsOf(append(claims, ties...))
	// A figure with nothing beside it is worth a place only if its contest has no other.
	alone := slices.DeleteFunc(slices.Clone(contests), func(c *contest) bool {
		return slices.ContainsFunc(c.lineups, func(l *lineup) bool { return l.outcome != uncompared })
	})
	statements = append(statements, levelsOf(alone)...)
	if len(statements) == 0 {
		return []string{"Too many repeats failed to give a figure."}
	}
	if len(statements) > mostStatements {
		statements = append(statements[:mostStatements], "the details have the rest")
	}
	sentences := []string{statements[0] + "."}
	if len(statements) > 1 {
		sentences = append(sentences, strings.Join(statements[1:], "; ")+".")
	}
	return sentences
}

// statementsOf gives one for each set of sides, such as "a beats b on time (…) and memory (…)".
// Names are never capitalized, since they are the suite's own.
func statementsOf(claims []claim) []string {
	var groups [][]claim
	for _, c := range claims {
		i := slices.IndexFunc(groups, func(g []claim) bool { return g[0].alike[0].sameSides(c.alike[0]) })
		if i < 0 {
			i = len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], c)
	}
	var statements []string
	for _, group := range groups {
		statements = append(statements, statementOf(group))
	}
	return statements
}

// statementOf words claims that have the same sides. If they all hold at the same points, it names those once.
func statementOf(claims []claim) string {
	where := claims[0].where()
	sayOnce := len(claims) > 1 && where != "" && !slices.ContainsFunc(claims, func(c claim) bool { return c.where() != where })
	lead := sides(claims[0].typical())
	if sayOnce {
		lead += where + ","
	}
	var clauses []string
	for _, c := range claims {
		subject := c.name
		if !sayOnce {
			subject += c.where()
		}
		clauses = append(clauses, fmt.Sprintf("%s (%s)", subject, c.figures()))
	}
	return lead + " on " + list(atMost(clauses, mostClauses), "and")
}

func sides(l *lineup) string {
	ahead := list(atMost(contenderNames(l.ahead), mostNames), "and")
	switch l.outcome {
	case tied:
		return ahead + " are level"
	case tooClose:
		return ahead + " could not be told apart"
	}
	verb := " beats "
	if len(l.ahead) > 1 {
		verb = " beat "
	}
	switch others := l.compared - len(l.ahead); {
	case len(l.behind) < mostNames:
		return ahead + verb + list(contenderNames(l.behind), "and")
	case len(l.behind) < others:
		return fmt.Sprintf("%s%s%d of the other %d", ahead, verb, len(l.behind), others)
	}
	return fmt.Sprintf("%s%sthe other %d", ahead, verb, len(l.behind))
}

// where names the points of a claim, unless they are all of the contest's.
func (c claim) where() string {
	var some, all []measure.Params
	for _, l := range c.alike {
		some = append(some, l.params)
	}
	for _, l := range c.lineups {
		if len(l.ranked) > 0 {
			all = append(all, l.params)
		}
	}
	return c.words.whereAmong(some, all)
}

// figures gives those of all that are named as ahead, and of the best that is behind. Over
// a sweep that changes them manyfold, two ranges would say less than their ratio does.
func (c claim) figures() string {
	var best, ahead, next, margins []float64
	for _, l := range c.alike {
		best = append(best, l.ahead[0].Value)
		ahead = append(ahead, l.ahead[0].Value)
		margins = append(margins, l.margin())
		if l.outcome == decided {
			ahead = append(ahead, l.ahead[len(l.ahead)-1].Value)
			next = append(next, l.behind[0].Value)
		} else {
			next = append(next, l.ahead[len(l.ahead)-1].Value)
		}
	}
	l := c.typical()
	const manyfold = 3
	isShare := strings.HasSuffix(string(c.metric), "_percent") // and so means most as it is
	switch {
	case l.outcome == tied, l.outcome == tooClose && (len(c.alike) > 1 || len(l.ahead) > 2):
		return roughRange(c.metric, append(best, next...))
	case l.outcome == decided && !isShare && slices.Min(margins) > 0 && slices.Max(best) > manyfold*slices.Min(best):
		return "by " + roughRange("", margins) + " times"
	}
	own, other := roughRange(c.metric, ahead), roughRange(c.metric, next)
	if own == other && len(c.alike) == 1 {
		own, other = quantity(c.metric, best[0]), quantity(c.metric, next[0])
	}
	figures := own + " against " + other
	if len(l.behind) > 1 {
		figures += " or worse"
	}
	if slices.Min(margins) > 0 && slices.Max(margins) < 1+stats.Margin {
		return "narrowly: " + figures
	}
	return figures
}

// levelsOf words contests in which nothing was compared, with a statement for each contender.
func levelsOf(contests []*contest) []string {
	var names []string
	clauses := map[string][]string{}
	for _, c := range contests {
		values := map[string][]float64{}
		for _, l := range c.lineups {
			for _, who := range l.ranked {
				values[who.name] = append(values[who.name], who.Value)
				if !slices.Contains(names, who.name) {
					names = append(names, who.name)
				}
			}
		}
		for name, own := range values {
			clause := c.name + " is " + roughRange(c.metric, own)
			if len(own) > 1 && len(c.table.Axes) > 0 {
				clause += ", depending on " + list(atMost(c.table.Axes, mostNames), "and")
			}
			clauses[name] = append(clauses[name], clause)
		}
	}
	var statements []string
	for i, name := range names {
		statement := list(atMost(clauses[name], mostClauses), "and")
		if name != "" {
			statement = "with " + name + ", " + statement
		}
		if i <= 1 {
			statement = capitalize(statement) // these two may begin a sentence
		}
		statements = append(statements, statement)
	}
	return statements
}

// absences words what the answer cannot do without: a subject that was not
// measured, a lone contender's missing rival, and any contender that only failed.
func absences(contests []*contest) []string {
	var sentences []string
	for _, c := range contests {
		compared := slices.ContainsFunc(c.lineups, func(l *lineup) bool { return len(l.ranked) > 1 })
		for _, who := range c.neverMeasured() {
			r := who.cell.NotOK[0]
			switch {
			case who.name != "" && who.name == c.subject:
				sentences = append(sentences, fmt.Sprintf("Not answered, as %s %s", who.name, whatBecameOf(r)))
			case !compared || r.Status == measure.Failed:
				sentences = append(sentences, fmt.Sprintf("%s %s", cmp.Or(who.name, "It"), whatBecameOf(r)))
			}
		}
	}
	return slices.Compact(sentences)
}

// allLackSubject reports whether the one that the question asks about has no figure anywhere.
func allLackSubject(contests []*contest) bool {
	for _, c := range contests {
		if c.subject == "" || !slices.Contains(contenderNames(c.neverMeasured()), c.subject) {
			return false
		}
	}
	return true
}

// neverMeasured lists the contenders that have no figure at any point, because they failed or were skipped.
func (c *contest) neverMeasured() []contender {
	seen := map[string]bool{}
	for _, l := range c.lineups {
		for _, who := range l.ranked {
			seen[who.name] = true
		}
	}
	var missing []contender
	for _, l := range c.lineups {
		for _, who := range l.absent {
			if !seen[who.name] && len(who.cell.NotOK) > 0 {
				seen[who.name] = true
				missing = append(missing, who)
			}
		}
	}
	return missing
}

// whatBecameOf ends a sentence about a trial with its cause. The remedy, after a semicolon, is in the notes.
func whatBecameOf(r *measure.Record) string {
	cause, _, _ := strings.Cut(r.Reason, "\n")
	cause, _, _ = strings.Cut(cause, "; ")
	verb := "failed"
	if r.Status == measure.Skipped {
		verb = "was skipped"
	}
	return strings.TrimRight(verb+": "+cause, ":.? ") + "."
}

// unmetRequirements says whether the loads of a suite kept to their --require bounds.
func unmetRequirements(contests []*contest) []string {
	type key struct{ impl, bound string }
	var order []key
	var bounds []string
	missed, tried := map[key]int{}, map[key]int{}
	for _, t := range tablesOf(contests) {
		for _, r := range recordsOf(t) {
			// A capacity is by definition a rate at which they were met.
			if r.Capacity != nil {
				continue
			}
			for _, requirement := range r.Requirements {
				k := key{r.Impl, requirement.Bound}
				if tried[k] == 0 {
					order = append(order, k)
				}
				if !slices.Contains(bounds, k.bound) {
					bounds = append(bounds, k.bound)
				}
				tried[k]++
				if !requirement.Met {
					missed[k]++
				}
			}
		}
	}
	var clauses []string
	for _, k := range order {
		if missed[k] > 0 {
			clauses = append(clauses, fmt.Sprintf("%s did not meet %s in %d of %s", cmp.Or(k.impl, "The load"), k.bound, missed[k], count(tried[k], "trial")))
		}
	}
	switch {
	case len(clauses) > 0:
		return []string{strings.Join(atMost(clauses, mostClauses), "; ") + "."}
	case len(bounds) > 0:
		return []string{"Every trial met " + list(atMost(bounds, mostClauses), "and") + "."}
	}
	return nil
}

func tablesOf(contests []*contest) []*stats.Table {
	var tables []*stats.Table
	for _, c := range contests {
		tables = append(tables, c.table)
	}
	return slices.Compact(tables)
}
