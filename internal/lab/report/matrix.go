package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
)

// maxMatrixPoints is the most points at which matrices are drawn. With more, one table is
// easier to read.
const maxMatrixPoints = 4

// A crossTable is a table in which several servers each meet several commands.
type crossTable struct {
	*stats.Table
	servers, commands []string
}

// crossTableOf lists a table's servers and commands. It reports whether the table should be
// drawn as matrices.
func crossTableOf(t *stats.Table) (crossTable, bool) {
	x := crossTable{Table: t}
	for _, impl := range t.Impls {
		r := t.First(impl)
		if r.Server == "" {
			return x, false
		}
		if !slices.Contains(x.servers, r.Server) {
			x.servers = append(x.servers, r.Server)
		}
		if !slices.Contains(x.commands, r.Command) {
			x.commands = append(x.commands, r.Command)
		}
		if max(len(x.servers), len(x.commands)) > maxColumns {
			return x, false
		}
	}
	isCrossed := len(x.servers) > 1 && len(x.commands) > 1
	return x, isCrossed && len(t.Points) <= maxMatrixPoints && len(shownMetrics(t)) > 0
}

// A matrix is one metric at one point: a row for each server, and a column for each command.
type matrix struct {
	Title, Subtitle string
	Commands        []string
	Rows            []matrixRow
}

type matrixRow struct {
	Server string
	Cells  []matrixCell
}

type matrixCell struct {
	cell
	Heat int // how near the figure is to the best one, in percent
}

// matrices returns a matrix for each metric at each point, or nil if the table is not a
// crossTable.
func matrices(t *stats.Table) []matrix {
	x, ok := crossTableOf(t)
	if !ok {
		return nil
	}
	var all []matrix
	for _, m := range shownMetrics(t) {
		for _, p := range t.Points {
			all = append(all, x.matrix(m, p))
		}
	}
	return all
}

// matrix formats one metric at one point.
func (x crossTable) matrix(m stats.Metric, p *stats.Point) matrix {
	result := matrix{Title: titleOf(m, x.Table), Subtitle: p.Params.String(), Commands: x.commands}
	ranked := x.rank(m, p)
	for _, server := range x.servers {
		row := matrixRow{Server: server}
		for _, command := range x.commands {
			row.Cells = append(row.Cells, newMatrixCell(p.Cells[x.ImplOf(server, command)], m, ranked))
		}
		result.Rows = append(result.Rows, row)
	}
	return result
}

// newMatrixCell formats a metric of one pair. Ranked is all the pairs that have it, the best first.
func newMatrixCell(c *stats.Cell, m stats.Metric, ranked []rankedPair) matrixCell {
	switch {
	case c == nil:
		return matrixCell{cell: cell{Value: "–", Faint: true}}
	case !c.HasFigures():
		return matrixCell{cell: cell{Value: string(c.NotOK[0].Status), Faint: true}}
	}

	entry := matrixCell{cell: valueRow("", c, []stats.Metric{m}).Cells[0]}
	entry.Value += failureSuffix(c)
	if own := c.Estimate(m).Value; own > 0 && m.Worse() != 0 {
		best := ranked[0].Value
		entry.Heat = int(100 * min(own, best) / max(own, best))
	}
	return entry
}

// A rankedPair is the figure of one server with one command.
type rankedPair struct {
	stats.Estimate
	impl string
	cell *stats.Cell
}

// rank lists the pairs that have the metric, the best first.
func (x crossTable) rank(m stats.Metric, p *stats.Point) []rankedPair {
	var ranked []rankedPair
	for _, impl := range p.Impls {
		if e := p.Cells[impl].Estimate(m); e.N > 0 {
			ranked = append(ranked, rankedPair{e, impl, p.Cells[impl]})
		}
	}
	worse := cmp.Or(m.Worse(), 1)
	slices.SortStableFunc(ranked, func(a, b rankedPair) int { return cmp.Compare(worse*a.Value, worse*b.Value) })
	return ranked
}

// extremes words the best pair and the worst at each point. Comparing every pair with the
// first would be too long to read. It returns "" if no two pairs have the metric.
func (x crossTable) extremes(m stats.Metric) string {
	var clauses []string
	for _, p := range x.Points {
		if ranked := x.rank(m, p); len(ranked) > 1 {
			clause := extremesText(m, ranked)
			if len(p.Params) > 0 {
				clause = fmt.Sprintf("at %s, %s", p.Params, clause)
			}
			clauses = append(clauses, clause)
		}
	}
	return strings.Join(clauses, "; ")
}

// extremesText words the first and the last of two or more ranked pairs.
func extremesText(m stats.Metric, ranked []rankedPair) string {
	best, worst := ranked[0], ranked[len(ranked)-1]

	// Among many pairs, the extremes lie apart by chance. So widen the interval as if each were
	// compared with every other.
	comparisons := len(ranked) * (len(ranked) - 1) / 2
	d := worst.cell.AgainstAmong(best.cell, m, comparisons)
	switch {
	case d.Verdict == stats.Same:
		return fmt.Sprintf("the extremes, %s and %s, are the same within %s", best.impl, worst.impl, percentUp(d.Within()))
	case !differs(d):
		return fmt.Sprintf("the extremes, %s with %s and %s with %s, are %s",
			quantity(m, best.Value), best.impl, quantity(m, worst.Value), worst.impl, tooNoisy(d))
	}

	var tied []string
	for _, s := range ranked[1:] {
		if !differs(s.cell.Against(best.cell, m)) {
			tied = append(tied, s.impl)
		}
	}

	ties := ""
	if len(tied) > 0 {
		ties = fmt.Sprintf(" (not shown to be better than %s)", strings.Join(tied, ", "))
	}
	return fmt.Sprintf("from %s with %s%s to %s with %s",
		quantity(m, best.Value), best.impl, ties, quantity(m, worst.Value), worst.impl)
}

// text formats a matrix for a terminal.
func (m matrix) text() string {
	var rows [][]string
	for _, r := range m.Rows {
		line := []string{r.Server + " server"}
		for _, c := range r.Cells {
			line = append(line, strings.TrimSpace(c.Value+" "+c.Spread))
		}
		rows = append(rows, line)
	}
	head := []string{strings.TrimSpace(m.Title + " " + m.Subtitle)}
	for _, command := range m.Commands {
		head = append(head, command+" client")
	}
	return LayOut(head, rows, 1)
}
