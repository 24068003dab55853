package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A machine is simulated. Its speed drifts by ±40% as trials go by, each figure
// has noise of its own, and one trial in twenty is 1.5 to 4 times slower.
type machine struct {
	random        *rand.Rand
	drift         float64 // the amplitude
	noise         float64 // the standard deviation, as a fraction
	period, phase float64 // of the drift, in trials
	trials        int
}

const outliers = 0.05

func newMachine(seed int) *machine {
	random := rand.New(rand.NewPCG(16, uint64(seed)))
	return &machine{random: random, drift: 0.4, noise: 0.03, period: 40 + 80*random.Float64(), phase: random.Float64()}
}

// trial measures a program. Its metric i costs costs[i], and the first is ns_per_op.
// Of the others, which are as independent as can be, some are ten times as noisy.
func (m *machine) trial(run, impl string, repeat int, costs []float64) measure.Record {
	m.trials++
	slowness := 1 + m.drift*math.Sin(2*math.Pi*(m.phase+float64(m.trials)/m.period))
	if m.random.Float64() < outliers {
		slowness *= 1.5 + 2.5*m.random.Float64()
	}
	r := measure.Record{Run: run, Bench: "b", Impl: impl, Repeat: repeat, Status: measure.OK, Metrics: measure.Metrics{}}
	for i, cost := range costs {
		name, noise := fmt.Sprintf("m%d_ns", i), m.noise*[]float64{10, 1, 3}[i%3]
		if i == 0 {
			name, noise = timePerOp, m.noise
		}
		r.Metrics[name] = 1000 * cost * slowness * math.Exp(noise*m.random.NormFloat64())
	}
	r.Time = time.Unix(int64(m.trials), 0)
	return r
}

// interleave runs the rounds from first up to end, in rotating order as a suite does.
func (m *machine) interleave(first, end int, old, now []float64) (records []measure.Record) {
	for repeat := first; repeat < end; repeat++ {
		for turn := range 2 {
			if (turn+repeat)%2 == 0 {
				records = append(records, m.trial("r", "old", repeat, old))
			} else {
				records = append(records, m.trial("r", "new", repeat, now))
			}
		}
	}
	return records
}

// ruleAddingRepeats does what `run --fail-over` does by default: it doubles the repeats at
// each point that is in doubt. The points are measured one after another.
func (m *machine) ruleAddingRepeats(t *testing.T, points int, now []float64) *Ruling {
	t.Helper()
	var records []measure.Record
	rounds := make([]int, points)
	addRounds := func(point, end int) {
		for _, r := range m.interleave(rounds[point], end, unchanged(len(now)), now) {
			r.Bench, r.Trial = fmt.Sprint(point), fmt.Sprint(point)
			records = append(records, r)
		}
		rounds[point] = end
	}
	for point := range points {
		addRounds(point, GateRepeats)
	}
	for {
		ruling, had := rule(t, tenPercent, records), len(records)
		inDoubt := ruling.InDoubt()
		for point := range points {
			if inDoubt[fmt.Sprint(point)] {
				addRounds(point, min(2*rounds[point], GateMaxRepeats))
			}
		}
		if len(records) == had {
			return ruling
		}
	}
}

// program returns the costs of a program's metrics. All are 1, except the changed one.
func program(metrics, changed int, cost float64) []float64 {
	costs := make([]float64, metrics)
	for i := range costs {
		costs[i] = 1
	}
	costs[changed] = cost
	return costs
}

func unchanged(metrics int) []float64 { return program(metrics, 0, 1) }

func foundWorse(r *Ruling) bool { return len(r.Judgements) > 0 && r.Judgements[0].Outcome == Worse }

// sampleOneIn makes the simulations quick, by running only a share of their machines.
// slow_test.go sets it to 1.
var sampleOneIn = 20

// expectRate checks that something happens on a share of the simulated machines that lies
// between least and most. If only a sample of them is run, the bounds widen by its error.
func expectRate(t *testing.T, what string, machines int, least, most float64, happens func(*machine) bool) {
	t.Helper()
	if testing.Short() {
		t.Skip("the simulations are slow under the race detector")
	}
	if sampleOneIn > 1 {
		machines /= sampleOneIn
		twoStandardErrors := func(p float64) float64 { return 2 * math.Sqrt(p*(1-p)/float64(machines)) }
		least -= twoStandardErrors(least)
		most += twoStandardErrors(most)
	}

	times := 0
	for seed := range machines {
		if happens(newMachine(seed)) {
			times++
		}
	}
	rate := float64(times) / float64(machines)
	t.Logf("%5.1f%% of %d: %s", 100*rate, machines, what)
	if rate < least || rate > most {
		t.Errorf("%s: %.1f%%, want %.0f%% to %.0f%%", what, 100*rate, 100*least, 100*most)
	}
}

