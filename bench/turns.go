package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/busyhour/busyhour/bench/internal/peer"
)

// A series is the samples of one codec, doing one operation to some messages in turn.
type series struct {
	codec    *codec
	op       peer.Operation
	messages []message
	samples  []sample
	refusal  refusal // if not empty, the samples do not count
}

// median returns the middle sample, or of two the slower.
func (s *series) median() sample {
	sorted := slices.SortedFunc(slices.Values(s.samples), func(a, b sample) int {
		return cmp.Compare(a.nanoseconds, b.nanoseconds)
	})
	return sorted[len(sorted)/2]
}

// roundsFor returns how many samples to take of each series. The fewer the series, the more
// samples each needs for a steady mean. The number is odd, so that there is a middle sample.
func roundsFor(things int) int {
	return cmp.Or(*rounds, min(max(120/things, 3), 15)|1)
}

// A processPool keeps the codecs running between their turns.
type processPool map[*codec]*process

func (pool processPool) stop() {
	for _, p := range pool {
		p.stop()
	}
}

// takeTurns takes one sample of each series in every round. If the machine slows down for
// a while, that affects every codec alike, and at most one sample of each series.
func (pool processPool) takeTurns(all []*series, rounds int, length time.Duration) error {
	for range rounds {
		for _, s := range all {
			if s.refusal != "" {
				continue
			}
			if err := pool.turn(s, length); err != nil {
				return fmt.Errorf("%s, %s of %s: %w", s.codec.name, s.op, s.messages[0].id, err)
			}
		}
	}
	return nil
}

// turn takes one sample of a series, and starts its codec if need be.
func (pool processPool) turn(s *series, length time.Duration) error {
	if pool[s.codec] == nil {
		p, err := s.codec.start()
		if err != nil {
			return err
		}
		pool[s.codec] = p
	}
	taken, err := pool[s.codec].sample(s.op, s.messages, length)
	if reason, refused := errors.AsType[refusal](err); refused && !s.codec.ours {
		s.refusal = reason
		return nil
	}
	s.samples = append(s.samples, taken)
	return err
}

// meanTime returns the geometric mean of the median times.
func meanTime(all []*series) float64 {
	var times []float64
	for _, s := range all {
		times = append(times, s.median().nanoseconds)
	}
	return geometricMean(times)
}
