package measure

import (
	"slices"
	"testing"
)

func TestConditionWarnings(t *testing.T) {
	throttled := Limits{CPUCores: 0.5, ThrottledShare: 0.4}
	for name, c := range map[string]struct {
		record     Record
		conditions Conditions
		want       []string
	}{
		"idle":                  {Record{}, Conditions{LoadAverage: 9, OtherShare: 0.1, StealShare: 0.02}, nil},
		"busy":                  {Record{}, Conditions{OtherShare: 0.5}, []string{busyWarning}},
		"very busy":             {Record{}, Conditions{OtherShare: 0.94}, []string{veryBusyWarning}},
		"perhaps by the server": {Record{Target: "a:1"}, Conditions{OtherShare: 0.5}, []string{busyWarning + serverHint}},
		"not by the server": {Record{Target: "a:1", Metrics: Metrics{ServerCPU: 1}}, Conditions{OtherShare: 0.5},
			[]string{busyWarning}},
		"steal": {Record{}, Conditions{StealShare: 0.2}, []string{stealWarning}},
		"limits that were not met": {Record{Metrics: Metrics{PeakRSS: 50}},
			Conditions{Cgroup: Limits{CPUCores: 1, MemoryBytes: 100}}, nil},
		"throttled together":   {Record{}, Conditions{Cgroup: throttled, ServerCgroup: throttled}, []string{throttledWarning}},
		"the server throttled": {Record{}, Conditions{ServerCgroup: throttled}, []string{serverThrottledWarning}},
		"memory": {Record{Metrics: Metrics{PeakRSS: 95}}, Conditions{Cgroup: Limits{MemoryBytes: 100}},
			[]string{memoryWarning}},
		"the server's memory": {Record{Metrics: Metrics{ServerPeakRSS: 95}},
			Conditions{ServerCgroup: Limits{MemoryBytes: 100}}, []string{serverMemoryWarning}},
		"skipped":          {Record{Status: Skipped}, Conditions{OtherShare: 1}, nil},
		"its own are kept": {Record{Conditions: &Conditions{}}, Conditions{OtherShare: 1}, nil},
	} {
		// A command notes its conditions, and then so does the lab that ran it.
		c.record.NoteConditions(&c.conditions)
		c.record.NoteConditions(&c.conditions)
		if !slices.Equal(c.record.Warnings, c.want) {
			t.Errorf("%s: got %q", name, c.record.Warnings)
		}
	}
}

func TestStretchesCountByTheirLength(t *testing.T) {
	var all *Conditions
	for _, stretch := range []*Conditions{{Seconds: 3, OtherShare: 0.8}, nil, {Seconds: 1, LoadAverage: 2, StealShare: 0.4}} {
		all = all.FollowedBy(stretch)
	}
	if want := (Conditions{Seconds: 4, LoadAverage: 2, OtherShare: 0.6, StealShare: 0.1}); *all != want {
		t.Errorf("got %+v", all)
	}
}

func TestASumKeepsTargetsAndConditions(t *testing.T) {
	part := func(target string, otherShare float64) *Record {
		return &Record{Status: OK, Target: target, Conditions: &Conditions{OtherShare: otherShare}}
	}
	sum := SumOne([]*Record{part("b:1", 0), part("a:1, b:1", 0.7), part("", 0.1)}, nil)
	if sum.Target != "a:1, b:1" || sum.Conditions.OtherShare != 0.7 {
		t.Errorf("got %q and %+v", sum.Target, sum.Conditions)
	}
}

func TestWorstConditions(t *testing.T) {
	a := Conditions{Cores: 8, OtherShare: 0.5, Cgroup: Limits{CPUCores: 2}}
	b := Conditions{Cores: 4, StealShare: 0.2, Cgroup: Limits{CPUCores: 3, MemoryBytes: 100, ThrottledShare: 0.1}}
	want := Conditions{Cores: 4, OtherShare: 0.5, StealShare: 0.2,
		Cgroup: Limits{CPUCores: 2, MemoryBytes: 100, ThrottledShare: 0.1}}
	if got := WorstConditions(&Record{}, &Record{Conditions: &a}, &Record{Conditions: &b}); *got != want || a.Cores != 8 {
		t.Errorf("got %+v", got)
	}
	if got := WorstConditions(&Record{}); got != nil {
		t.Errorf("a record without conditions has %+v", got)
	}
}
