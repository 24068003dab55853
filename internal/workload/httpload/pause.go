package httpload

import (
	"container/heap"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/yamltree"
)

// A pause is how long a client waits after a step, as a user who reads the reply would.
type pause struct{ least, most time.Duration }

func parsePause(text string) (pause, error) {
	first, last, isRange := strings.Cut(strings.ToLower(strings.ReplaceAll(text, " ", "")), "..")
	if !isRange {
		last = first
	}
	least, leastErr := time.ParseDuration(first)
	most, mostErr := time.ParseDuration(last)
	if leastErr != nil || mostErr != nil || least < 0 || most < least || most > load.MaxDuration {
		return pause{}, fmt.Errorf("pause is %q, and should be a time with its unit, "+
			"such as 500ms, or a range such as 1s..3s", text)
	}
	return pause{least, most}, nil
}

// length picks a random length within the pause's range.
func (p pause) length() time.Duration { return p.least + rand.N(p.most-p.least+1) }

// pause reads the pause that follows a step.
func (p *scenarioParser) pause(s *step, n *yamltree.Node) {
	if !p.Is(n, yamltree.Scalar, "pause") {
		return
	}
	if s.pause.most > 0 {
		p.Errorf(n.Position, "the step before this has a pause already")
	}
	var err error
	s.pause, err = parsePause(n.Text)
	p.check(n, err)
}

// isLonePause reports whether an item of a list of steps is a pause and nothing else.
func isLonePause(item *yamltree.Node) bool {
	return len(item.Members) == 1 && strings.EqualFold(item.Members[0].Key.Text, "pause")
}

// pausesOf returns the seconds that a client waits in one pass through some steps: on average, and at most.
func pausesOf(steps []*step) (mean, most float64) {
	for _, s := range steps {
		mean += (s.pause.least + s.pause.most).Seconds() / 2
		most += s.pause.most.Seconds()
	}
	return mean, most
}

// longestPausing returns how much the pauses can add to the load's length.
func (p *plan) longestPausing() time.Duration {
	_, setup := pausesOf(p.setup)
	_, pass := pausesOf(p.repeated)
	_, teardown := pausesOf(p.teardown)
	return load.TimeFor(setup+pass*float64(p.Requests)+teardown, 1)
}

// checkPauses refuses a rate that the clients could not keep even if the service took no time.
func (p *plan) checkPauses() error {
	mean, _ := pausesOf(p.repeated)
	// By Little's law, this many clients are in a pause on average.
	pausing := p.Rate * mean / float64(len(p.repeated))
	if pausing < float64(p.Clients) {
		return nil
	}
	return fmt.Errorf("at this --rate the scenario's pauses alone keep %.0f clients waiting; "+
		"give --clients %.0f or more, or leave out --rate",
		math.Ceil(pausing), math.Ceil(2*pausing))
}

// A clientHeap holds sleeping clients. The one with the earliest notBefore is first.
type clientHeap []*client

func (h clientHeap) Len() int           { return len(h) }
func (h clientHeap) Less(i, j int) bool { return h[i].notBefore < h[j].notBefore }
func (h clientHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *clientHeap) Push(c any)        { *h = append(*h, c.(*client)) }

func (h *clientHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func (h *clientHeap) add(c *client) { heap.Push(h, c) }
func (h *clientHeap) removeFirst()  { heap.Pop(h) }
