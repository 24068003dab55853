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
	words   wording
	subject string // the contender that the question is about, if any
	lineups []*lineup
}

// A lineup is the contenders at one point, and how they stand.
type lineup struct {
	params measure.Params
	ranked []contender // those with a figure, the best first
	absent []contender

	outcome       outcome
	ahead, behind []contender // if decided; otherwise all that were compared are ahead
	unsettled     []contender // neither behind the best, nor the same
	compared      int         // how many of the ranked
	againstBest   map[string]stats.Difference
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
		c := &contest{table: t, metric: m, name: label(m, termsOfTable(t)), words: t.View.Words}
		c.subject = c.words.name(t.View.Question.Subject)
		c.enterAll()
		for _, l := range c.lineups {
			l.judge(m, c.subject)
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

	var ownSettings []string
	if !byParameter {
		ownSettings = settingsOfImpls(t)
	}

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
					c.scope = c.words.name(baseline.Impl)
				}
			case crossed && among == measure.AmongCommands:
				name, counts = first.Command, first.Server == baseline.Server
				c.scope = "the " + c.words.name(baseline.Server) + " server"
			case crossed:
				name, counts = first.Server, first.Command == baseline.Command
				c.scope = "the " + c.words.name(baseline.Command) + " client"
			}
			if !counts {
				continue
			}
			for _, setting := range ownSettings {
				params = without(params, setting)
			}
			key := params.String()
			if index[key] == nil {
				index[key] = &lineup{params: params}
				c.lineups = append(c.lineups, index[key])
			}
			index[key].enter(contender{c.words.name(name), p.Cells[impl], p.Cells[impl].Estimate(c.metric)})
		}
	}
}

// settingsOfImpls lists the axes of which each implementation has one value. Such
// a parameter is what makes them differ, as when two commands print their count of
// threads, so it must not keep them from being compared.
func settingsOfImpls(t *stats.Table) []string {
	type setting struct{ impl, name string }
	first, varies := map[setting]string{}, map[string]bool{}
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

// recordsOf returns each of a table's records once, although one without figures may stand at several points.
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

	// The best was picked from many, and one of many is ahead by chance.
	against := func(c, base contender) stats.Difference {
		return c.cell.AgainstAmong(base.cell, m, 2*(len(l.ranked)-1))
	}

	best := compared[0]
	l.compared, l.againstBest = len(compared), map[string]stats.Difference{}
	var level []contender
	for _, c := range compared[1:] {
		d := against(c, best)
		l.againstBest[c.name] = d
		if d.Verdict == worse {
			l.behind = append(l.behind, c)
			continue
		}
		level = append(level, c)
		// Pairs that contradict the medians settle nothing either.
		if d.Verdict != stats.Same {
			l.unsettled = append(l.unsettled, c)
		}
	}
	l.ahead = []contender{best}
	for _, c := range level {
		// To be named with the best, it must itself beat all that are behind.
		if !slices.ContainsFunc(l.behind, func(other contender) bool { return against(other, c).Verdict != worse }) {
			l.ahead = append(l.ahead, c)
		}
	}
	switch {
	case l.behind != nil:
		l.outcome = decided
	case l.unsettled != nil:
		l.outcome = tooClose
	default:
		l.outcome = tied
	}
}

// decisive returns the comparison that the outcome rests on: that of the best
// with the next, or else the least settled one.
func (l *lineup) decisive() stats.Difference {
	if l.outcome == decided {
		return l.againstBest[l.behind[0].name]
	}
	widest := slices.MaxFunc(l.ahead[1:], func(a, b contender) int {
		return cmp.Compare(l.againstBest[a.name].Within(), l.againstBest[b.name].Within())
	})
	return l.againstBest[widest.name]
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
	if of == decided && len(claims) > 1 {
		if common, ok := commonGround(claims); ok {
			return []claim{common}
		}
	}
	return claims
}

// commonGround returns what several claims all say, if some contenders beat some others in each.
func commonGround(claims []claim) (claim, bool) {
	var all []*lineup
	for _, c := range claims {
		all = append(all, c.alike...)
	}
	always := func(side func(*lineup) []contender, of *lineup) []contender {
		return slices.DeleteFunc(slices.Clone(side(of)), func(who contender) bool {
			return slices.ContainsFunc(claims, func(c claim) bool { return !slices.Contains(contenderNames(side(c.alike[0])), who.name) })
		})
	}
	common := claim{contest: claims[0].contest}
	for _, l := range all {
		narrowed := *l
		narrowed.ahead = always(func(l *lineup) []contender { return l.ahead }, l)
		narrowed.behind = always(func(l *lineup) []contender { return l.behind }, l)
		if len(narrowed.ahead) == 0 || len(narrowed.behind) == 0 {
			return claim{}, false
		}
		common.alike = append(common.alike, &narrowed)
	}
	return common, true
}

func (l *lineup) sameSides(other *lineup) bool {
	same := func(a, b []contender) bool {
		return slices.Equal(slices.Sorted(slices.Values(contenderNames(a))), slices.Sorted(slices.Values(contenderNames(b))))
	}
	return l.outcome == other.outcome && same(l.ahead, other.ahead) && same(l.behind, other.behind)
}

// typical returns the lineup with the middle margin, so that what stands for a claim is not its best case.
func (c claim) typical() *lineup {
	byMargin := slices.SortedStableFunc(slices.Values(c.alike), func(a, b *lineup) int { return cmp.Compare(a.margin(), b.margin()) })
	return byMargin[(len(byMargin)-1)/2]
}

// margin returns how many times better the best is than the best of those behind, or 0 if there is no such ratio.
func (l *lineup) margin() float64 {
	if l.outcome != decided || min(l.ahead[0].Value, l.behind[0].Value) <= 0 {
		return 0
	}
	// The pairs were compared only with the best, which common ground may leave out.
	ratio := l.behind[0].Value / l.ahead[0].Value
	if d := l.decisive(); hasRatio(d) && l.ahead[0].name == l.ranked[0].name {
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
