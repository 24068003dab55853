package measure

import "encoding/json"

// trendJSON is how a worker process hands a Trend to its parent. It is never stored.
type trendJSON struct {
	Width      float64
	MaxBuckets int
	Buckets    [][5]float64
}

// MarshalJSON writes all that Merge needs.
func (t *Trend) MarshalJSON() ([]byte, error) {
	out := trendJSON{Width: t.width, MaxBuckets: t.maxBuckets}
	for _, s := range t.buckets {
		out.Buckets = append(out.Buckets, [5]float64{s.count, s.sumX, s.sumY, s.minY, s.maxY})
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (t *Trend) UnmarshalJSON(b []byte) error {
	var in trendJSON
	if err := json.Unmarshal(b, &in); err != nil {
		return err
	}
	*t = Trend{width: in.Width, maxBuckets: in.MaxBuckets}
	for _, s := range in.Buckets {
		t.buckets = append(t.buckets, bucket{s[0], s[1], s[2], s[3], s[4]})
	}
	return nil
}
