package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
)

// A barGroup is a chart of things that have names. Its bars lie on their sides
// and are HTML, so that a name of any length wraps and is never cut.
type barGroup struct {
	Title, Subtitle string
	Bars            []bar
}

type bar struct {
	Name, Value string
	Colour      int
	Ahead       bool

	// In percent of the group's width. From and Span are the interval.
	Length, From, Span string

	estimate stats.Estimate
}

// The colours of bars in an answer.
const (
	aheadColour  = 0
	behindColour = 7
)

func (g *barGroup) add(name string, m stats.Metric, e stats.Estimate, colour int) {
	g.Bars = append(g.Bars, bar{Name: name, Value: quantity(m, e.Value), Colour: colour % colours, estimate: e})
}

// scaled lays out the bars from zero. An interval may run off the end, so that one
// wild repeat does not shrink every bar.
func (g barGroup) scaled() barGroup {
	var longest, furthest float64
	for _, b := range g.Bars {
		longest = max(longest, b.estimate.Value)
		if b.estimate.Bounded() {
			furthest = max(furthest, b.estimate.Hi)
		}
	}
	end := cmp.Or(max(longest, min(furthest, 1.5*longest)), 1)
	share := func(v float64) float64 { return 100 * min(max(v/end, 0), 1) }
	for i, b := range g.Bars {
		e := b.estimate
		g.Bars[i].Length = fmt.Sprintf("%.1f", share(e.Value))
		if e.Bounded() && e.Lo < e.Hi {
			g.Bars[i].From = fmt.Sprintf("%.1f", share(e.Lo))
			g.Bars[i].Span = fmt.Sprintf("%.1f", share(e.Hi)-share(e.Lo))
		}
	}
	return g
}

// chartOfContests draws an answer. One metric over a sweep of numbers is a line for
// each contender. Anything else is a group of bars for each claim of the answer.
func chartOfContests(contests []*contest) (*panel, []barGroup) {
	if p := lineChartOf(contests); p != nil {
		return p, nil
	}
	const mostGroups = 6
	var groups []barGroup
	// Each contest gets a place before any gets a second, and within each what is settled comes first.
	for round := range mostGroups {
		for _, c := range contests {
			if own := c.barGroups(); round < len(own) && len(groups) < mostGroups {
				groups = append(groups, own[round])
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b barGroup) int {
		place := func(g barGroup) int {
			return slices.IndexFunc(contests, func(c *contest) bool { return capitalize(c.name) == g.Title })
		}
		return cmp.Compare(place(a), place(b))
	})
	return nil, groups
}

func lineChartOf(contests []*contest) *panel {
	c := contests[0]
	t := c.table
	paint := painter{Table: t, colours: assignColours(map[string]int{}, t.Impls)}
	const fewestPoints = 3
	if len(contests) > 1 || c.scope != "" || len(t.Axes) != 1 || len(c.lineups) < fewestPoints || len(t.Impls) > colours || paint.longestAxis() == "" {
		return nil
	}
	p := &panel{Legend: paint.legend()}
	p.add(paint.sweepChart(c.metric, t.Axes[0], t.Points))
	return p.orNil()
}

// mostAnswerBars is how many bars a group has in an answer. The details have the rest.
const mostAnswerBars = 12

func (c *contest) barGroups() []barGroup {
	var groups []barGroup
	for _, of := range []outcome{decided, tied, tooClose} {
		for _, own := range c.claims(of) {
			groups = append(groups, c.barsAt(own.typical()))
		}
	}
	if groups != nil {
		return groups
	}
	// Nothing was compared, so the points of the sweep stand side by side.
	g := barGroup{Title: capitalize(c.name), Subtitle: betterSide(c.metric)}
	for _, l := range c.lineups {
		for _, who := range l.ranked {
			g.add(strings.TrimSpace(who.name+" "+c.words.point(l.params, "")), c.metric, who.Estimate, aheadColour)
		}
	}
	if len(g.Bars) < 2 {
		return nil // a lone bar compares with nothing
	}
	return []barGroup{g.shortened(mostAnswerBars).scaled()}
}

func (c *contest) barsAt(l *lineup) barGroup {
	remarks := []string{c.words.point(l.params, ""), betterSide(c.metric)}
	if l.outcome == tooClose {
		remarks[1] = "too noisy to tell"
	}
	g := barGroup{Title: capitalize(c.name), Subtitle: strings.TrimPrefix(strings.Join(remarks, ", "), ", ")}
	for i, who := range l.ranked {
		g.add(who.name, c.metric, who.Estimate, behindColour)
		if l.outcome == decided && slices.Contains(contenderNames(l.ahead), who.name) {
			g.Bars[i].Colour, g.Bars[i].Ahead = aheadColour, true
		}
	}
	return g.shortened(mostAnswerBars).scaled()
}

func (g barGroup) shortened(most int) barGroup {
	if len(g.Bars) > most {
		g.Subtitle = strings.TrimPrefix(fmt.Sprintf("%s, the first %d of %d", g.Subtitle, most, len(g.Bars)), ", ")
		g.Bars = g.Bars[:most]
	}
	return g
}

func betterSide(m stats.Metric) string {
	switch {
	case m.Worse() > 0:
		return "less is better"
	case m.Worse() < 0:
		return "more is better"
	}
	return ""
}

// barCharts draws the first metrics of a table whose points are not numbers.
func (p *painter) barCharts() []barGroup {
	if p.longestAxis() != "" || len(p.Points) == 1 && len(p.Impls) == 1 {
		return nil // a lone bar compares with nothing
	}
	const mostMetrics, mostBars = 3, 60
	var groups []barGroup
	for i, m := range shown(p.Table) {
		if i > 0 && (len(groups) == mostMetrics || m.Worse() == 0) {
			continue
		}
		g := barGroup{Title: capitalize(label(m, termsOfTable(p.Table))), Subtitle: betterSide(m)}
		for _, point := range p.Points {
			for _, impl := range point.Impls {
				if e := point.Cells[impl].Estimate(m); e.N > 0 {
					g.add(barName(point, impl, len(p.Impls) > 1), m, e, p.colours[impl])
				}
			}
		}
		if len(g.Bars) > 0 {
			groups = append(groups, g.shortened(mostBars).scaled())
		}
	}
	return groups
}

func barName(point *stats.Point, impl string, withImpl bool) string {
	var words []string
	for _, param := range point.Params {
		words = append(words, valueName(point.Params, param.Name))
	}
	if withImpl {
		words = append(words, impl)
	}
	return strings.Join(words, ", ") + troubles(point.Cells[impl])
}
