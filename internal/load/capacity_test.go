package load

import (
	"context"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// findCapacity also returns how long the steps were meant to take. The rests between them take no real time.
func findCapacity(t *testing.T, s Load) (rec measure.Record, took time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		var err error
		rec, err = FindCapacity(t.Context(), s, func(measure.CapacityStep) { time.Sleep(DefaultStepDuration) })
		if err != nil {
			t.Fatal(err)
		}
		took = time.Since(began)
	})
	return rec, took
}

func TestCapacityOfFourWorkers(t *testing.T) {
	const truth = 400
	for _, bounds := range [][]string{nil, {"p99<50ms"}, {"errors<0.1%"}, {"p99<5s"}} {
		for _, first := range []float64{0, 37, 5000} {
			for _, clients := range []int{10, 1000} {
				s := simulated{Settings: Settings{Rate: first, Require: requirements(t, bounds...)}, clients: clients, workers: 4, serviceTime: 10 * ms}
				rec, took := findCapacity(t, s)
				got := rec.Metrics[Capacity]
				if math.Abs(got-truth) > 0.1*truth || rec.Metrics[CapacityBroken] > 1.05*got || took > 45*time.Second || rec.Capacity.Limit != "" {
					t.Errorf("%v from %v with %d clients: after %v, got %v and %+v", bounds, first, clients, took, rec.Metrics, rec.Capacity)
				}
			}
		}
	}
}

func TestTheLoadSaysWhenItGaveOutFirst(t *testing.T) {
	for want, s := range map[string]simulated{
		"raise --clients": {clients: 2, workers: 100, serviceTime: 10 * ms},
		"no CPU to spare": {clients: 100, workers: 2, serviceTime: 10 * ms, cpuShare: 0.97},
	} {
		if rec, _ := findCapacity(t, s); !strings.Contains(strings.Join(rec.Warnings, " "), want) {
			t.Errorf("got %q, want %q", rec.Warnings, want)
		}
	}
}

func TestARateThatFailsItsConfirmationIsNotTheCapacity(t *testing.T) {
	s := simulated{Settings: Settings{Require: requirements(t, "max<100ms")}, clients: 10, workers: 4, serviceTime: 10 * ms}
	s.stall = [2]time.Duration{3 * time.Second, 3500 * ms} // which only a longer run meets
	rec, _ := findCapacity(t, s)
	if _, isFound := rec.Metrics[Capacity]; isFound || !strings.Contains(rec.Reason, "no rate held") {
		t.Errorf("got %v: %s", rec.Metrics, rec.Reason)
	}
}

func TestAnInterruptedSearchKeepsItsSteps(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	rec, err := FindCapacity(ctx, simulated{clients: 1, workers: 1, serviceTime: ms}, func(measure.CapacityStep) { cancel() })
	if err != nil || rec.Status != measure.Failed || len(rec.Capacity.Steps) != 1 {
		t.Errorf("got %+v and %v", rec, err)
	}
}

// A spoiled is a load that goes wrong in some of its runs.
type spoiled struct {
	simulated
	runs  *int
	spoil func(run int, rec *measure.Record)
}

func (f spoiled) RunPart(ctx context.Context, shard measure.Shard, settings Settings) (measure.Record, error) {
	rec, err := f.simulated.RunPart(ctx, shard, settings)
	*f.runs++
	f.spoil(*f.runs, &rec)
	return rec, err
}

func TestOneHiccupDoesNotCapTheCapacity(t *testing.T) {
	for hiccup := 1; hiccup < 12; hiccup++ {
		rec, _ := findCapacity(t, spoiled{simulated{clients: 100, workers: 4, serviceTime: 10 * ms}, new(int), func(run int, rec *measure.Record) {
			if run == hiccup {
				rec.Fail("a hiccup")
			}
		}})
		if got := rec.Metrics[Capacity]; got < 380 || got > 440 {
			t.Errorf("with a hiccup in step %d the capacity is %v", hiccup, got)
		}
	}
}

func TestAServerThatDiesEndsTheSearch(t *testing.T) {
	rec, _ := findCapacity(t, spoiled{simulated{clients: 100, workers: 4, serviceTime: 10 * ms}, new(int), func(run int, rec *measure.Record) {
		if run > 3 {
			rec.Metrics[measure.Ops] = 0
			rec.Fail("refused")
		}
	}})
	if !strings.Contains(rec.Reason, "nothing succeeds any more at 400 a second") {
		t.Error(rec.Reason)
	}
}

func TestASearchHasTheDurationOfItsSteps(t *testing.T) {
	s := spoiled{simulated{clients: 100, workers: 4, serviceTime: 10 * ms}, new(int), func(_ int, rec *measure.Record) {
		rec.Params = measure.Params{}.With("duration", 2*DefaultStepDuration)
	}}
	rec, _ := findCapacity(t, s)
	if got, _ := rec.Params.Get("duration"); got != DefaultStepDuration.String() {
		t.Errorf("got %s", rec.Params)
	}
}
