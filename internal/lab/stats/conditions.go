package stats

import (
	"fmt"
	"slices"

	"github.com/busyhour/busyhour/internal/measure"
)

// Conditions returns the worst that any of the records met, or nil if none says.
func Conditions(records []measure.Record) *measure.Conditions {
	pointers := make([]*measure.Record, len(records))
	for i := range records {
		pointers[i] = &records[i]
	}
	return measure.WorstConditions(pointers...)
}

// Disturbed counts the records that were measured under conditions that get a warning.
func Disturbed(records []measure.Record) (count int, warnings []string) {
	for i := range records {
		own := records[i].ConditionWarnings()
		if len(own) > 0 {
			count++
		}
		for _, warning := range own {
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	return count, warnings
}

// LimitsText words a cgroup's limits, as in "1.5 cores and 2 GiB".
func LimitsText(l measure.Limits) string {
	cpu, memory := fmt.Sprintf("%.3g cores", l.CPUCores), EnvText("memory_bytes", l.MemoryBytes)
	switch {
	case l.CPUCores > 0 && l.MemoryBytes > 0:
		return cpu + " and " + memory
	case l.CPUCores > 0:
		return cpu
	case l.MemoryBytes > 0:
		return memory
	}
	return "none"
}

// warnOfConditions says where the machine, and not the software, may explain a change.
func (c *Comparison) warnOfConditions(before, after []measure.Record) {
	c.warnOfDisturbed("old", before)
	c.warnOfDisturbed("new", after)
	old, now := Conditions(before), Conditions(after)
	if old == nil || now == nil {
		return
	}
	c.warnOfLimits("cgroup", old.Cgroup, now.Cgroup)
	if sawServer(before) && sawServer(after) && (old.ServerCgroup != old.Cgroup || now.ServerCgroup != now.Cgroup) {
		c.warnOfLimits("server's cgroup", old.ServerCgroup, now.ServerCgroup)
	}
}

func (c *Comparison) warnOfDisturbed(side string, records []measure.Record) {
	if count, warnings := Disturbed(records); count > 0 {
		c.warnf("%d of the %d %s results were measured under poor conditions. %s", count, len(records), side, warnings[0])
	}
}

func (c *Comparison) warnOfLimits(whose string, old, now measure.Limits) {
	if was, is := LimitsText(old), LimitsText(now); was != is {
		c.warnf("the %s limits differ, so a change may not be the software's: they were %s, and are %s", whose, was, is)
	}
}

// sawServer reports whether a server's process was known, and with it its limits.
func sawServer(records []measure.Record) bool {
	return slices.ContainsFunc(records, func(r measure.Record) bool { return r.Metrics[measure.ServerCPU] > 0 })
}
