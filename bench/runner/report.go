//go:build generated

package main

import (
	"fmt"
	"math"
	"os"
	"text/tabwriter"

	"github.com/busyhour/busyhour/bench/internal/protocol"
)

// A mean is a geometric one.
type mean struct {
	logs float64
	n    int
}

func (m *mean) add(x float64) {
	m.logs += math.Log(x)
	m.n++
}

func (m mean) format(format string) string {
	if m.n == 0 {
		return "-"
	}
	return fmt.Sprintf(format, math.Exp(m.logs/float64(m.n)))
}

// best returns the least time of the rivals for a message. They have no arena, so their plain decoding stands for that.
func (t table) best(op operation, message string, rivals []*codec) (least float64, ok bool) {
	if op == arena {
		op = decode
	}
	for _, c := range rivals {
		if r, measured := t[cell{c.name, op, message}]; measured && (!ok || r.nanoseconds < least) {
			least, ok = r.nanoseconds, true
		}
	}
	return least, ok
}

func (t table) print(p protocol.Protocol, messages []protocol.Message, codecs []*codec) error {
	fmt.Printf("\n%s in %v, geometric means over %d real messages\n", p.Name, p.Rule, len(messages))
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	var rivals []*codec
	var against [][]*codec
	fmt.Fprint(w, "codec\toperation\tmessages\tns\tallocations")
	for _, c := range codecs {
		if !c.ours {
			rivals, against = append(rivals, c), append(against, []*codec{c})
			fmt.Fprintf(w, "\tvs %s", c.name)
		}
	}
	if len(rivals) > 1 {
		against = append(against, rivals)
		fmt.Fprint(w, "\tvs the fastest on each")
	}
	fmt.Fprintln(w)
	for _, c := range codecs {
		for _, op := range operations {
			t.printRow(w, c, op, messages, against)
		}
	}
	for i := 0; i < len(messages) && *each; i++ {
		fmt.Fprintf(w, "\n%s\t%d octets", messages[i].ID, len(messages[i].Bytes))
		for _, c := range codecs {
			fmt.Fprintf(w, "\t%s", c.name)
			for _, op := range operations {
				if r, ok := t[cell{c.name, op, messages[i].ID}]; ok {
					fmt.Fprintf(w, " %.0f", r.nanoseconds)
				}
			}
		}
	}
	fmt.Fprintln(w)
	return w.Flush()
}

func (t table) printRow(w *tabwriter.Writer, c *codec, op operation, messages []protocol.Message, against [][]*codec) {
	var times mean
	var allocations float64
	speedups := make([]mean, len(against))
	for _, m := range messages {
		r, ok := t[cell{c.name, op, m.ID}]
		if !ok {
			continue
		}
		times.add(r.nanoseconds)
		allocations += r.allocations
		for i, rivals := range against {
			if least, ok := t.best(op, m.ID, rivals); ok && c.ours {
				speedups[i].add(least / r.nanoseconds)
			}
		}
	}
	if times.n == 0 {
		return
	}
	counted := "-"
	if c.inProcess {
		counted = fmt.Sprintf("%.3g", allocations/float64(times.n))
	}
	fmt.Fprintf(w, "%s\t%s\t%d\t%s\t%s", c.name, op, times.n, times.format("%.0f"), counted)
	for _, speedup := range speedups {
		fmt.Fprintf(w, "\t%s", speedup.format("%.1fx"))
	}
	fmt.Fprintln(w)
}
