package measure

import (
	"encoding/json"
	"fmt"
	"math"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

// A histogram keeps three significant digits of values up to this, which is
// 13 days in nanoseconds.
const maxValue = 1 << 50

// A Histogram is a distribution of whole numbers, in memory that does not grow
// with their count. It is not safe for concurrent use.
type Histogram struct {
	// Packed, since a report holds one for every trial and most buckets are empty.
	h *hdr.PackedHistogram
}

// NewHistogram returns an empty histogram.
func NewHistogram() *Histogram { return &Histogram{hdr.NewPacked(1, maxValue, 3)} }

// NewCoarseHistogram returns one that keeps two significant digits, and so takes a tenth of the room.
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
		if len(pair) != 2 || min(pair[0], pair[1]) < 0 || max(pair[0], pair[1]) > maxValue || pair[1] != math.Trunc(pair[1]) {
			return fmt.Errorf("a histogram holds %v, which should be a value from 0 to 2^50 and a count", pair)
		}
		if err := h.h.RecordValues(int64(math.Round(pair[0])), int64(pair[1])); err != nil {
			return fmt.Errorf("a histogram holds %v: %w", pair, err)
		}
	}
	return nil
}
