package stats

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/busyhour/busyhour/internal/measure"
)

// Conditions returns the worst conditions of any of the records, or nil if none has any.
func Conditions(records []measure.Record) *measure.Conditions {
	pointers := make([]*measure.Record, len(records))
	for i := range records {
		pointers[i] = &records[i]
	}
	return measure.WorstConditions(pointers...)
}

// Disturbed counts the records whose conditions get a warning, and returns the distinct
// warnings.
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

// LimitsText formats a cgroup's limits, as in "1.5 cores and 2 GiB".
func LimitsText(l measure.Limits) string {
	cpu := fmt.Sprintf("%.3g cores", l.CPUCores)
	memory := EnvText("memory_bytes", l.MemoryBytes)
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

// warnAboutConditions warns where the machine, and not the software, may explain a change.
func (c *Comparison) warnAboutConditions(before, after []measure.Record) {
	c.warnAboutDisturbed("old", before)
	c.warnAboutDisturbed("new", after)
	old, now := Conditions(before), Conditions(after)
	if old == nil || now == nil {
		return
	}
	c.warnAboutLimits("cgroup", old.Cgroup, now.Cgroup)
	if sawServer(before) && sawServer(after) && (old.ServerCgroup != old.Cgroup || now.ServerCgroup != now.Cgroup) {
		c.warnAboutLimits("server's cgroup", old.ServerCgroup, now.ServerCgroup)
	}
}

func (c *Comparison) warnAboutDisturbed(side string, records []measure.Record) {
	if count, warnings := Disturbed(records); count > 0 {
		c.warnf("%d of the %d %s results were measured under poor conditions. %s", count, len(records), side, warnings[0])
	}
}

func (c *Comparison) warnAboutLimits(whose string, old, now measure.Limits) {
	if was, is := LimitsText(old), LimitsText(now); was != is {
		c.warnf("the %s limits differ, so a change may not be the software's: they were %s, and are %s", whose, was, is)
	}
}

// sawServer reports whether a server's process was known, and with it its limits.
func sawServer(records []measure.Record) bool {
	return slices.ContainsFunc(records, func(r measure.Record) bool { return r.Metrics[measure.ServerCPU] > 0 })
}

// warnAboutMachines warns if the two sides were measured on different kinds of machine.
func (c *Comparison) warnAboutMachines(before, after []measure.Record) {
	var differences []string
	for _, name := range measure.MachineKeys {
		old, now := EnvValues(before, name), EnvValues(after, name)
		if len(old) > 0 && len(now) > 0 && !slices.Equal(old, now) {
			differences = append(differences, fmt.Sprintf("%s was %s and is %s",
				name, strings.Join(old, ", "), strings.Join(now, ", ")))
		}
	}
	if len(differences) > 0 {
		c.warnf("the machines differ, so a change may not be the software's: %s", strings.Join(differences, "; "))
	}
}

// EnvValues returns the distinct values that records give for a key of env.
func EnvValues(records []measure.Record, name string) []string {
	values := map[string]bool{}
	for i := range records {
		if v, ok := records[i].Env[name]; ok {
			values[EnvText(name, v)] = true
		}
	}
	return slices.Sorted(maps.Keys(values))
}

// EnvText formats the value of a key of env.
func EnvText(name string, value any) string {
	if bytes, ok := value.(float64); ok && strings.HasSuffix(name, "_bytes") {
		// Rounded, as the same machine boots with a few pages more or less.
		return fmt.Sprintf("%.3g GiB", bytes/(1<<30))
	}
	return fmt.Sprint(value)
}
