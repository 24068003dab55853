package report

import (
	"cmp"
	"slices"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// A contest is one benchmark's evidence on a question, in one metric: who is
// ahead at each point of its sweep. This file decides that, and answer.go words it.
type contest struct {
	table   *stats.Table
	metric  stats.Metric
	name    string // the metric in words
	scope   string // what all contenders had in common, such as "the go client"
	lineups []*lineup
}

// A lineup is the contenders at one point, and how they stand.
type lineup struct {
	params measure.Params
	ranked []contender // those with a figure, the best first
	absent []contender

	outcome       outcome
	ahead, behind []contender      // if decided; otherwise all that were compared are ahead
	decisive      stats.Difference // of the best that is behind, or else the least settled one
}

type contender struct {
	name string
	cell *stats.Cell
	stats.Estimate
}

type outcome int

const (
	uncompared outcome = iota // there is one contender, or the metric has no better side
	decided
	tied
	tooClose // too noisy to tell, or too few repeats
)

// contestsOf returns a contest for each metric that a table's question goes by.
func contestsOf(t *stats.Table) []*contest {
	var metrics []stats.Metric
	for _, name := range t.View.Question.By {
		if slices.Contains(t.Metrics, stats.Metric(name)) {
			metrics = append(metrics, stats.Metric(name))
		}
	}
	if all := shown(t); len(t.View.Question.By) == 0 && len(all) > 0 {
		metrics = all[:1]
	}
	var contests []*contest
	for _, m := range metrics {
		c := &contest{table: t, metric: m, name: label(m, termsOfTable(t))}
		c.enterAll()
		for _, l := range c.lineups {
			l.judge(m, t.View.Question.Subject)
		}
		contests = append(contests, c)
	}
	return contests
}

// enterAll sorts the table's cells into lineups. Only one thing varies within a
// lineup: where servers meet several clients, or the values of a parameter are
// compared, the other side is held to that of the table's baseline.
func (c *contest) enterAll() {
	t := c.table
	among, baseline := t.View.Question.Among, t.First(t.Baseline())
	if baseline == nil {
		return
	}
	x, _ := crossingOf(t)
	crossed := len(x.servers) > 1 && len(x.commands) > 1
	byParameter := slices.Contains(t.Axes, among)

	index := map[string]*lineup{}
	for _, p := range t.Points {
		for _, impl := range p.Impls {
			name, params, first := impl, p.Params, t.First(impl)
			counts := true
			switch {
			case byParameter:
				name, params = valueName(p.Params, among), without(p.Params, among)
				counts = impl == baseline.Impl
				if len(t.Impls) > 1 {
					c.scope = baseline.Impl
				}
			case crossed && among == measure.AmongCommands:
				name, counts = first.Command, first.Server == baseline.Server
				c.scope = "the " + baseline.Server + " server"
			case crossed:
				name, counts = first.Server, first.Command == baseline.Command
				c.scope = "the " + baseline.Command + " client"
			}
			if !counts {
				continue
			}
			key := params.String()
			if index[key] == nil {
				index[key] = &lineup{params: params}
				c.lineups = append(c.lineups, index[key])
			}
			index[key].enter(contender{name, p.Cells[impl], p.Cells[impl].Estimate(c.metric)})
		}
	}
}

// valueName names a contender by its value of a parameter. A bare number would say too little.
func valueName(params measure.Params, name string) string {
	value, _ := params.Get(name)
	if value == "" || value[0] >= '0' && value[0] <= '9' {
		return name + "=" + value
	}
	return value
}

func (l *lineup) enter(c contender) {
	if c.N > 0 {
		l.ranked = append(l.ranked, c)
	} else {
		l.absent = append(l.absent, c)
	}
}

// judge ranks the contenders, and parts those that are shown to be worse than the
// best from those that are not. A subject is held against its strongest rival alone.
func (l *lineup) judge(m stats.Metric, subject string) {
	if m.Worse() == 0 {
		return
	}
	slices.SortStableFunc(l.ranked, func(a, b contender) int { return cmp.Compare(m.Worse()*a.Value, m.Worse()*b.Value) })
	if len(l.ranked) < 2 {
		return
	}
	compared := l.ranked
	if i := slices.IndexFunc(l.ranked, func(c contender) bool { return c.name == subject }); i >= 0 {
		compared = []contender{l.ranked[0], l.ranked[max(i, 1)]}
	}
	worse := stats.More
	if m.Worse() < 0 {
		worse = stats.Less
	}

	best := compared[0]
	l.ahead, l.outcome = []contender{best}, tied
	var leastSettled stats.Difference
	for _, c := range compared[1:] {
		// The best was picked from many, and one of many is ahead by chance.
		d := c.cell.AgainstAmong(best.cell, m, 2*(len(l.ranked)-1))
		if d.Verdict == worse {
			if l.behind == nil {
				l.decisive = d
			}
			l.behind = append(l.behind, c)
			continue
		}
		l.ahead = append(l.ahead, c)
		// Pairs that contradict the medians settle nothing either.
		if d.Verdict != stats.Same {
			l.outcome = tooClose
		}
		if len(l.ahead) == 2 || d.Within() > leastSettled.Within() {
			leastSettled = d
		}
	}
	if l.behind != nil {
		l.outcome = decided
	} else {
		l.decisive = leastSettled
	}
}

// A claim is the points of a contest that came out alike.
type claim struct {
	*contest
	alike []*lineup
}

// claims groups the lineups of one outcome by who is ahead and who behind.
func (c *contest) claims(of outcome) []claim {
	var claims []claim
	for _, l := range c.lineups {
		if l.outcome != of || len(l.ranked) == 0 {
			continue
		}
		i := slices.IndexFunc(claims, func(other claim) bool { return other.alike[0].sameSides(l) })
		if i < 0 {
			i = len(claims)
			claims = append(claims, claim{contest: c})
		}
		claims[i].alike = append(claims[i].alike, l)
	}
	return claims
}

func (l *lineup) sameSides(other *lineup) bool {
	same := func(a, b []contender) bool {
		return slices.Equal(slices.Sorted(slices.Values(contenderNames(a))), slices.Sorted(slices.Values(contenderNames(b))))
	}
	return same(l.ahead, other.ahead) && same(l.behind, other.behind)
}

// typical returns the lineup with the middle margin, so that what stands for a claim is not its best case.
func (c claim) typical() *lineup {
	byMargin := slices.SortedStableFunc(slices.Values(c.alike), func(a, b *lineup) int { return cmp.Compare(a.margin(), b.margin()) })
	return byMargin[(len(byMargin)-1)/2]
}

// margin returns how many times better the best is than the best of those behind, or 0 if there is no such ratio.
func (l *lineup) margin() float64 {
	if l.outcome != decided || !hasRatio(l.decisive) || min(l.ahead[0].Value, l.behind[0].Value) <= 0 {
		return 0
	}
	return max(1+l.decisive.Fraction, 1/(1+l.decisive.Fraction))
}

func contenderNames(contenders []contender) []string {
	names := make([]string, len(contenders))
	for i, c := range contenders {
		names[i] = c.name
	}
	return names
}