func TestSimulatedUnchangedProgramsPass(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ metrics, machines int }{{1, 1000}, {10, 1000}, {100, 300}, {1000, 60}} {
		expectRate(t, fmt.Sprintf("an unchanged program with %d metrics fails, 12 repeats",
			c.metrics), c.machines, 0, 0.05, func(m *machine) bool {
			return !rule(t, tenPercent, m.interleave(0, 12, unchanged(c.metrics), unchanged(c.metrics))).Passes()
		})
	}
}

// Noise may keep a gate from judging, but must not make it call a program worse.
func TestSimulatedNoiseIsNotCalledWorse(t *testing.T) {
	t.Parallel()
	for _, repeats := range []int{4, 6, 12, 30} {
		expectRate(t, fmt.Sprintf("an unchanged program with 30 metrics and 20%% noise is called worse, %d repeats",
			repeats), 400, 0, 0.05, func(m *machine) bool {
			m.noise = 0.2
			return foundWorse(rule(t, tenPercent, m.interleave(0, repeats, unchanged(30), unchanged(30))))
		})
	}
}

func TestSimulatedRegressionsAreCaught(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		what                       string
		metrics, changed, machines int
	}{
		{"the only metric", 1, 0, 1000}, {"the leading metric of 100", 100, 0, 200}, {"another metric of 10", 10, 1, 1000},
	} {
		expectRate(t, "25% more in "+c.what+" is called worse, 12 repeats", c.machines, 0.95, 1, func(m *machine) bool {
			return foundWorse(rule(t, tenPercent, m.interleave(0, 12, unchanged(c.metrics), program(c.metrics, c.changed, 1.25))))
		})
	}
	// The more metrics are watched, the surer each must be. One that matters should be required.
	expectRate(t, "25% more in another metric of 100 is called worse, 12 repeats", 200, 0.6, 1, func(m *machine) bool {
		return foundWorse(rule(t, tenPercent, m.interleave(0, 12, unchanged(100), program(100, 1, 1.25))))
	})
	expectRate(t, "a change just past the limit passes, 12 repeats", 1000, 0, 0.06, func(m *machine) bool {
		return rule(t, tenPercent, m.interleave(0, 12, unchanged(1), program(1, 0, 1.101))).Passes()
	})
}

func TestSimulatedIntervalsHold(t *testing.T) {
	t.Parallel()
	for _, repeats := range []int{4, 5, 6, 8, 12, 30} {
		expectRate(t, fmt.Sprintf("the 95%% interval holds the truth, %d repeats", repeats), 1000, 0.935, 1, func(m *machine) bool {
			cells := Tables(m.interleave(0, repeats, unchanged(1), program(1, 0, 1.25)))[0].Points[0].Cells
			d := cells["new"].Against(cells["old"], timePerOp)
			return d.Paired && d.Lo <= 0.25 && 0.25 <= d.Hi
		})
	}
}

func TestSimulatedRepeatsThatAreNamedSettleIt(t *testing.T) {
	t.Parallel()
	expectRate(t, "the repeats that a noisy verdict names settle it", 400, 0.7, 1, func(m *machine) bool {
		m.noise = 0.1
		for {
			cells := Tables(m.interleave(0, 12, unchanged(1), unchanged(1)))[0].Points[0].Cells
			d := cells["new"].Against(cells["old"], timePerOp)
			if d.Verdict == Noisy && d.Repeats > 0 {
				cells = Tables(m.interleave(0, d.Repeats, unchanged(1), unchanged(1)))[0].Points[0].Cells
				return cells["new"].Against(cells["old"], timePerOp).Verdict != Noisy
			}
		}
	})
}

func TestSimulatedRepeatsAreAddedWhileInDoubt(t *testing.T) {
	t.Parallel()
	withMoreRepeats := func(m *machine, now []float64) *Ruling { return m.ruleAddingRepeats(t, 1, now) }
	expectRate(t, "with 8% noise, an unchanged program fails, 12 repeats", 400, 0.05, 1, func(m *machine) bool {
		m.noise = 0.08
		return !rule(t, tenPercent, m.interleave(0, 12, unchanged(10), unchanged(10))).Passes()
	})
	expectRate(t, "with 8% noise, an unchanged program fails, 12 to 96 repeats", 400, 0, 0.05, func(m *machine) bool {
		m.noise = 0.08
		return !withMoreRepeats(m, unchanged(10)).Passes()
	})
	expectRate(t, "25% more in another metric of 100 is called worse, 12 to 96 repeats", 100, 0.95, 1, func(m *machine) bool {
		return foundWorse(withMoreRepeats(m, program(100, 1, 1.25)))
	})
	expectRate(t, "with 8% noise, 25% more is called worse, 12 to 96 repeats", 400, 0.95, 1, func(m *machine) bool {
		m.noise = 0.08
		return foundWorse(withMoreRepeats(m, program(10, 0, 1.25)))
	})
	// Each look is another chance to err, either way.
	expectRate(t, "an unchanged program with 100 metrics fails, 12 to 96 repeats", 100, 0, 0.05, func(m *machine) bool {
		return !withMoreRepeats(m, unchanged(100)).Passes()
	})
	expectRate(t, "with 8% noise, a change just past the limit passes, 12 to 96 repeats", 400, 0, 0.16, func(m *machine) bool {
		m.noise = 0.08
		return withMoreRepeats(m, program(1, 0, 1.101)).Passes()
	})
}

