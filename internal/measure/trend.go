package measure

import "slices"

// A Trend follows a value along an axis of any length, such as the time of a run, in bounded
// memory. It summarizes the values in buckets of equal width, and doubles the width whenever
// there would be too many. Unlike dropping points, that loses no peak. It is not safe for
// concurrent use.
type Trend struct {
	width      float64
	maxBuckets int
	buckets    []bucket
}

// A bucket summarizes the points in one interval of the axis.
type bucket struct{ count, sumX, sumY, minY, maxY float64 }

func (b *bucket) add(more bucket) {
	switch {
	case b.count == 0:
		*b = more
	case more.count > 0:
		b.count += more.count
		b.sumX += more.sumX
		b.sumY += more.sumY
		b.minY = min(b.minY, more.minY)
		b.maxY = max(b.maxY, more.maxY)
	}
}

// NewTrend returns a trend of at most maxBuckets buckets, with an initial width.
func NewTrend(maxBuckets int, width float64) *Trend {
	return &Trend{width: width, maxBuckets: maxBuckets}
}

// Add counts the value y at x, which is finite and starts at 0. They may come in any order.
func (t *Trend) Add(x, y float64) { t.at(x).add(bucket{1, x, y, y, y}) }

// Merge adds the values of another trend that was made in the same way.
func (t *Trend) Merge(from *Trend) {
	for t.width < from.width {
		t.doubleWidth()
	}
	for i, b := range from.buckets {
		t.at((float64(i) + 0.5) * from.width).add(b)
	}
}

// at returns the bucket for x. It widens and adds buckets as needed.
func (t *Trend) at(x float64) *bucket {
	for x/t.width >= float64(t.maxBuckets) {
		t.doubleWidth()
	}
	i := int(max(x, 0) / t.width)
	for len(t.buckets) <= i {
		t.buckets = append(t.buckets, bucket{})
	}
	return &t.buckets[i]
}

// doubleWidth merges each two neighbouring buckets, in place.
func (t *Trend) doubleWidth() {
	merged := t.buckets[:0]
	for pair := range slices.Chunk(t.buckets, 2) {
		both := pair[0]
		if len(pair) == 2 {
			both.add(pair[1])
		}
		merged = append(merged, both)
	}
	t.buckets = merged
	t.width *= 2
}

// Mean returns a point for each bucket that has values: their mean x and their mean y.
func (t *Trend) Mean() Series { return t.series(func(b bucket) float64 { return b.sumY / b.count }) }

// Min is like Mean, with the least y of each bucket.
func (t *Trend) Min() Series { return t.series(func(b bucket) float64 { return b.minY }) }

// Max is like Mean, with the greatest y of each bucket.
func (t *Trend) Max() Series { return t.series(func(b bucket) float64 { return b.maxY }) }

func (t *Trend) series(y func(bucket) float64) Series {
	var series Series
	for _, b := range t.buckets {
		if b.count > 0 {
			series = append(series, [2]float64{b.sumX / b.count, y(b)})
		}
	}
	return series
}
