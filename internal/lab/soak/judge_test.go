package soak

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A shape gives the megabytes that a service holds at a time, where the load runs from 0 to 1.
type shape func(t float64) float64

func loaded(t float64) float64 { return min(t, 1) }

// sessions each last ttl, and come to a megabyte in the whole load.
func sessions(ttl float64) shape {
	return func(t float64) float64 { return max(0, loaded(t)-max(0, t-ttl)) }
}

// steps is a container that is enlarged by a factor when it is full.
func steps(factor, phase float64) shape {
	return func(t float64) float64 {
		return math.Pow(factor, math.Ceil(math.Log(loaded(t)+1e-3)/math.Log(factor)+phase)-phase)
	}
}

func TestJudge(t *testing.T) {
	const requests, scale = 500_000, 32 // so that a megabyte of a shape is 64 bytes a request
	leak, healthy, unsure := []measure.Verdict{measure.Leak}, []measure.Verdict{measure.NoLeak}, []measure.Verdict{measure.NoLeak, measure.TooShort}
	for seed := range uint64(25) {
		phase := float64(seed) / 25
		for name, c := range map[string]struct {
			shape shape
			want  []measure.Verdict
		}{
			"level":                     {func(float64) float64 { return 0 }, healthy},
			"leak":                      {loaded, leak},
			"leak into a slice":         {steps(1.25, phase), leak},
			"leak into a map":           {func(t float64) float64 { return (steps(2, phase)(t) + loaded(t)) / 2 }, leak},
			"leak that starts late":     {func(t float64) float64 { return max(0, loaded(t)-0.5) }, leak},
			"leak after a cache fills":  {func(t float64) float64 { return loaded(t) + min(20*t, 4) }, leak},
			"leak beside large buffers": {func(t float64) float64 { return loaded(t) + map[bool]float64{true: 5}[t > 0 && t <= 1] }, leak},
			"cache that fills early":    {func(t float64) float64 { return min(t, 0.3) }, healthy},
			"cache that fills late":     {func(t float64) float64 { return min(t, 0.8) }, unsure},
			"cache that fills slowly":   {func(t float64) float64 { return 1 - math.Exp(-2*loaded(t)) }, unsure},
			"small cache amid noise":    {func(t float64) float64 { return 0.15 * (1 - math.Exp(-1.5*loaded(t))) }, unsure},
			"large cache":               {func(t float64) float64 { return 8 * (1 - math.Exp(-0.75*loaded(t))) }, unsure},
			"sessions in a map":         {func(t float64) float64 { return 4*sessions(0.08)(t) + map[bool]float64{true: 0.05}[t > 0.6] }, healthy},
			"one late allocation":       {func(t float64) float64 { return map[bool]float64{true: 1}[t > 0.7] }, unsure},
			"short sessions":            {sessions(0.2), healthy},
			"long sessions":             {sessions(0.9), unsure},
			"sessions outlast the load": {sessions(1.1), unsure},
			"held by connections":       {func(t float64) float64 { return map[bool]float64{true: t}[t <= 1] }, healthy},
		} {
			at := func(t float64) float64 { return 5e6 + scale*1e6*c.shape(t) }
			random := rand.New(rand.NewPCG(seed, 1))
			h := history{before: at(0), length: 30 * time.Second}
			for i := 1.0; i <= 120; i++ {
				garbage := 150e3 * random.ExpFloat64() // allocated since the collection
				h.loaded = append(h.loaded, [2]float64{i / 120 * requests, at(i/120) + garbage})
			}
			for i := 1.0; i <= 12; i++ {
				h.idle = append(h.idle, at(1+i/72))
			}
			got := gauges[heap].judge(h)
			if got.Verdict != c.want[0] && got.Verdict != c.want[len(c.want)-1] {
				t.Errorf("%s, seed %d: %s (%s)", name, seed, got.Verdict, got.Course)
			}
			if name == "leak" && math.Abs(got.PerOp-64) > 2 {
				t.Errorf("seed %d: the leak is sized at %.1f", seed, got.PerOp)
			}
		}
	}
}

func TestWhatCannotBeTold(t *testing.T) {
	line := func(from, to, requests float64, length time.Duration) history {
		h := history{before: from, length: length}
		for i := 1.0; i <= 100; i++ {
			h.loaded = append(h.loaded, [2]float64{i / 100 * requests, from + i/100*(to-from)})
		}
		return h
	}
	for want, got := range map[measure.Course]measure.Finding{
		measure.Brief:   gauges[heap].judge(line(1e6, 99e6, 1e6, 3*time.Second)),
		measure.Faint:   gauges[heap].judge(line(1e6, 1e6, 300, time.Minute)),
		measure.Garbage: gauges[resident].judge(line(200e6, 400e6, 1e6, time.Minute)),
	} {
		if got.Course != want || got.Verdict != measure.TooShort {
			t.Errorf("want %s: %+v", want, got)
		}
	}
}

func TestGarbageThatTheSettingAllowsIsNoLeak(t *testing.T) {
	h := history{before: 50e6, length: time.Minute, idle: []float64{200e6, 200e6}}
	for i := range 120 {
		h.loaded = append(h.loaded, [2]float64{1000 * float64(i), 50e6 + 1.25e6*float64(i)})
	}
	for growth, want := range map[float64]measure.Course{0: measure.Growing, 2: measure.Growing, 5: measure.Garbage, math.Inf(1): measure.Garbage} {
		if got := (Soak{HeapGrowth: growth}).gauge(resident).judge(h).Course; got != want {
			t.Errorf("a heap that may grow %v times: the course is %s, not %s", growth, got, want)
		}
	}
}
