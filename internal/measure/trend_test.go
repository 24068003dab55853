package measure

import (
	"math"
	"slices"
	"testing"
)

func TestTrendKeepsPeaksInBoundedMemory(t *testing.T) {
	whole, early, late := NewTrend(8, 1), NewTrend(8, 1), NewTrend(8, 1)
	for x := range 1024 {
		y, part := 10.0, late
		if x == 3 {
			y = 138
		}
		if x < 5 {
			part = early
		}
		whole.Add(float64(x), y)
		part.Add(float64(x), y)
	}
	if got := whole.Max(); len(got) != 8 || got[0] != [2]float64{63.5, 138} || got[7] != [2]float64{959.5, 10} {
		t.Errorf("the maxima are %v", got)
	}
	if mean, least := whole.Mean()[0][1], whole.Min()[0][1]; mean != 11 || least != 10 {
		t.Errorf("the first mean is %v, and the first minimum %v", mean, least)
	}
	early.Merge(late)
	if !slices.Equal(early.Mean(), whole.Mean()) {
		t.Errorf("merged, the means are %v", early.Mean())
	}
}

func TestOneValueIsItsOwnMinimumAndMedian(t *testing.T) {
	h := NewHistogram()
	h.Add(1_234_567)
	median := h.Percentile(50)
	for range 3 {
		if least, _ := h.Statistic("min"); least != median {
			t.Errorf("of %d values the least is %v, not %v", h.Count(), least, median)
		}
		h.AddMany(2_000_000, 1000*h.Count())
	}
}

func TestStatistic(t *testing.T) {
	h := NewHistogram()
	h.AddMany(100, 999)
	h.Add(1100)
	for name, want := range map[string]float64{"min": 100, "median": 100, "p99.9": 100, "p99.95": 1100, "max": 1100, "mean": 101,
		"stddev": 31.6} {
		if got, ok := h.Statistic(name); !ok || math.Abs(got-want) > 0.01 {
			t.Errorf("%s is %v, not %v", name, got, want)
		}
	}
	for _, name := range []string{"", "p", "p0", "p999", "pNaN", "99"} {
		if _, ok := h.Statistic(name); ok {
			t.Errorf("%q is a statistic", name)
		}
	}
}
