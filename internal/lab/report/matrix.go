package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/lab/stats"
)

// Past this many points, a matrix for each says less than one table does.
const mostMatrixPoints = 4

// A crossing is a table in which several servers each meet several commands.
type crossing struct {
	*stats.Table
	servers, commands []string
	impls             map[[2]string]string // by server and command
}

func crossingOf(t *stats.Table) (crossing, bool) {
	x := crossing{Table: t, impls: map[[2]string]string{}}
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
		if max(len(x.servers), len(x.commands)) > mostColumns {
			return x, false
		}
		x.impls[[2]string{r.Server, r.Command}] = impl
	}
	return x, len(x.servers) > 1 && len(x.commands) > 1 && len(t.Points) <= mostMatrixPoints && len(shown(t)) > 0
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

// matrices returns none unless the table is a crossing.
func matrices(t *stats.Table) []matrix {
	x, ok := crossingOf(t)
	if !ok {
		return nil
	}
	var all []matrix
	for _, m := range shown(t) {
		for _, p := range t.Points {
			all = append(all, x.matrix(m, p))
		}
	}
	return all
}

func (x crossing) matrix(m stats.Metric, p *stats.Point) matrix {
	drawn := matrix{Title: capitalize(label(m, termsOfTable(x.Table))), Subtitle: p.Params.String(), Commands: x.commands}
	ranked := x.rank(m, p)
	for _, server := range x.servers {
		row := matrixRow{Server: server}
		for _, command := range x.commands {
			c, entry := p.Cells[x.impls[[2]string{server, command}]], matrixCell{cell: cell{Value: "–", Faint: true}}
			if c.HasFigures() {
				entry.cell = valueRow("", c, []stats.Metric{m}).Cells[0]
				entry.Value += troubles(c)
				if e := c.Estimate(m); e.Value > 0 && m.Worse() != 0 {
					entry.Heat = int(100 * min(e.Value, ranked[0].Value) / max(e.Value, ranked[0].Value))
				}
			} else if c != nil {
				entry.Value = string(c.NotOK[0].Status)
			}
			row.Cells = append(row.Cells, entry)
		}
		drawn.Rows = append(drawn.Rows, row)
	}
	return drawn
}

// A standing is one pair's figure.
type standing struct {
	stats.Estimate
	impl string
	cell *stats.Cell
}

// rank lists the pairs that have the metric, the best first.
func (x crossing) rank(m stats.Metric, p *stats.Point) []standing {
	var ranked []standing
	for _, impl := range p.Impls {
		if e := p.Cells[impl].Estimate(m); e.N > 0 {
			ranked = append(ranked, standing{e, impl, p.Cells[impl]})
		}
	}
	worse := cmp.Or(m.Worse(), 1)
	slices.SortStableFunc(ranked, func(a, b standing) int { return cmp.Compare(worse*a.Value, worse*b.Value) })
	return ranked
}

// extremes words the best pair and the worst, where a list of every pair against
// the first would bury them. It gives "" if no two have the metric.
func (x crossing) extremes(m stats.Metric) string {
	var clauses []string
	for _, p := range x.Points {
		if ranked := x.rank(m, p); len(ranked) > 1 {
			clause := span(m, ranked)
			if len(p.Params) > 0 {
				clause = fmt.Sprintf("at %s, %s", p.Params, clause)
			}
			clauses = append(clauses, clause)
		}
	}
	return strings.Join(clauses, "; ")
}

func span(m stats.Metric, ranked []standing) string {
	best, worst := ranked[0], ranked[len(ranked)-1]
	// The extremes were picked from many, and some two always lie furthest apart.
	comparisons := len(ranked) * (len(ranked) - 1) / 2
	switch d := worst.cell.AgainstAmong(best.cell, m, comparisons); {
	case d.Verdict == stats.Same:
		return fmt.Sprintf("the extremes, %s and %s, are the same within %s", best.impl, worst.impl, margin(d.Within()))
	case !differs(d):
		return fmt.Sprintf("the extremes, %s with %s and %s with %s, are %s", quantity(m, best.Value), best.impl, quantity(m, worst.Value), worst.impl, tooNoisy(d))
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
	return fmt.Sprintf("from %s with %s%s to %s with %s", quantity(m, best.Value), best.impl, ties, quantity(m, worst.Value), worst.impl)
}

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
