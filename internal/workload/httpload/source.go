package httpload

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/yamltree"
)

// A source gives clients values that do not come from replies: the rows of a CSV file, or random values.
type source struct {
	name  string
	at    yamltree.Position
	index int // among the scenario's
	per   lifetime

	// It has a table, or else a generator with its slot.
	table    *table
	generate generator
	slot     int
}

// A lifetime says for how long a client keeps what it drew from a source.
type lifetime string

const (
	perClient  lifetime = "client"
	perPass    lifetime = "pass"
	perRequest lifetime = "request"
)

// current returns a number that changes whenever the client is due for a new value. It is never 0.
func (per lifetime) current(c *client) int64 {
	switch per {
	case perPass:
		return c.pass
	case perRequest:
		return c.requests + 1
	}
	return 1
}

// fills reports whether the slot's value comes from this source.
func (s *source) fills(slot int) bool {
	if s.table == nil {
		return slot == s.slot
	}
	return slices.ContainsFunc(s.table.used, func(c column) bool { return c.slot == slot })
}

// draw renews the values that a client's next step uses. It reports false if there is no row left for it.
func (l *loop) draw(c *client, s *step) bool {
	for _, from := range s.sources {
		current := from.per.current(c)
		if c.drawn[from.index] == current {
			continue
		}
		if from.table == nil {
			c.values[from.slot] = from.generate()
		} else if !l.drawRow(c, from) {
			return false
		}
		c.drawn[from.index] = current
	}
	return true
}

// drawRow gives a client a row of a table. A client that keeps its row gets the one at its own index, and any
// other gets the next one. It reports false if the rows have run out.
func (l *loop) drawRow(c *client, from *source) bool {
	t := from.table
	share := l.shareOf(t)
	turn := int64(l.first + c.index)
	if from.per != perClient {
		turn = t.taken.Add(1) - 1
	}
	if turn >= int64(len(share)) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if !t.reuse {
			l.tally.ranOut = fmt.Sprintf("the %d rows of %s ran out, and it has reuse: false; add rows, or shorten the load",
				len(share), from.name)
			return false
		}
		l.tally.reusedRows++
	}
	t.fill(c.values, share[turn%int64(len(share))])
	return true
}

// shareOf returns the rows that belong to this shard. If there is a row for every client, the rows are divided in
// proportion to the clients, and otherwise evenly among the shards.
func (l *Load) shareOf(t *table) [][]string {
	rows, all := int64(len(t.rows)), int64(cmp.Or(l.allClients, l.Clients))
	if l.shard.N <= 1 || rows < all {
		before, count := l.shard.Of(len(t.rows))
		return t.rows[before : before+count]
	}
	return t.rows[rows*int64(l.FirstClient)/all : rows*int64(l.FirstClient+l.Clients)/all]
}

// checkShares returns an error if a CSV file has too few rows for the load.
func (l *Load) checkShares(sources []*source) error {
	for _, s := range sources {
		if s.table == nil || s.table.rows == nil {
			continue
		}
		rows, clients := len(s.table.rows), cmp.Or(l.allClients, l.Clients)
		if rows < l.shard.N {
			return fmt.Errorf("%s has %d rows for %d shards, which never share a row; add rows, or use fewer shards",
				s.name, rows, l.shard.N)
		}
		if s.per == perClient && !s.table.reuse && rows < clients {
			return fmt.Errorf("%s has %d rows for %d clients, and reuse: false; add rows, or lower --clients",
				s.name, rows, clients)
		}
	}
	return nil
}

// CheckShards returns an error if the load cannot be divided into count shards. It lets the lab refuse before any
// pod starts.
func (l Load) CheckShards(count int) error {
	_, err := l.Part(measure.Shard{I: 1, N: count}, l.Settings).plan()
	return err
}

// rewind has the next run start again from the first rows. Otherwise it goes on where the last one stopped.
func (l Load) rewind() {
	if l.Scenario == nil {
		return
	}
	for _, s := range l.Scenario.sources {
		if s.table != nil {
			s.table.taken.Store(0)
		}
	}
}

// source declares a source, and returns the fields of its long form. The short form "name: x" stands for "name:
// {key: x}". The long form may also have per and the other keys.
func (p *scenarioParser) source(m yamltree.Member, key string, others ...string) (*source, map[string]*yamltree.Node) {
	s := &source{name: m.Key.Text, at: m.Key.Position, index: len(p.sources)}
	p.sources = append(p.sources, s)
	fields := map[string]*yamltree.Node{key: m.Value}
	if m.Value.Kind == yamltree.Mapping {
		fields = p.Fields(m.Value, s.name, slices.Concat([]string{key, "per"}, others)...)
	}
	if !valueName.MatchString(s.name) || slices.Contains([]string{"client", "request", "env"}, s.name) {
		p.Errorf(s.at, "%q cannot be a placeholder; use letters, digits, _ and -, and none of client, request and env", s.name)
	}
	if n := fields[key]; n == nil || n.Kind == yamltree.Empty {
		p.Errorf(s.at, "%s needs a %s", s.name, key)
		fields[key] = nil
	}
	if n := fields["per"]; p.Is(n, yamltree.Scalar, "per") {
		s.per = lifetime(strings.ToLower(strings.TrimSpace(n.Text)))
		if s.per != perClient && s.per != perPass && s.per != perRequest {
			p.Errorf(n.Position, "per is %q, and should be client, pass or request", n.Text)
		}
	}
	return s, fields
}

// finishSources reads the CSV files, now that it is known which columns are used, and gives each source its
// default lifetime. A client keeps a value that its set-up or tear-down uses, since that value identifies its
// user.
func (p *scenarioParser) finishSources(scenario *Scenario) {
	var usedOnce []int
	for _, s := range slices.Concat(scenario.setup, scenario.teardown) {
		usedOnce = append(usedOnce, slices.Concat(s.requestSlots(), s.checkSlots())...)
	}
	for _, s := range p.sources {
		usual := perPass
		if slices.ContainsFunc(usedOnce, s.fills) {
			usual = perClient
		}
		s.per = cmp.Or(s.per, usual)
		if s.table != nil && p.Err() == nil {
			p.readTable(s)
		}
	}
	scenario.sources = p.sources
}

// sourceOf returns the source that fills a slot, or nil.
func sourceOf(sources []*source, slot int) *source {
	for _, s := range sources {
		if s.fills(slot) {
			return s
		}
	}
	return nil
}
