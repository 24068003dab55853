package main

import (
	"fmt"
	"runtime"

	"github.com/busyhour/busyhour/bench/internal/peer"
)

// cores measures the throughput of generated code as goroutines and cores are added.
type cores struct {
	protocol
	messages []message
	program  string
}

func buildCores(p protocol) (*cores, error) {
	messages, program, err := p.build()
	return &cores{p, messages, program}, err
}

func (c *cores) measure(r *report) error {
	// With no live heap to speak of, the default collects at every 4 MB. A
	// server has a larger heap and collects less often, as GOGC=1600 does.
	columns := []struct {
		title string
		op    peer.Operation
		gogc  int
	}{
		{"Decode", peer.Decode, 100}, {"Decode, `GOGC=1600`", peer.Decode, 1600},
		{"Into an arena", peer.Arena, 100}, {"Encode", peer.Encode, 100},
	}
	t := &table{
		title: "Over cores",
		lead: fmt.Sprintf("Messages per second, and the speed-up over one core. "+
			"Each goroutine takes all %d messages (%s) in turn.", len(c.messages), c.title),
		header: []string{"Goroutines and `GOMAXPROCS`"},
	}
	for _, column := range columns {
		t.header = append(t.header, column.title)
	}
	counts := coreCounts(runtime.GOMAXPROCS(0))
	var all []*series
	for _, n := range counts {
		for _, column := range columns {
			codec := generatedCodec(c.program, c.rule)
			codec.command.env = []string{fmt.Sprint("GOMAXPROCS=", n), fmt.Sprint("GOGC=", column.gogc)}
			codec.command.anyCore = true
			all = append(all, &series{codec: codec, op: column.op, messages: c.messages})
		}
	}
	pool := processPool{}
	defer pool.stop()
	if err := pool.takeTurns(all, roundsFor(len(all)), 20**length); err != nil {
		return err
	}
	for i, n := range counts {
		row := []string{fmt.Sprint(n)}
		for j := range columns {
			first := all[j].median().nanoseconds
			this := all[i*len(columns)+j].median().nanoseconds
			row = append(row, fmt.Sprintf("%s, **%.2f×**", count(1e9/this), first/this))
		}
		t.rows = append(t.rows, row)
	}
	r.tables = append(r.tables, t)
	return nil
}

// coreCounts returns 1, 2, 4 and so on, and most itself.
func coreCounts(most int) (counts []int) {
	for n := 1; n < most; n *= 2 {
		counts = append(counts, n)
	}
	return append(counts, most)
}
