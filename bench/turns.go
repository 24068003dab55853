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
	sorted := slices.SortedFunc(slices.Values(s.samples), func(a, b sample) int { return cmp.Compare(a.nanoseconds, b.nanoseconds) })
	return sorted[len(sorted)/2]
}

// roundsFor returns how many samples to take of each of so many things whose mean is wanted.
func roundsFor(things int) int {
	return cmp.Or(*rounds, min(max(120/things, 3), 15)|1)
}

// A bench keeps the codecs running between turns.
type bench map[*codec]*process

func (b bench) stop() {
	for _, p := range b {
		p.stop()
	}
}

// takeTurns goes round all the series, so that a slow spell of the machine
// falls on every codec alike, and on one sample of each at most.
func (b bench) takeTurns(all []*series, rounds int, length time.Duration) error {
	for range rounds {
		for _, s := range all {
			if s.refusal != "" {
				continue
			}
			if err := b.turn(s, length); err != nil {
				return fmt.Errorf("%s, %s of %s: %w", s.codec.name, s.op, s.messages[0].id, err)
			}
		}
	}
	return nil
}

func (b bench) turn(s *series, length time.Duration) error {
	if b[s.codec] == nil {
		p, err := s.codec.start()
		if err != nil {
			return err
		}
		b[s.codec] = p
	}
	taken, err := b[s.codec].sample(s.op, s.messages, length)
	if !s.codec.ours && errors.As(err, &s.refusal) {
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
