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

// ByTarget keeps loads on different servers from passing for repeats of one
// another. Where that could happen, it gives each record its target as a
// parameter. It changes no record in place, and a second call changes nothing.
func ByTarget(records []measure.Record) []measure.Record {
	return withTargets(records, mixedGroups(records))
}

// A targetGroup is the records that would be shown as one series. A suite has
// already told its points apart, and may aim each at a server of its own.
type targetGroup struct{ bench, impl, suitePoint string }

func targetGroupOf(r *measure.Record) targetGroup {
	group := targetGroup{bench: r.Bench, impl: r.Impl}
	if r.Trial != "" {
		group.suitePoint = key(r.Params)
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
	mixed, moving := map[targetGroup]bool{}, map[targetGroup]bool{}
	firstOfGroup, ofRun := map[targetGroup]string{}, targetsOfRuns(records)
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

// targetOf is empty for a trial that failed before it could name its target, if
// no other repeat of its run did. It then counts against every target.
func targetOf(r *measure.Record, ofRun map[groupRun]string) string {
	target := cmp.Or(r.Target, ofRun[groupRun{targetGroupOf(r), r.Run}])
	if target == "" && (r.Status == measure.OK || r.Trial == "") {
		return unknownTarget
	}
	return target
}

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

// bothByTarget is ByTarget for the two sides of a comparison. If each side has
// one target they are left to match, since comparing two servers is a fair aim.
func bothByTarget(before, after []measure.Record) (_, _ []measure.Record) {
	mixed := map[targetGroup]bool{}
	maps.Copy(mixed, mixedGroups(before))
	maps.Copy(mixed, mixedGroups(after))
	return withTargets(before, mixed), withTargets(after, mixed)
}

// warnOfTargets says where old and new were measured on different servers.
func (c *Comparison) warnOfTargets() {
	var changes []string
	for _, m := range c.Matches {
		old, now := m.Old.target(), m.New.target()
		change := fmt.Sprintf("%s was %s and is %s", m.Table.Bench, old, now)
		if old != "" && now != "" && old != now && !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
	}
	if len(changes) > 0 {
		c.warnf("the targets differ: %s", someOf(changes, "; "))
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
