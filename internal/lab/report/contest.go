package report

import (
	"cmp"
	"slices"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// A contest is one benchmark's evidence on a question, in one metric. It says who is ahead at
// each point of the sweep. This file decides that, and answer.go words it.
type contest struct {
	table    *stats.Table
	metric   stats.Metric
	name     string // the metric in words
	scope    string // what all contenders had in common, such as "the go client"
	words    wording
	subject  string // the contender that the question is about, if any
	rankings []*ranking
}

// A ranking orders the contenders at one point.
type ranking struct {
	params measure.Params
	ranked []contender // those with a figure, the best first
	absent []contender // those without one

	// The rest is set by rank.
	outcome      outcome
	behind       []contender // those shown to be worse than the best
	ahead        []contender // the best, and the others that beat all of behind
	inconclusive []contender // those shown to be neither worse than the best nor the same
	compared     int         // how many of ranked were compared

	againstBest map[string]stats.Difference // by the name of a contender
}

// A contender is one of the things that a question compares, with its figure at one point.
type contender struct {
	name string
	cell *stats.Cell
	stats.Estimate
}

// An outcome is the result of a ranking.
type outcome int

const (
	uncompared outcome = iota // there is only one contender, or the metric has no better side
	decided                   // some contender is shown to be worse than the best
	tied                      // all are the same, within stats.Margin
	tooClose                  // too noisy to tell, or too few repeats
)

// contestsOf returns a contest for each metric that a table's question goes by.
func contestsOf(t *stats.Table) []*contest {
	var metrics []stats.Metric
	for _, name := range t.View.Question.By {
		if slices.Contains(t.Metrics, stats.Metric(name)) {
			metrics = append(metrics, stats.Metric(name))
		}
	}

	if all := shownMetrics(t); len(t.View.Question.By) == 0 && len(all) > 0 {
		metrics = all[:1]
	}
	var contests []*contest
	for _, m := range metrics {
		c := &contest{table: t, metric: m, name: label(m, tableLabelContext(t)), words: t.View.Words}
		c.subject = c.words.name(t.View.Question.Subject)
		c.buildRankings()
		for _, r := range c.rankings {
			r.rank(m, c.subject)
		}
		contests = append(contests, c)
	}
	return contests
}

// buildRankings sorts the table's cells into rankings, with one for each point. It does not
// yet rank them.
func (c *contest) buildRankings() {
	t := c.table
	if t.First(t.Baseline()) == nil {
		return
	}
	chosen := c.selectContenders()
	c.scope = chosen.scope

	index := map[string]*ranking{}
	for _, p := range t.Points {
		params := p.Params
		for _, name := range chosen.ownParams {
			params = without(params, name)
		}
		key := params.String()

		for _, impl := range p.Impls {
			name, ok := chosen.nameOf(p, t.First(impl))
			if !ok {
				continue
			}
			if index[key] == nil {
				index[key] = &ranking{params: params}
				c.rankings = append(c.rankings, index[key])
			}
			cell := p.Cells[impl]
			index[key].add(contender{c.words.name(name), cell, cell.Estimate(c.metric)})
		}
	}
}

// A selection says which cells of a table are the contenders of a question.
type selection struct {
	// nameOf returns the name under which a cell competes, or false if it takes no part. The
	// record is the first of the cell's implementation.
	nameOf func(*stats.Point, *measure.Record) (name string, ok bool)

	ownParams []string // the axes that tell contenders apart, and so do not make a new point
	scope     string   // what is held fixed, in words
}

// selectContenders chooses the contenders so that only one thing varies among them. If the
// table varies a second thing, that is held to its value in the baseline.
func (c *contest) selectContenders() selection {
	t := c.table
	among := t.View.Question.Among
	baseline := t.First(t.Baseline())

	if slices.Contains(t.Axes, among) {
		s := selection{ownParams: []string{among}}
		s.nameOf = func(p *stats.Point, r *measure.Record) (string, bool) {
			return valueName(p.Params, among), r.Impl == baseline.Impl
		}
		if len(t.Impls) > 1 {
			s.scope = c.words.name(baseline.Impl)
		}
		return s
	}

	s := selection{ownParams: settingsOfImpls(t)}
	x, _ := crossTableOf(t) // it need not be small enough to draw
	switch {
	case len(x.servers) <= 1 || len(x.commands) <= 1:
		s.nameOf = func(_ *stats.Point, r *measure.Record) (string, bool) { return r.Impl, true }
	case among == measure.AmongCommands:
		s.nameOf = func(_ *stats.Point, r *measure.Record) (string, bool) { return r.Command, r.Server == baseline.Server }
		s.scope = "the " + c.words.name(baseline.Server) + " server"
	default:
		s.nameOf = func(_ *stats.Point, r *measure.Record) (string, bool) { return r.Server, r.Command == baseline.Command }
		s.scope = "the " + c.words.name(baseline.Command) + " client"
	}
	return s
}

// settingsOfImpls lists the axes that have only one value for each implementation. An example
// is two commands that each print their number of threads. Such a parameter is part of how
// they differ, so it must not keep them from being compared.
func settingsOfImpls(t *stats.Table) []string {
	type setting struct{ impl, name string }
	first := map[setting]string{}
	varies := map[string]bool{}
	for _, r := range recordsOf(t) {
		for _, param := range r.Params {
			value, seen := first[setting{r.Impl, param.Name}]
			if !seen {
				first[setting{r.Impl, param.Name}] = param.Value
			} else if value != param.Value {
				varies[param.Name] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(t.Axes), func(name string) bool { return varies[name] })
}

// recordsOf returns each of a table's records once. One without figures may be in several
// cells.
func recordsOf(t *stats.Table) []*measure.Record {
	var records []*measure.Record
	seen := map[*measure.Record]bool{}
	for _, p := range t.Points {
		for _, impl := range p.Impls {
			for _, r := range slices.Concat(p.Cells[impl].OK, p.Cells[impl].NotOK) {
				if !seen[r] {
					seen[r] = true
					records = append(records, r)
				}
			}
		}
	}
	return records
}

// valueName names a contender by its value of a parameter. A number gets the parameter's name
// too, as in "threads=2".
func valueName(params measure.Params, name string) string {
	value, _ := params.Get(name)
	if value == "" || value[0] >= '0' && value[0] <= '9' {
		return name + "=" + value
	}
	return value
}

// add adds a contender, as ranked if it has a figure and otherwise as absent.
func (r *ranking) add(c contender) {
	if c.N > 0 {
		r.ranked = append(r.ranked, c)
	} else {
		r.absent = append(r.absent, c)
	}
}

// rank sorts the contenders, and finds those that are shown to be worse than the best. If the
// question has a subject, only that and its strongest rival are compared.
func (r *ranking) rank(m stats.Metric, subject string) {
	if m.Worse() == 0 {
		return
	}
	slices.SortStableFunc(r.ranked, func(a, b contender) int { return cmp.Compare(m.Worse()*a.Value, m.Worse()*b.Value) })
	if len(r.ranked) < 2 {
		return
	}

	compared := r.ranked
	if i := slices.IndexFunc(r.ranked, func(c contender) bool { return c.name == subject }); i >= 0 {
		compared = []contender{r.ranked[0], r.ranked[max(i, 1)]}
	}
	r.compare(m, compared)

	switch {
	case r.behind != nil:
		r.outcome = decided
	case r.inconclusive != nil:
		r.outcome = tooClose
	default:
		r.outcome = tied
	}
}

// compare compares the first contender with each of the others, and sorts them into sides.
func (r *ranking) compare(m stats.Metric, contenders []contender) {
	worse := stats.More
	if m.Worse() < 0 {
		worse = stats.Less
	}

	// One of many contenders is ahead by chance, so the intervals widen with their number.
	against := func(c, base contender) stats.Difference {
		return c.cell.AgainstAmong(base.cell, m, 2*(len(r.ranked)-1))
	}

	best := contenders[0]
	r.compared = len(contenders)
	r.againstBest = map[string]stats.Difference{}
	var notBehind []contender
	for _, c := range contenders[1:] {
		d := against(c, best)
		r.againstBest[c.name] = d
		if d.Verdict == worse {
			r.behind = append(r.behind, c)
			continue
		}
		notBehind = append(notBehind, c)
		// This includes one whose pairs are better than the best's, although its median is not.
		if d.Verdict != stats.Same {
			r.inconclusive = append(r.inconclusive, c)
		}
	}

	r.ahead = []contender{best}
	for _, c := range notBehind {
		// To be named with the best, it must itself beat all that are behind.
		if !slices.ContainsFunc(r.behind, func(other contender) bool { return against(other, c).Verdict != worse }) {
			r.ahead = append(r.ahead, c)
		}
	}
}

// decidingDifference returns the comparison that the outcome rests on. For a decided ranking
// that is the best against the best loser. Otherwise it is the one with the widest interval.
func (r *ranking) decidingDifference() stats.Difference {
	if r.outcome == decided {
		return r.againstBest[r.behind[0].name]
	}
	widest := slices.MaxFunc(r.ahead[1:], func(a, b contender) int {
		return cmp.Compare(r.againstBest[a.name].Within(), r.againstBest[b.name].Within())
	})
	return r.againstBest[widest.name]
}

// margin returns how many times better the best is than the best loser, or 0 if there is no
// such ratio.
func (r *ranking) margin() float64 {
	if r.outcome != decided || min(r.ahead[0].Value, r.behind[0].Value) <= 0 {
		return 0
	}

	// Prefer the ratio of the pairs to that of the medians. Pairs were compared only with the
	// best, so there is none if commonClaim has left the best out.
	ratio := r.behind[0].Value / r.ahead[0].Value
	if d := r.decidingDifference(); hasRatio(d) && r.ahead[0].name == r.ranked[0].name {
		ratio = 1 + d.Fraction
	}
	return max(ratio, 1/ratio)
}

func contenderNames(contenders []contender) []string {
	names := make([]string, len(contenders))
	for i, c := range contenders {
		names[i] = c.name
	}
	return names
}
