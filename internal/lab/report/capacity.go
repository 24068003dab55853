package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// capacityFinding states the capacity, and what failed at the next rate. It returns "" if the
// search found no capacity.
func capacityFinding(r *measure.Record) string {
	held, found := r.Metrics[load.Capacity]
	if r.Capacity == nil || !found {
		return ""
	}
	operations := plural(cmp.Or(r.View.Op, "operation"))
	perHour := r.Metrics[load.CapacityPerHour]
	rate := fmt.Sprintf("%s %s a second, or %s an hour", withCommas(held), operations, withCommas(perHour))
	text := "The capacity is " + rate + "."
	if r.Capacity.Limit != "" {
		text = fmt.Sprintf("The capacity is at least %s. The load generator gave out first: %s.", rate, r.Capacity.Limit)
	}
	if step, ok := breakingStep(r); ok {
		text += fmt.Sprintf(" At %s a second, %s.", withCommas(step.Rate), strings.TrimRight(step.Broke, ".?"))
	}
	return text
}

// breakingStep returns the step at the lowest rate that failed, which is the upper end of the
// bracket.
func breakingStep(r *measure.Record) (measure.CapacityStep, bool) {
	for _, step := range slices.Backward(r.Capacity.Steps) {
		if step.Broke != "" && step.Rate == r.Metrics[load.CapacityBroken] {
			return step, true
		}
	}
	return measure.CapacityStep{}, false
}

// capacityBracket says how closely a search has found the capacity: between which two rates it
// lies.
func capacityBracket(r *measure.Record) string {
	held, broken := r.Metrics[load.Capacity], r.Metrics[load.CapacityBroken]
	steps := count(len(r.Capacity.Steps), "step")
	switch {
	case held == 0 && broken > 0:
		return fmt.Sprintf("No rate was confirmed in %s. The last that failed was %s a second.", steps, withCommas(broken))
	case held == 0:
		return "The search ended after " + steps + ", without a result."
	case broken == 0:
		return "No rate failed in " + steps + ", so there is no upper end."
	case r.Capacity.Limit != "":
		return fmt.Sprintf("%s held in a longer run too, after %s. The server may manage more than the %s that failed.",
			withCommas(held), steps, withCommas(broken))
	}
	return fmt.Sprintf("It lies between %s and %s a second, by one search of %s. The lower rate held in a longer run too.",
		withCommas(held), withCommas(broken), steps)
}

// stepsByRate sorts a search's steps. A rate that ran twice is there twice, in the order of the runs.
func stepsByRate(search *measure.CapacitySearch) []measure.CapacityStep {
	byRate := func(a, b measure.CapacityStep) int { return cmp.Compare(a.Rate, b.Rate) }
	return slices.SortedStableFunc(slices.Values(search.Steps), byRate)
}

// crossColour is the colour of a swatch that is drawn as a cross, which marks a failure.
const crossColour = -1

var capacityLegend = []swatch{{"median", 0}, {"p99", 2}, {"failed rate", crossColour}}

// capacityChart draws latency against rate, with the failed rates and the capacity marked.
func capacityChart(title string, r *measure.Record) (chart, bool) {
	c := chart{Title: title}
	medians, tails := line{colour: 0}, line{colour: 2}
	rates := []float64{0}
	for _, step := range stepsByRate(r.Capacity) {
		if !(step.Rate > 0 && step.Rate <= load.MaxRate) {
			continue
		}
		rates = append(rates, step.Rate)
		tip := withCommas(step.Rate) + " a second: "
		if step.Broke != "" {
			// A step in which nothing was timed has its cross on the axis.
			c.crosses = append(c.crosses, dot{x: step.Rate, y: step.P99, tip: tip + step.Broke})
		}
		if step.P99 > 0 {
			medians.dots = append(medians.dots, plainDot(step.Rate, step.P50, tip+"median "+quantity(latency, step.P50)))
			tails.dots = append(tails.dots, plainDot(step.Rate, step.P99, tip+"p99 "+quantity(latency, step.P99)))
		}
	}

	c.lines = []line{medians, tails}
	c.x = valueAxis("", rates)
	c.x.title = "rate asked for, per second"
	if held := r.Metrics[load.Capacity]; held > 0 {
		c.limit = tick{held, "capacity " + withCommas(held)}
	}
	return c.withYAxis(latency)
}

