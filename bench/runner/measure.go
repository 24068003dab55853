//go:build generated

package main

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/busyhour/busyhour/bench/internal/protocol"
)

type operation string

const (
	decode operation = "decode"
	arena  operation = "decode into an arena"
	encode operation = "encode"
)

var operations = []operation{decode, arena, encode}

// A timer does an operation n times.
type timer func(n int) (time.Duration, error)

// A codec is one of those compared.
type codec struct {
	name      string
	ours      bool
	inProcess bool // so that its allocations can be counted
	start     func() (stop func(), err error)
	// prepare returns the timers for a message, and what its value encodes to.
	prepare func(protocol.Message) (map[operation]timer, []byte, error)
}

func nothingToStart() (func(), error) { return func() {}, nil }

// timed makes a timer of a function in this process.
func timed(do func() error) timer {
	return func(n int) (time.Duration, error) {
		start := time.Now()
		for range n {
			if err := do(); err != nil {
				return 0, err
			}
		}
		return time.Since(start), nil
	}
}

// A table has a result for each codec, operation and message that could be measured.
type table map[cell]result

type cell struct {
	codec   string
	op      operation
	message string
}

type result struct{ nanoseconds, allocations float64 }

// A series is the samples for one cell.
type series struct {
	cell
	timer       timer
	iterations  int
	samples     []float64
	allocations float64
}

func (t table) measure(m protocol.Message, codecs []*codec) error {
	var all []*series
	for _, c := range codecs {
		timers, encoded, err := c.prepare(m)
		if err == nil && !bytes.Equal(encoded, m.Encoded) && !bytes.Equal(encoded, m.Bytes) {
			err = fmt.Errorf("%s encodes it again as %x", c.name, encoded)
		}
		if err != nil && c.ours {
			return err
		}
		for _, op := range operations {
			if err == nil && timers[op] != nil {
				all = append(all, &series{cell: cell{c.name, op, m.ID}, timer: timers[op]})
				if err := all[len(all)-1].calibrate(c.inProcess); err != nil {
					return err
				}
			}
		}
	}
	for range *rounds {
		for _, s := range all {
			took, err := s.timer(s.iterations)
			if err != nil {
				return err
			}
			s.samples = append(s.samples, float64(took)/float64(s.iterations))
		}
	}
	for _, s := range all {
		slices.Sort(s.samples)
		t[s.cell] = result{s.samples[len(s.samples)/2], s.allocations}
	}
	return nil
}

// calibrate warms up, and finds how many iterations fill a sample.
func (s *series) calibrate(countAllocations bool) error {
	for n := 1; s.iterations == 0; n *= 4 {
		took, err := s.timer(n)
		if err != nil {
			return err
		}
		if took > *sample/8 {
			s.iterations = max(1, int(float64(n)*float64(*sample)/float64(took)))
		}
	}
	if countAllocations {
		s.allocations = testing.AllocsPerRun(10, func() { _, _ = s.timer(1) }) // it has just succeeded
	}
	return nil
}
