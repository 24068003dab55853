package measure

import "encoding/json"

// trendJSON is how a worker process hands a Trend to its parent. It is never stored.
type trendJSON struct {
	Width     float64
	Most      int
	Stretches [][5]float64
}

// MarshalJSON writes all that Merge needs.
func (t *Trend) MarshalJSON() ([]byte, error) {
	out := trendJSON{Width: t.width, Most: t.most}
	for _, s := range t.stretches {
		out.Stretches = append(out.Stretches, [5]float64{s.count, s.sumX, s.sumY, s.minY, s.maxY})
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (t *Trend) UnmarshalJSON(b []byte) error {
	var in trendJSON
	if err := json.Unmarshal(b, &in); err != nil {
		return err
	}
	*t = Trend{width: in.Width, most: in.Most}
	for _, s := range in.Stretches {
		t.stretches = append(t.stretches, stretch{s[0], s[1], s[2], s[3], s[4]})
	}
	return nil
}