// capacityPanel draws the search of one load. It has no chart if the load did not search.
func capacityPanel(r *measure.Record) panel {
	p := panel{Title: "The search for capacity", Legend: capacityLegend}
	if r.Capacity != nil {
		p.add(capacityChart("Latency against rate", r))
	}
	return p
}

// capacityPanelOf draws, for each cell of a table, the search that found the median capacity.
func capacityPanelOf(t *stats.Table) panel {
	p := panel{
		Title:  "Latency against rate",
		About:  "Each chart is of the repeat with the middle capacity.",
		Legend: capacityLegend,
	}
	for _, point := range t.Points {
		for _, impl := range point.Impls {
			if r := medianSearch(point.Cells[impl]); r != nil && len(p.Charts) < maxCharts {
				p.add(capacityChart(strings.TrimSpace(impl+" "+point.Params.String()), r))
			}
		}
	}
	return p
}

// medianSearch returns the repeat with the median capacity, or nil if none searched for one.
func medianSearch(c *stats.Cell) *measure.Record {
	searches := slices.DeleteFunc(slices.Clone(c.Measured), func(r *measure.Record) bool { return r.Capacity == nil })
	if len(searches) == 0 {
		return nil
	}
	slices.SortFunc(searches, func(a, b *measure.Record) int {
		return cmp.Compare(a.Metrics[load.Capacity], b.Metrics[load.Capacity])
	})
	return searches[(len(searches)-1)/2]
}

// capacityGrid has a row for each step of a search.
func capacityGrid(search *measure.CapacitySearch) grid {
	g := grid{Title: "rate per second", Metrics: []string{"median", "p99", "outcome"}}
	for _, step := range stepsByRate(search) {
		cells := []cell{{Value: "–", Faint: true}, {Value: "–", Faint: true}, {Value: "held"}}
		if step.P99 > 0 {
			cells[0], cells[1] = cell{Value: quantity(latency, step.P50)}, cell{Value: quantity(latency, step.P99)}
		}
		if step.Broke != "" {
			cells[2].Value = "failed"
		}
		g.Rows = append(g.Rows, row{Name: withCommas(step.Rate), Cells: cells})
	}
	return g
}

// Capacity formats a load's search for a terminal. It lists the steps by rate, each with a bar
// for its p99, and then states the result. It returns "" for a load that did not search.
func Capacity(r measure.Record) string {
	if r.Capacity == nil || len(r.Capacity.Steps) == 0 {
		return ""
	}
	steps := stepsByRate(r.Capacity)
	var tails []float64
	for _, step := range steps {
		if step.P99 > 0 && step.P99 < maxPlotted {
			tails = append(tails, step.P99)
		}
	}

	var scale axis
	if len(tails) > 0 {
		scale = valueAxis(latency, tails)
	}

	const width = 30 // of the longest bar, in characters
	lines := strings.Split(strings.TrimSuffix(capacityGrid(r.Capacity).text(), "\n"), "\n")
	if scale.log {
		lines[0] += "  p99, log scale"
	} else {
		lines[0] += "  p99"
	}
	rows := lines[len(lines)-len(steps):]
	for i, step := range steps {
		mark := "█"
		if step.Broke != "" {
			mark = "×"
		}
		if step.P99 > 0 {
			rows[i] += "  " + strings.Repeat(mark, max(1, int(width*scale.at(step.P99))))
		}
	}

	result := strings.TrimSpace(capacityFinding(&r) + "\n" + capacityBracket(&r))
	return Printable(strings.Join(lines, "\n") + "\n\n" + result + "\n")
}
