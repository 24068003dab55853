package rrc

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// deadlineTest has 20 UEs.
func deadlineTest(addr string, condition Condition, deadline time.Duration) DeadlineTest {
	d := DeadlineTest{Storm: Storm{Addr: addr, Conns: 1, Timeout: patient}, Condition: condition, Hogs: 2}
	d.Settings = load.Settings{Rate: 1000, Duration: 20 * time.Millisecond, Deadline: deadline}
	return d
}

func runWhole(t *testing.T, d DeadlineTest) (measure.Record, error) {
	return d.RunPart(t.Context(), measure.Shard{}, d.Settings)
}

func TestAMissIsAResult(t *testing.T) {
	addr := goENB(t, CellConfig{MaxUEs: 100, Guard: patient}).addr
	for deadline, percent := range map[time.Duration]float64{time.Nanosecond: 100, patient: 0} {
		rec, err := runWhole(t, deadlineTest(addr, Alone, deadline))
		m := rec.Metrics
		if err != nil || rec.Status == measure.Failed || m[missedPercent] != percent || m[load.DeadlineMisses] != percent/5 {
			t.Errorf("with a deadline of %v: %v, %q and %v", deadline, m, rec.Reason, err)
		}
		if replies := rec.Histograms[replyTimes].Count(); replies != 100 {
			t.Errorf("%d replies were timed", replies)
		}
	}
}

func TestAStallIsTheWorstCase(t *testing.T) {
	const stall = 100 * time.Millisecond
	addr := tamper(t, goENB(t, CellConfig{MaxUEs: 100, Guard: patient}).addr, 7, func(*frame) bool {
		time.Sleep(stall)
		return true
	})
	rec, err := runWhole(t, deadlineTest(addr, Alone, stall/2))
	if m := rec.Metrics; err != nil || m[replyP999] < float64(stall) || m[missedPercent] < 1 {
		t.Errorf("got %v and %v", m, err)
	}
}

// A hog checks the checksum of its work, so this also shows that both eNodeBs do all of it.
func TestHogsGetMoreWorkAndAreNotTimed(t *testing.T) {
	eachENB(t, CellConfig{Work: 10, HogWork: 50_000, MaxUEs: 100, Guard: patient}, "", func(t *testing.T, addr string) {
		rec, err := runWhole(t, deadlineTest(addr, Hogs, patient))
		if m := rec.Metrics; err != nil || rec.Status == measure.Failed || m[hogAttaches] < 2 || m[measure.Ops] != 20 {
			t.Errorf("got %v, %q and %v", m, rec.Reason, err)
		}
		for isHog, want := range map[bool]uint32{false: 10, true: 50_000} {
			u := newTestUE(dial(t, addr), 1)
			u.isHog = isHog
			if err := u.attach(); err != nil || u.rounds != want {
				t.Errorf("with isHog %v: %d rounds, and %v", isHog, u.rounds, err)
			}
		}
	})
}

func TestHogsNeedAnENBThatKnowsThem(t *testing.T) {
	eachENB(t, CellConfig{Work: 10, MaxUEs: 100, Guard: patient}, "", func(t *testing.T, addr string) {
		if _, err := runWhole(t, deadlineTest(addr, Hogs, patient)); !errors.Is(err, errNoHogWork) {
			t.Errorf("got %v", err)
		}
	})
}

func TestBothENBsKeepTheSameHeap(t *testing.T) {
	// The counters of record n of subscriber id add up to 5·id + 10·n.
	const subscribers = 50
	const checksum = 5*recordsPerSubscriber*subscribers*(subscribers-1)/2 + 10*subscribers*recordsPerSubscriber*(recordsPerSubscriber-1)/2
	want := fmt.Sprintf("\n%d idle subscribers with checksum %d, collected ", subscribers, checksum)
	config := CellConfig{MaxUEs: 100, Guard: patient, Subscribers: subscribers, CollectEvery: time.Millisecond}
	for name, start := range map[string]func(testing.TB, CellConfig) enb{"go": goENB, "erlang": erlangENB} {
		t.Run(name, func(t *testing.T) {
			// A busy machine may need longer for the first collection.
			for wait := 20 * time.Millisecond; wait < patient; wait *= 4 {
				e := start(t, config)
				mustAttach(t, Storm{Addr: e.addr, UEs: 50, Conns: 1})
				time.Sleep(wait)
				summary := e.stop()
				if !strings.Contains(summary, want) {
					t.Fatalf("got  %s\nwant %s", summary, want)
				}
				if !strings.HasSuffix(summary, " 0 times") {
					return
				}
			}
			t.Error("the heap was never collected")
		})
	}
}

