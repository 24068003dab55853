package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

//go:embed ladder.html
var ladderTemplate string

// A ladder is a sequence diagram of one UE's messages, as arrows between nodes. It is an HTML
// grid and not SVG, so that a long label wraps and can be searched for.
type ladder struct {
	Title, Subtitle string
	Nodes           []string
	Rows            []ladderRow
	Before, After   int // messages that were left out

	began time.Time
}

// A ladderRow is one message.
type ladderRow struct {
	Frame      int
	Elapsed    string // since the first
	Text, Path string // Path says in words what the arrow shows
	Failed     bool

	// FromLine and ToLine are the CSS grid lines between which the arrow runs. Each node has
	// two columns, and its lifeline is the grid line between them.
	FromLine, ToLine int
	IsLeftward       bool
}

// ladders returns the ladders of all the capture's procedures, in order of time.
func (c capture) ladders() (all []ladder) {
	for _, r := range c {
		for _, stored := range r.Trace.Ladders {
			if len(stored.Steps) > 0 && len(stored.Nodes) > 0 {
				all = append(all, newLadder(stored, procedureOf(r)))
			}
		}
	}
	slices.SortStableFunc(all, func(a, b ladder) int { return a.began.Compare(b.began) })
	return all
}

// newLadder lays out a stored ladder, which must have steps and nodes.
func newLadder(stored measure.Ladder, procedure string) ladder {
	l := ladder{Title: stored.UE, Nodes: stored.Nodes, Before: stored.Before, After: stored.After, began: stored.Steps[0].Time}
	l.Subtitle = fmt.Sprintf("%s: %s. From %s.", procedure, stored.Cause, l.began.UTC().Format("2006-01-02 15:04:05.000 UTC"))
	within := func(node int) int { return min(max(node, 0), len(l.Nodes)-1) } // the file may have been edited
	for _, step := range stored.Steps {
		from, to := within(step.From), within(step.To)
		l.Rows = append(l.Rows, ladderRow{
			Frame:      step.Frame,
			Elapsed:    "+" + quantity(latency, float64(step.Time.Sub(l.began))),
			Text:       cmp.Or(step.Text, "?"),
			Path:       l.Nodes[from] + " to " + l.Nodes[to],
			Failed:     step.Failed,
			FromLine:   2*min(from, to) + 2,
			ToLine:     2*max(from, to) + 2,
			IsLeftward: to < from,
		})
	}
	l.Rows[0].Elapsed = ""
	return l
}
