package measure

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

// maxValue is the largest value that a histogram holds. In nanoseconds it is 13 days.
const maxValue = 1 << 50

// A Histogram is a distribution of whole numbers, in memory that does not grow
// with their count. It is not safe for concurrent use.
type Histogram struct {
	// Packed, since a report holds one for every trial and most buckets are empty.
	h *hdr.PackedHistogram
}

// NewHistogram returns an empty histogram that keeps three significant digits.
func NewHistogram() *Histogram { return &Histogram{hdr.NewPacked(1, maxValue, 3)} }

// NewCoarseHistogram returns an empty histogram that keeps two significant digits. It takes a
// tenth of the memory.
func NewCoarseHistogram() *Histogram { return &Histogram{hdr.NewPacked(1, maxValue, 2)} }

// Add counts a value. One out of range counts as the nearest in range.
func (h *Histogram) Add(v int64) {
	_ = h.h.RecordValue(min(max(v, 0), maxValue)) // fails only out of range
}

// Merge adds the counts of another histogram, which may be nil.
func (h *Histogram) Merge(from *Histogram) {
	if from != nil {
		h.h.Merge(from.h)
	}
}

// Count returns how many values there are. A nil histogram has none.
func (h *Histogram) Count() int64 {
	if h == nil {
		return 0
	}
	return h.h.TotalCount()
}

// Mean returns the mean of the values.
func (h *Histogram) Mean() float64 { return h.h.Mean() }

// Percentile returns the value that p percent of the values do not exceed.
func (h *Histogram) Percentile(p float64) float64 { return float64(h.h.ValueAtPercentile(p)) }

// MarshalJSON writes HdrHistogram's compressed V2 encoding, in base64.
func (h *Histogram) MarshalJSON() ([]byte, error) {
	text, err := h.h.Encode()
	if err != nil {
		return nil, err
	}
	return json.Marshal(string(text))
}

// UnmarshalJSON reads what MarshalJSON writes, or [[value, count], ...], which
// any language can print.
func (h *Histogram) UnmarshalJSON(b []byte) error {
	var text string
	if json.Unmarshal(b, &text) == nil {
		packed, err := hdr.DecodePacked([]byte(text))
		if err != nil {
			return fmt.Errorf("a histogram is not HdrHistogram's V2 encoding in base64: %w", err)
		}
		h.h = packed
		return nil
	}

	var pairs [][]float64
	if json.Unmarshal(b, &pairs) != nil {
		return fmt.Errorf("a histogram is %.40s, and should be [[value, count], ...] or a base64 string", b)
	}

	*h = *NewHistogram()
	for _, pair := range pairs {
		inRange := len(pair) == 2 && min(pair[0], pair[1]) >= 0 && max(pair[0], pair[1]) <= maxValue
		if !inRange || pair[1] != math.Trunc(pair[1]) {
			return fmt.Errorf("a histogram holds %v, which should be a value from 0 to 2^50 and a count", pair)
		}
		if err := h.h.RecordValues(int64(math.Round(pair[0])), int64(pair[1])); err != nil {
			return fmt.Errorf("a histogram holds %v: %w", pair, err)
		}
	}
	return nil
}

// Buckets yields each value that has been counted, in rising order, with its count.
func (h *Histogram) Buckets(yield func(value, count int64) bool) { h.h.ForEachBucket(yield) }

// AddMany counts a value n times.
func (h *Histogram) AddMany(v, n int64) {
	_ = h.h.RecordValues(min(max(v, 0), maxValue), n) // fails only out of range
}

// Statistic returns the named statistic: mean, stddev, min, median, max, or a percentile such
// as p99 or p99.9. It returns false for any other name.
func (h *Histogram) Statistic(name string) (float64, bool) {
	switch name {
	case "mean":
		return h.Mean(), true
	case "stddev":
		return h.h.StdDev(), true
	case "min":
		// Taken as a percentile, the minimum is rounded like the other statistics. A histogram
		// of one value then has the same minimum and maximum.
		return h.Percentile(100 / float64(max(h.Count(), 1))), true
	case "median":
		return h.Percentile(50), true
	case "max":
		return h.Percentile(100), true
	}

	if number, ok := strings.CutPrefix(name, "p"); ok {
		if p, err := strconv.ParseFloat(number, 64); err == nil && p > 0 && p <= 100 {
			return h.Percentile(p), true
		}
	}
	return 0, false
}
