package report

import (
	"fmt"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// addConditions adds the worst conditions of any record to the facts about the machine. If
// they get a warning, it also adds a caution to the top of the page.
func (p *page) addConditions(records []measure.Record) {
	c := stats.Conditions(records)
	if c == nil {
		return
	}

	upTo := func(share float64, of string) string { return fmt.Sprintf("up to %.0f%% of %s", 100*share, of) }
	limits := func(l measure.Limits) string {
		if l.ThrottledShare == 0 {
			return stats.LimitsText(l)
		}
		return stats.LimitsText(l) + "; throttled in " + upTo(l.ThrottledShare, "periods")
	}

	p.Machine = append(p.Machine,
		fact{"load average", fmt.Sprintf("up to %.1f", c.LoadAverage)},
		fact{"other programs", upTo(c.OtherShare, "CPU time")},
		fact{"steal time", upTo(c.StealShare, "CPU time")},
		fact{"cgroup limits", limits(c.Cgroup)},
	)
	if c.ServerCgroup != (measure.Limits{}) && c.ServerCgroup != c.Cgroup {
		p.Machine = append(p.Machine, fact{"server's cgroup limits", limits(c.ServerCgroup)})
	}
	if disturbed, _ := stats.Disturbed(records); disturbed > 0 {
		p.Cautions = append(p.Cautions, fmt.Sprintf("The machine was busy or at a limit during %d of %s, "+
			"so times may be too long. The warnings below say which.", disturbed, count(len(records), "result")))
	}
}
