package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
)

// A barGroup is a bar chart. Its bars are horizontal, and are HTML and not SVG, so that a long
// name wraps instead of being cut off.
type barGroup struct {
	Title, Subtitle string
	Bars            []bar
}

// A bar is one figure of a barGroup.
type bar struct {
	Name, Value string
	Colour      int
	Ahead       bool // it is a winner

	// These are in percent of the group's width, and are set by laidOut. From and Span give
	// the interval.
	Length, From, Span string

	estimate stats.Estimate
}

// The colours of bars in an answer.
const (
	aheadColour  = 0
	behindColour = 7
)

// add appends a bar for an estimate of a metric.
func (g *barGroup) add(name string, m stats.Metric, e stats.Estimate, colour int) {
	g.Bars = append(g.Bars, bar{Name: name, Value: quantity(m, e.Value), Colour: colour % numColours, estimate: e})
}

// laidOut sets the length of each bar. Bars start at zero. An interval may run off the end, so
// that one outlier does not shrink every bar.
func (g barGroup) laidOut() barGroup {
	var longest, furthest float64
	for _, b := range g.Bars {
		longest = max(longest, b.estimate.Value)
		if b.estimate.Bounded() {
			furthest = max(furthest, b.estimate.Hi)
		}
	}

	const maxOverhang = 1.5 // times the longest bar
	end := cmp.Or(max(longest, min(furthest, maxOverhang*longest)), 1)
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

// answerChart draws the chart of an answer, and returns one of two kinds. One metric over a
// sweep of numbers gives a line for each contender. Anything else gives a group of bars for
// each claim.
func answerChart(contests []*contest) (*panel, []barGroup) {
	if p := lineChartOf(contests); p != nil {
		return p, nil
	}

	// Each contest gets one group before any gets a second.
	const maxGroups = 6
	available := make([][]barGroup, len(contests))
	for i, c := range contests {
		available[i] = c.barGroups()
	}

	var groups []barGroup
	for round := range maxGroups {
		for _, own := range available {
			if round < len(own) && len(groups) < maxGroups {
				groups = append(groups, own[round])
			}
		}
	}

	// Put the groups of each contest together again.
	place := func(g barGroup) int {
		return slices.IndexFunc(contests, func(c *contest) bool { return capitalize(c.name) == g.Title })
	}
	slices.SortStableFunc(groups, func(a, b barGroup) int { return cmp.Compare(place(a), place(b)) })
	return nil, groups
}

// lineChartOf draws an answer as a line for each contender. It returns nil if lines do not suit it.
func lineChartOf(contests []*contest) *panel {
	c := contests[0]
	t := c.table
	paint := painter{Table: t, colours: assignColours(map[string]int{}, t.Impls)}

	const minPoints = 3
	isWholeTable := len(contests) == 1 && c.scope == ""
	isNumericSweep := len(t.Axes) == 1 && len(c.rankings) >= minPoints && paint.longestAxis() != ""
	if !isWholeTable || !isNumericSweep || len(t.Impls) > numColours {
		return nil
	}

	p := &panel{Legend: paint.legend()}
	p.add(paint.sweepChart(c.metric, t.Axes[0], t.Points))
	return p.orNil()
}

// maxAnswerBars is how many bars a group has in an answer. The details have the rest.
const maxAnswerBars = 12

// barGroups draws each claim of a contest at its typical point. The settled claims come first.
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
	for _, r := range c.rankings {
		for _, who := range r.ranked {
			g.add(strings.TrimSpace(who.name+" "+c.words.point(r.params, "")), c.metric, who.Estimate, aheadColour)
		}
	}

	if len(g.Bars) < 2 {
		return nil // a lone bar compares with nothing
	}
	return []barGroup{g.truncated(maxAnswerBars).laidOut()}
}

// barsAt draws the contenders of one ranking, with the winners highlighted.
func (c *contest) barsAt(r *ranking) barGroup {
	remark := betterSide(c.metric)
	if r.outcome == tooClose {
		remark = "too noisy to tell"
	}
	g := barGroup{Title: capitalize(c.name), Subtitle: joinNonEmpty(", ", c.words.point(r.params, ""), remark)}
	for i, who := range r.ranked {
		g.add(who.name, c.metric, who.Estimate, behindColour)
		if r.outcome == decided && slices.Contains(contenderNames(r.ahead), who.name) {
			g.Bars[i].Colour = aheadColour
			g.Bars[i].Ahead = true
		}
	}
	return g.truncated(maxAnswerBars).laidOut()
}

// truncated keeps the first bars, and says so in the subtitle.
func (g barGroup) truncated(limit int) barGroup {
	if len(g.Bars) > limit {
		g.Subtitle = joinNonEmpty(", ", g.Subtitle, fmt.Sprintf("the first %d of %d", limit, len(g.Bars)))
		g.Bars = g.Bars[:limit]
	}
	return g
}

// betterSide says in words which direction of a metric is good, or returns "" if neither is.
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
	const maxMetrics, maxBars = 3, 60
	var groups []barGroup
	for i, m := range shownMetrics(p.Table) {
		if i > 0 && (len(groups) == maxMetrics || m.Worse() == 0) {
			continue
		}
		g := barGroup{Title: titleOf(m, p.Table), Subtitle: betterSide(m)}
		for _, point := range p.Points {
			for _, impl := range point.Impls {
				if e := point.Cells[impl].Estimate(m); e.N > 0 {
					g.add(barName(point, impl, len(p.Impls) > 1), m, e, p.colours[impl])
				}
			}
		}
		if len(g.Bars) > 0 {
			groups = append(groups, g.truncated(maxBars).laidOut())
		}
	}
	return groups
}

// barName names the bar of an implementation at a point.
func barName(point *stats.Point, impl string, withImpl bool) string {
	var words []string
	for _, param := range point.Params {
		words = append(words, valueName(point.Params, param.Name))
	}
	if withImpl {
		words = append(words, impl)
	}
	return strings.Join(words, ", ") + failureSuffix(point.Cells[impl])
}