func TestSharesAreOfTheSaturationRate(t *testing.T) {
	d := deadlineTest(goENB(t, CellConfig{Work: 1000, MaxUEs: 100_000, Guard: patient}).addr, Alone, patient)
	d.Rate = 0
	records, err := d.RunAtPercentages(t.Context(), []float64{10, 2.5})
	if err != nil || len(records) != 2 {
		t.Fatalf("%d records, and %v", len(records), err)
	}
	for i, percent := range []float64{10, 2.5} {
		m := records[i].Metrics
		params := fmt.Sprintf("condition=alone share=%g%% conns=1 duration=20ms deadline=1m0s", percent)
		ues := m[offeredRate] * d.Duration.Seconds()
		if records[i].Params.String() != params || m[offeredRate] != m[saturationRate]*percent/100 || m[measure.Ops] < ues-1 || m[measure.Ops] > ues+1 {
			t.Errorf("got %s: %v", records[i].Params, m)
		}
	}
}

func TestNoRateInTimeIsACapacityOfZero(t *testing.T) {
	bound, _ := load.ParseRequirement("misses<1%")
	d := deadlineTest(goENB(t, CellConfig{MaxUEs: 100, Guard: patient}).addr, Alone, time.Nanosecond)
	d.Require = []load.Requirement{bound}
	rec, err := load.FindCapacity(t.Context(), d, func(measure.CapacityStep) {})
	capacity, found := rec.Metrics[load.Capacity]
	if err != nil || rec.Status != measure.OK || !found || capacity != 0 || rec.Metrics[load.CapacityBroken] != 250 {
		t.Errorf("got %v, %q and %v", rec.Metrics, rec.Reason, err)
	}

	// But a wrong reply is no capacity at all.
	d.Addr = tamper(t, d.Addr, 0, func(f *frame) bool {
		f.uper[0] ^= 0xff
		return true
	})
	d.Rate = 100 // too low to be halved
	rec, err = load.FindCapacity(t.Context(), d, func(measure.CapacityStep) {})
	if _, found := rec.Metrics[load.Capacity]; err != nil || rec.Status != measure.Failed || found {
		t.Errorf("with a wrong reply, got %v, %q and %v", rec.Metrics, rec.Reason, err)
	}
}

func TestSearchesLineUpWhateverTheyFind(t *testing.T) {
	bound, _ := load.ParseRequirement("misses<1%")
	d := deadlineTest(goENB(t, CellConfig{MaxUEs: 100, Guard: patient}).addr, Alone, time.Nanosecond)
	d.Require = []load.Requirement{bound}
	d.Conns = 8 // more than the UEs of the last step
	rec, err := load.FindCapacity(t.Context(), d, func(measure.CapacityStep) {})
	const want = "condition=alone conns=8 duration=20ms deadline=1ns capacity=misses<1%"
	if err != nil || rec.Params.String() != want {
		t.Errorf("got %s and %v", rec.Params, err)
	}
}

func TestAnInterruptionEndsTheHogsToo(t *testing.T) {
	d := deadlineTest(goENB(t, CellConfig{HogWork: 1000, MaxUEs: 1000, Guard: patient}).addr, Hogs, patient)
	d.Duration = time.Hour
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	rec, err := d.RunPart(ctx, measure.Shard{}, d.Settings)
	// On a slow machine the interruption comes before the load has begun, which is an error.
	if err == nil && (!strings.HasPrefix(rec.Reason, "interrupted") || rec.Metrics[measure.Errors] != 0) {
		t.Errorf("got %v and %q", rec.Metrics, rec.Reason)
	}
}
