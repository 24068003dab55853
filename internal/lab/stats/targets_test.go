package stats

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/measure"
)

// loadsOn makes a record of each "run target". One of a suite starts with "suite",
// one that crashed has the target "crash", and one of v1.0.0 has "-".
func loadsOn(loads ...string) (records []measure.Record) {
	for i, load := range loads {
		run, target, _ := strings.Cut(load, " ")
		r := measure.Record{
			Run: run, Bench: "http", Impl: "go", Target: strings.Trim(target, "-"), Repeat: i, Status: measure.OK,
			Params: measure.Params{}.With("clients", 8), Metrics: measure.Metrics{measure.Ops: 1, measure.Seconds: 1},
		}
		if strings.HasPrefix(run, "suite") {
			r.Trial = fmt.Sprint(i)
		}
		if target == "crash" {
			r.Target, r.Status, r.Metrics = "", measure.Failed, nil
		}
		records = append(records, r)
	}
	return records
}

func TestDifferentServersAreNotPooled(t *testing.T) {
	for want, records := range map[string][]measure.Record{
		"[target=a: 2 target=b: 1]":              loadsOn("1 a", "2 b", "3 a"),
		"[: 2]":                                  loadsOn("1 a", "2 a"),
		"[: 3]":                                  loadsOn("1 -", "2 -", "3 -"),
		"[target=(not recorded): 2 target=a: 1]": loadsOn("1 -", "2 -", "3 a"),
		"[: 4]":                                  loadsOn("suite1 :1", "suite1 :2", "suite1 crash", "suite2 :3"), // fresh ports
		"[target=a: 2 target=b: 2]":              loadsOn("suite1 a", "suite1 crash", "suite2 b", "suite2 b"),
	} {
		var rows []string
		for _, p := range Tables(records)[0].Points {
			rows = append(rows, fmt.Sprint(p.Params, ": ", p.Cells["go"].Repeats()))
		}
		if got := fmt.Sprint(rows); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if once := ByTarget(records); !reflect.DeepEqual(once, ByTarget(once)) || len(records[0].Params) != 1 {
			t.Errorf("%s: a second call differs, or the records were changed", want)
		}
	}
}

func TestASettingThatDidNotStartStaysInItsTuning(t *testing.T) {
	records := loadsOn("1 a", "1 crash")
	for i := range records {
		records[i].Tune = &measure.Tuning{}
	}
	if got := ByTarget(records); !reflect.DeepEqual(got, records) {
		t.Errorf("they are told apart as %v and %v", got[0].Params, got[1].Params)
	}
}

func TestASuiteMayAimEachCommandAtItsOwnServer(t *testing.T) {
	records := loadsOn("suite1 a", "suite1 b", "suite2 c", "suite2 d") // two shards
	for i := range records {
		records[i].Impl = []string{"go", "erlang"}[i%2]
		records[i].Params = measure.Params{}.With("size", i/2)
	}
	if table := Tables(records)[0]; len(table.Points) != 2 || len(table.Axes) != 1 {
		t.Errorf("%d points, by %q", len(table.Points), table.Axes)
	}
}

func TestCompareMatchesTargets(t *testing.T) {
	for name, c := range map[string]struct {
		old, now []measure.Record
		matched  string
		warns    bool
	}{
		"with v1.0.0":  {loadsOn("1 -"), loadsOn("2 a"), "http go", false},
		"two servers":  {loadsOn("1 a"), loadsOn("2 b"), "http go", true},
		"one of two":   {loadsOn("1 a", "2 b"), loadsOn("3 b"), "http target=b go", false},
		"a fresh port": {loadsOn("suite1 :1", "suite1 :2"), loadsOn("suite2 :3", "suite2 :4"), "http go", false},
	} {
		comparison, matched := Compare(c.old, c.now), ""
		for _, m := range comparison.Matches {
			if m.Old != nil && m.New != nil {
				matched += m.Name()
			}
		}
		if warns := strings.Contains(fmt.Sprint(comparison.Warnings), "targets differ"); matched != c.matched || warns != c.warns {
			t.Errorf("%s: matched %q, with %q", name, matched, comparison.Warnings)
		}
	}
}

func TestCompareWarnsOfConditions(t *testing.T) {
	old, now := loadsOn("1 a"), loadsOn("2 a", "3 a")
	old[0].Conditions = &measure.Conditions{}
	now[0].Conditions = &measure.Conditions{OtherShare: 0.9, Cgroup: measure.Limits{CPUCores: 1.5}}
	got := fmt.Sprint(Compare(old, now).Warnings)
	for _, want := range []string{"1 of the 2 new results were measured under poor conditions. The machine was very busy",
		"they were none, and are 1.5 cores"} {
		if !strings.Contains(got, want) || strings.Contains(got, "old results were measured under") {
			t.Errorf("want %q in %s", want, got)
		}
	}
}
