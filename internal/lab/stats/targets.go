package stats

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/busyhour/busyhour/internal/measure"
)

// unknownTarget stands for the target of a record that names none, beside others that do.
const unknownTarget = "(not recorded)"

// ByTarget keeps loads on different servers from being treated as repeats of one another.
// Where that could happen, it adds the target to each record as a parameter. It does not
// modify its argument, and a second call changes nothing more.
func ByTarget(records []measure.Record) []measure.Record {
	return withTargets(records, mixedGroups(records))
}

// A targetGroup identifies the records that would be shown as one series. In a suite each
// point is a group of its own, because it may have its own server.
type targetGroup struct{ bench, impl, suitePoint string }

func targetGroupOf(r *measure.Record) targetGroup {
	group := targetGroup{bench: r.Bench, impl: r.Impl}
	if r.Trial != "" {
		group.suitePoint = paramsKey(r.Params)
	}
	return group
}

// A groupRun is the part of a group that one run measured.
type groupRun struct {
	targetGroup
	run string
}

// mixedGroups finds the groups that have more than one target.
func mixedGroups(records []measure.Record) map[targetGroup]bool {
	if !slices.ContainsFunc(records, func(r measure.Record) bool { return r.Target != "" }) {
		return nil
	}
	ofRun := targetsOfRuns(records)
	firstOfGroup := map[targetGroup]string{}
	mixed := map[targetGroup]bool{}
	moving := map[targetGroup]bool{} // the target changed within one run of a suite
	for i := range records {
		r := &records[i]
		group, target := targetGroupOf(r), targetOf(r, ofRun)
		if target == "" {
			continue
		}
		firstOfGroup[group] = cmp.Or(firstOfGroup[group], target)
		if target != firstOfGroup[group] {
			mixed[group] = true
		}
		// Within one run of a suite these are repeats by definition. The command must
		// have started its server on a fresh port each time.
		if r.Trial != "" && r.Target != "" && r.Target != ofRun[groupRun{group, r.Run}] {
			moving[group] = true
		}
	}

	for group := range moving {
		delete(mixed, group)
	}
	return mixed
}

// targetsOfRuns gives the first target that each run of a suite, or each tuning, named for a group.
func targetsOfRuns(records []measure.Record) map[groupRun]string {
	targets := map[groupRun]string{}
	for i := range records {
		if r := &records[i]; r.Trial != "" || r.Tune != nil {
			at := groupRun{targetGroupOf(r), r.Run}
			targets[at] = cmp.Or(targets[at], r.Target)
		}
	}
	return targets
}

// targetOf returns a record's target, or else that of the other repeats in its run. It returns
// "" for a failed trial whose target is not known. That trial then counts against every
// target.
func targetOf(r *measure.Record, ofRun map[groupRun]string) string {
	target := cmp.Or(r.Target, ofRun[groupRun{targetGroupOf(r), r.Run}])
	if target == "" && (r.Status == measure.OK || r.Trial == "") {
		return unknownTarget
	}
	return target
}

// withTargets returns a copy of records, in which those of the mixed groups have their target
// as a parameter.
func withTargets(records []measure.Record, mixed map[targetGroup]bool) []measure.Record {
	if len(mixed) == 0 {
		return records
	}
	ofRun := targetsOfRuns(records)
	records = slices.Clone(records)
	for i := range records {
		r := &records[i]
		target := targetOf(r, ofRun)
		if !mixed[targetGroupOf(r)] || target == "" {
			continue
		}
		name := "target"
		if value, taken := r.Params.Get(name); taken && value != target {
			name = "own_target" // the suite sweeps something else by that name
		}
		r.Params = r.Params.With(name, target)
	}
	return records
}

// bothByTarget is ByTarget for the two sides of a comparison. If each side has only one
// target, no parameter is added. The sides then still match, because a user may well want to
// compare two servers.
func bothByTarget(before, after []measure.Record) (_, _ []measure.Record) {
	mixed := map[targetGroup]bool{}
	maps.Copy(mixed, mixedGroups(before))
	maps.Copy(mixed, mixedGroups(after))
	return withTargets(before, mixed), withTargets(after, mixed)
}

// warnAboutTargets warns if old and new were measured on different servers.
func (c *Comparison) warnAboutTargets() {
	var changes []string
	for _, m := range c.Matches {
		old, now := m.Old.target(), m.New.target()
		change := fmt.Sprintf("%s was %s and is %s", m.Table.Bench, old, now)
		if old != "" && now != "" && old != now && !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
	}
	if len(changes) > 0 {
		c.warnf("the targets differ: %s", joinFirstFew(changes, "; "))
	}
}

// target returns the target of a cell's repeats, if they have one and the same.
func (c *Cell) target() string {
	if !c.HasFigures() {
		return ""
	}
	target := c.Measured[0].Target
	if slices.ContainsFunc(c.Measured, func(r *measure.Record) bool { return r.Target != target }) {
		return ""
	}
	return target
}
