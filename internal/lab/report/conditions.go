package report

import (
	"fmt"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

// addConditions lists the worst conditions that any record met, beside the
// machine. If they earned a warning, the page says so before its findings.
func (p *page) addConditions(records []measure.Record) {
	c := stats.Conditions(records)
	if c == nil {
		return
	}
	atMost := func(share float64, of string) string { return fmt.Sprintf("up to %.0f%% of %s", 100*share, of) }
	limits := func(l measure.Limits) string {
		if l.ThrottledShare == 0 {
			return stats.LimitsText(l)
		}
		return stats.LimitsText(l) + "; throttled in " + atMost(l.ThrottledShare, "periods")
	}
	p.Machine = append(p.Machine,
		fact{"load average", fmt.Sprintf("up to %.1f", c.LoadAverage)},
		fact{"other programs", atMost(c.OtherShare, "CPU time")},
		fact{"steal time", atMost(c.StealShare, "CPU time")},
		fact{"cgroup limits", limits(c.Cgroup)},
	)
	if c.ServerCgroup != (measure.Limits{}) && c.ServerCgroup != c.Cgroup {
		p.Machine = append(p.Machine, fact{"server's cgroup limits", limits(c.ServerCgroup)})
	}
	if disturbed, _ := stats.Disturbed(records); disturbed > 0 {
		p.Cautions = append(p.Cautions, fmt.Sprintf("The machine was busy or at a limit during %d of %s, so times may be too long. "+
			"The warnings below say which.", disturbed, count(len(records), "result")))
	}
}
