package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// These limits keep an answer to a sentence or two. The details have the rest.
const (
	maxStatements = 4 // each about one set of winners
	maxClauses    = 4 // in a statement, each about one metric
	maxNames      = 3
)

// conclusions says who is ahead, and in what. The first statement is a sentence of its own,
// and the others share a second.
func conclusions(contests []*contest) []string {
	if allLackSubject(contests) {
		return []string{"The chart has the others."}
	}

	var claims, ties []claim
	for i, c := range contests {
		own, level := c.claims(decided), c.claims(tied)
		// The first contest matters most, so its figures are given even if they settle nothing.
		if i == 0 && len(own)+len(level) == 0 {
			own = c.claims(tooClose)
		}
		claims = append(claims, own...)
		ties = append(ties, level...)
	}
	statements := statementsOf(append(claims, ties...))

	// A figure that was compared with nothing is given only if its contest has no comparison at all.
	alone := slices.DeleteFunc(slices.Clone(contests), func(c *contest) bool {
		return slices.ContainsFunc(c.rankings, func(r *ranking) bool { return r.outcome != uncompared })
	})
	statements = append(statements, uncomparedStatements(alone)...)

	if len(statements) == 0 {
		return []string{"Too many repeats failed to give a figure."}
	}
	if len(statements) > maxStatements {
		statements = append(statements[:maxStatements], "the details have the rest")
	}
	sentences := []string{statements[0] + "."}
	if len(statements) > 1 {
		sentences = append(sentences, strings.Join(statements[1:], "; ")+".")
	}
	return sentences
}

// statementsOf returns one statement for each set of winners and losers, such as "a beats b on
// time (…) and memory (…)". Names are never capitalized, because they are the suite's own.
func statementsOf(claims []claim) []string {
	var statements []string
	for _, group := range groupBy(claims, func(c claim) sides { return c.alike[0].sides() }) {
		statements = append(statements, statementOf(group))
	}
	return statements
}

// statementOf words claims that have the same winners and losers. If they all hold at the same
// points, it names those points only once.
func statementOf(claims []claim) string {
	where := claims[0].where()
	sayOnce := len(claims) > 1 && where != "" && !slices.ContainsFunc(claims, func(c claim) bool { return c.where() != where })
	lead := sidesText(claims[0].typical())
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
	return lead + " on " + joinList(atMost(clauses, maxClauses), "and")
}

// sidesText words the outcome of a ranking, as in "a and b beat c".
func sidesText(r *ranking) string {
	ahead := joinList(atMost(contenderNames(r.ahead), maxNames), "and")
	switch r.outcome {
	case tied:
		return ahead + " are level"
	case tooClose:
		return ahead + " could not be told apart"
	}

	verb := " beats "
	if len(r.ahead) > 1 {
		verb = " beat "
	}
	others := r.compared - len(r.ahead)
	switch {
	case len(r.behind) < maxNames:
		return ahead + verb + joinList(contenderNames(r.behind), "and")
	case len(r.behind) < others:
		return fmt.Sprintf("%s%s%d of the other %d", ahead, verb, len(r.behind), others)
	}
	return fmt.Sprintf("%s%sthe other %d", ahead, verb, len(r.behind))
}

// where names the points at which a claim holds. It returns "" if that is all of them.
func (c claim) where() string {
	var some, all []measure.Params
	for _, r := range c.alike {
		some = append(some, r.params)
	}
	for _, r := range c.rankings {
		if len(r.ranked) > 0 {
			all = append(all, r.params)
		}
	}
	return c.words.whereAmong(some, all)
}