func TestSimulatedLongSweeps(t *testing.T) {
	t.Parallel()
	expectRate(t, "an unchanged program with 20 points fails, 12 to 96 repeats", 150, 0, 0.05, func(m *machine) bool {
		return !m.ruleAddingRepeats(t, 20, unchanged(1)).Passes()
	})
}

func TestSimulatedFastDrift(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ swings, mostUnjudged, leastCaught float64 }{{1, 0.12, 0.95}, {2, 0.22, 0.85}} {
		expect := func(what string, least, most float64, happens func(*machine) bool) {
			expectRate(t, fmt.Sprintf("%g full swings in 12 repeats: %s", c.swings, what), 400, least, most, func(m *machine) bool {
				m.period = 24 / c.swings
				return happens(m)
			})
		}
		twelve := func(m *machine, cost float64) *Ruling {
			return rule(t, tenPercent, m.interleave(0, 12, unchanged(1), program(1, 0, cost)))
		}
		expect("an unchanged program fails, 12 repeats", 0, c.mostUnjudged, func(m *machine) bool { return !twelve(m, 1).Passes() })
		expect("an unchanged program fails, 12 to 96 repeats", 0, 0.05, func(m *machine) bool {
			return !m.ruleAddingRepeats(t, 1, unchanged(1)).Passes()
		})
		expect("25% more passes, 12 repeats", 0, 0.01, func(m *machine) bool { return twelve(m, 1.25).Passes() })
		expect("25% more is called worse, 12 repeats", c.leastCaught, 1, func(m *machine) bool {
			return foundWorse(twelve(m, 1.25))
		})
		expect("a change just past the limit passes, 12 repeats", 0, 0.07, func(m *machine) bool {
			return twelve(m, 1.101).Passes()
		})
	}
}

// A coarse timer, or a collector with two modes, makes many repeats agree by chance.
func TestSimulatedTwoValuedMetrics(t *testing.T) {
	t.Parallel()
	for _, repeats := range []int{4, 6, 8, 12} {
		expectRate(t, fmt.Sprintf("an unchanged program with 100 two-valued metrics is called worse, %d repeats",
			repeats), 150, 0, 0.05, func(m *machine) bool {
			records := m.interleave(0, repeats, unchanged(1), unchanged(1))
			for _, r := range records {
				for i := range 100 {
					jitter := 0.01 * float64(i%2) * m.random.NormFloat64()
					r.Metrics[fmt.Sprintf("m%d_ms", i)] = float64(2+m.random.IntN(2)) + jitter
				}
			}
			return foundWorse(rule(t, tenPercent, records))
		})
	}
}

// Such a program passes only where the machine's own outliers hide it, or few of
// its slow trials come up.
func TestSimulatedSlowdownInSomeTrials(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ share, most float64 }{{0.25, 0.5}, {0.4, 0.15}} {
		expectRate(t, fmt.Sprintf("5 times slower in %g%% of trials passes, 12 repeats",
			100*c.share), 400, 0, c.most, func(m *machine) bool {
			records := m.interleave(0, 12, unchanged(1), unchanged(1))
			for _, r := range records {
				if r.Impl == "new" && m.random.Float64() < c.share {
					r.Metrics[timePerOp] *= 5
				}
			}
			return rule(t, tenPercent, records).Passes()
		})
	}
}

// Separate runs cannot be paired, so the machine's drift does not cancel. Many metrics must
// still not add up to a false alarm.
func TestSimulatedSeparateRuns(t *testing.T) {
	t.Parallel()
	separately := func(m *machine, repeats int, now []float64) *Ruling {
		var before, after []measure.Record
		for repeat := range repeats {
			before = append(before, m.trial("first", "go", repeat, unchanged(len(now))))
		}
		for repeat := range repeats {
			after = append(after, m.trial("second", "go", repeat, now))
		}
		return tenPercent.Judge(Compare(before, after))
	}
	expectRate(t, "separate runs, drift of 3%: an unchanged program with 30 metrics fails, 12 repeats", 400, 0, 0.05, func(m *machine) bool {
		m.drift = 0.03
		return !separately(m, 12, unchanged(30)).Passes()
	})
	expectRate(t, "separate runs, drift of 10%: an unchanged program with 30 metrics is called worse, 6 repeats", 400, 0, 0.05, func(m *machine) bool {
		m.drift = 0.1
		return foundWorse(separately(m, 6, unchanged(30)))
	})
	expectRate(t, "separate runs, drift of 3%: 25% more is called worse, 12 repeats", 400, 0.95, 1, func(m *machine) bool {
		m.drift = 0.03
		return foundWorse(separately(m, 12, program(30, 0, 1.25)))
	})
	// This is why the two should take turns.
	expectRate(t, "separate runs, drift of 40%: an unchanged program fails, 12 repeats", 400, 0.25, 1, func(m *machine) bool {
		return !separately(m, 12, unchanged(1)).Passes()
	})
}
