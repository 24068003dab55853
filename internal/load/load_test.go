package load

import (
	"cmp"
	"context"
	"slices"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

const ms = time.Millisecond

// A simulated is a whole load, of clients and a server with so many workers, on a clock of its own.
type simulated struct {
	Settings
	clients, workers int
	serviceTime      time.Duration
	stall            [2]time.Duration // from when to when the server does nothing
	cpuShare         float64
}

func (s simulated) Outline() Outline {
	return Outline{Settings: s.Settings, Bench: "simulated", Size: s.clients, SizeFlag: "clients", MaxInFlight: s.clients, Threads: 1}
}

func (s simulated) RunPart(_ context.Context, _ measure.Shard, settings Settings) (measure.Record, error) {
	pacer := Pacer{Schedule: settings.Schedule(), End: settings.Duration}
	tally := settings.NewTally()
	clientFree, workerFree := make([]time.Duration, s.clients), make([]time.Duration, s.workers)
	earliest := func(times []time.Duration) *time.Duration { return &times[slices.Index(times, slices.Min(times))] }
	for {
		client, worker := earliest(clientFree), earliest(workerFree)
		due, _ := pacer.Next(*client)
		now := max(due, *client)
		if _, isOver := pacer.Next(now); isOver {
			break
		}
		pacer.Taken++
		begins := max(now, *worker)
		if begins >= s.stall[0] && begins < s.stall[1] {
			begins = s.stall[1]
		}
		*worker = begins + s.serviceTime
		*client = *worker
		tally.AddSuccess(due, *client)
	}
	end := max(slices.Max(clientFree), pacer.End)
	for due, count := range pacer.Unsent(1 << 62) {
		tally.AddUnsent(due, end, count)
	}
	rec := measure.Record{Params: settings.AddParams(nil), Metrics: measure.Metrics{measure.Seconds: end.Seconds(), measure.CPUSeconds: s.cpuShare * end.Seconds()}}
	tally.AddTo(&rec)
	settings.Judge(&rec)
	return rec, nil
}

func (s simulated) run(t *testing.T) measure.Record {
	s.workers = cmp.Or(s.workers, s.clients)
	rec, _ := s.RunPart(t.Context(), measure.Shard{}, s.Settings)
	return rec
}

func requirements(t *testing.T, texts ...string) (all []Requirement) {
	for _, text := range texts {
		r, err := ParseRequirement(text)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

func TestAStallPastTheEndIsInThePercentiles(t *testing.T) {
	s := simulated{Settings: Settings{Rate: 500, Duration: 3 * time.Second, Deadline: 100 * ms}, clients: 10, serviceTime: ms}
	s.stall = [2]time.Duration{2 * time.Second, 4 * time.Second}
	rec := s.run(t)
	if p99 := time.Duration(rec.Histograms[Latency].Percentile(99)); p99 < 1960*ms || p99 > 1980*ms {
		t.Errorf("p99 is %v", p99)
	}
	if m := rec.Metrics; m[measure.Ops] != 1010 || m[Unsent] != 490 || m[DeadlineMisses] != 500 {
		t.Errorf("got %v", m)
	}
	wantRate := measure.Series{{0.5, 500}, {1.5, 500}, {2.5, 0}, {3.5, 0}}
	if got := rec.Series["ops_per_second_by_seconds"]; !slices.Equal(got, wantRate) {
		t.Errorf("the rate is %v", got)
	}
	if p50 := rec.Series["latency_p50_ns_by_seconds"]; len(p50) != 3 || p50[1][1] > 1.02e6 || p50[2][1] < 1.48e9 {
		t.Errorf("the median is %v", p50)
	}
}

func TestABillionUnsentTurnsAreCountedInGroups(t *testing.T) {
	pacer := Pacer{Schedule: Schedule{Rate: 1e9}, End: time.Second, Taken: 7}
	var groups, turns int64
	for _, count := range pacer.Unsent(1 << 62) {
		groups++
		turns += count
	}
	if turns != 1e9-7 || groups > 100_000 {
		t.Errorf("%d turns in %d groups", turns, groups)
	}
}

func TestSharesOfAScheduleTakeTurns(t *testing.T) {
	whole := Schedule{Rate: 300, Ramp: time.Second}
	for turn := range int64(1000) {
		got, want := whole.Share(int(turn%3), 5, 15).Due(turn/3), whole.Due(turn)
		if (got - want).Abs() > time.Microsecond {
			t.Fatalf("turn %d is due at %v, and in its share at %v", turn, want, got)
		}
		if before := whole.TurnsBefore(want + ms); before != turn+1 {
			t.Fatalf("%d turns are due by turn %d", before, turn)
		}
	}
}

func TestStartsDoNotSlip(t *testing.T) {
	var dues []time.Duration
	for i, due := range (Schedule{Rate: 1000}).Starts(t.Context(), time.Now(), 3) {
		dues = append(dues, due)
		if i == 0 {
			time.Sleep(10 * ms) // a stall
		}
	}
	if !slices.Equal(dues, []time.Duration{0, ms, 2 * ms}) {
		t.Errorf("due at %v", dues)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	for i := range (Schedule{Rate: 0.001}).Starts(ctx, time.Now(), 2) {
		cancel()
		if i > 0 {
			t.Error("the schedule went on after its context ended")
		}
	}
}
