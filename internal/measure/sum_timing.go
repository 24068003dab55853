package measure

import (
	"slices"
	"time"
)

// A timing says how the parts of a load lie in time, by their own clocks.
type timing struct {
	known    bool          // every part says when it ran
	span     time.Duration // from the first beginning to the last end
	overlap  time.Duration // while all were measuring; negative if there was no such time
	shortest time.Duration // the length of the shortest part
}

func (s *partSet) timing() timing {
	var begins, ends []time.Time
	var lengths []time.Duration
	for _, r := range s.records {
		if _, timed := r.Metrics[Seconds]; !timed && r.Status != OK {
			continue // it failed before it measured anything
		}
		begins = append(begins, r.began())
		ends = append(ends, r.began().Add(r.duration()))
		lengths = append(lengths, r.duration())
	}

	switch {
	case len(begins) == 0:
		return timing{known: true}
	case slices.ContainsFunc(begins, time.Time.IsZero), slices.Max(lengths) == 0:
		return timing{span: slices.Max(lengths)}
	}

	return timing{
		known:    true,
		span:     slices.MaxFunc(ends, time.Time.Compare).Sub(slices.MinFunc(begins, time.Time.Compare)),
		overlap:  slices.MinFunc(ends, time.Time.Compare).Sub(slices.MaxFunc(begins, time.Time.Compare)),
		shortest: slices.Min(lengths),
	}
}

// overlapped reports whether the parts ran together. A fifth of the shortest part is allowed
// for starting and stopping.
func (t timing) overlapped() bool { return t.known && t.overlap >= t.shortest/5*4 }

// warn adds a warning to sum if the server did not have the whole load at once.
func (t timing) warn(sum *Record) {
	const advice = "Give them one --start-at and a longer load, and check the machines' clocks."
	short := func(d time.Duration) time.Duration {
		if d > time.Second {
			return d.Round(10 * time.Millisecond)
		}
		return d.Round(time.Microsecond)
	}
	switch {
	case !t.known:
		sum.warn("Not every part says when it ran and for how long, so they may not have overlapped in time.")
	case t.overlap < 0:
		sum.warn("The parts did not overlap in time: one ended %v before another began, so the server never had the whole load. %s",
			short(-t.overlap), advice)
	case !t.overlapped():
		sum.warn("The parts overlapped for only %v of %v, so the server had less than the whole load for the rest. %s",
			short(t.overlap), short(t.span), advice)
	}
}