// figures returns the numbers behind a claim, as in "1 µs against 3 µs". The first covers all
// the winners, and the second is that of the best loser.
func (c claim) figures() string {
	// These have a value for each point.
	var best, next, margins []float64
	var ahead []float64 // the best and the worst of the winners
	for _, r := range c.alike {
		first, last := r.ahead[0], r.ahead[len(r.ahead)-1]
		best = append(best, first.Value)
		ahead = append(ahead, first.Value)
		margins = append(margins, r.margin())
		if r.outcome == decided {
			ahead = append(ahead, last.Value)
			next = append(next, r.behind[0].Value)
		} else {
			next = append(next, last.Value)
		}
	}

	r := c.typical()
	isPlainPair := len(c.alike) == 1 && len(r.ahead) <= 2
	if r.outcome == tied || r.outcome == tooClose && !isPlainPair {
		return roughRange(c.metric, append(best, next...))
	}

	// If the sweep changes the figures many times over, two wide ranges would say less than
	// their ratio. A percentage is always given as it is.
	const wideSweep = 3
	hasRatios := slices.Min(margins) > 0
	isShare := strings.HasSuffix(string(c.metric), "_percent")
	if r.outcome == decided && hasRatios && !isShare && slices.Max(best) > wideSweep*slices.Min(best) {
		return "by " + roughRange("", margins) + " times"
	}

	own, other := roughRange(c.metric, ahead), roughRange(c.metric, next)
	if own == other && len(c.alike) == 1 { // it takes more digits to tell them apart
		own, other = quantity(c.metric, best[0]), quantity(c.metric, next[0])
	}
	figures := own + " against " + other
	if len(r.behind) > 1 {
		figures += " or worse"
	}
	if hasRatios && slices.Max(margins) < 1+stats.Margin {
		return "narrowly: " + figures
	}
	return figures
}

// uncomparedStatements words contests in which nothing was compared. It returns a statement
// for each contender.
func uncomparedStatements(contests []*contest) []string {
	var names []string
	clauses := map[string][]string{}
	for _, c := range contests {
		values := map[string][]float64{}
		for _, r := range c.rankings {
			for _, who := range r.ranked {
				values[who.name] = append(values[who.name], who.Value)
				if !slices.Contains(names, who.name) {
					names = append(names, who.name)
				}
			}
		}
		for name, own := range values {
			clause := c.name + " is " + roughRange(c.metric, own)
			if len(own) > 1 && len(c.table.Axes) > 0 {
				clause += ", depending on " + joinList(atMost(c.table.Axes, maxNames), "and")
			}
			clauses[name] = append(clauses[name], clause)
		}
	}

	var statements []string
	for i, name := range names {
		statement := joinList(atMost(clauses[name], maxClauses), "and")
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

// missingContenders returns a sentence for each contender without figures that the reader must
// know about. That is the question's subject, any that failed, and one that was skipped if it
// leaves nothing to compare.
func missingContenders(contests []*contest) []string {
	var sentences []string
	for _, c := range contests {
		compared := slices.ContainsFunc(c.rankings, func(r *ranking) bool { return len(r.ranked) > 1 })
		for _, who := range c.neverMeasured() {
			r := who.cell.NotOK[0]
			switch {
			case who.name != "" && who.name == c.subject:
				sentences = append(sentences, fmt.Sprintf("Not answered, as %s %s", who.name, failureText(r)))
			case !compared || r.Status == measure.Failed:
				sentences = append(sentences, fmt.Sprintf("%s %s", cmp.Or(who.name, "It"), failureText(r)))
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
	for _, r := range c.rankings {
		for _, who := range r.ranked {
			seen[who.name] = true
		}
	}
	var missing []contender
	for _, r := range c.rankings {
		for _, who := range r.absent {
			if !seen[who.name] && len(who.cell.NotOK) > 0 {
				seen[who.name] = true
				missing = append(missing, who)
			}
		}
	}
	return missing
}

// failureText ends a sentence about a trial that failed or was skipped, with the cause. It
// drops the remedy, which follows a semicolon in the reason. The notes show that.
func failureText(r *measure.Record) string {
	cause, _, _ := strings.Cut(r.Reason, "\n")
	cause, _, _ = strings.Cut(cause, "; ")
	verb := "failed"
	if r.Status == measure.Skipped {
		verb = "was skipped"
	}
	return strings.TrimRight(verb+": "+cause, ":.? ") + "."
}

// requirementSentences says whether the loads of a suite met their --require bounds. It
// returns nil if they have none.
func requirementSentences(contests []*contest) []string {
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
			who := cmp.Or(k.impl, "The load")
			clauses = append(clauses, fmt.Sprintf("%s did not meet %s in %d of %s", who, k.bound, missed[k],
				count(tried[k], "trial")))
		}
	}

	switch {
	case len(clauses) > 0:
		return []string{strings.Join(atMost(clauses, maxClauses), "; ") + "."}
	case len(bounds) > 0:
		return []string{"Every trial met " + joinList(atMost(bounds, maxClauses), "and") + "."}
	}
	return nil
}

// tablesOf returns the contests' tables, each once. The contests of one table are adjacent.
func tablesOf(contests []*contest) []*stats.Table {
	var tables []*stats.Table
	for _, c := range contests {
		tables = append(tables, c.table)
	}
	return slices.Compact(tables)
}
