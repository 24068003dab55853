//go:build slow

package conformance

import (
	"flag"
	"fmt"
	"testing"
)

func init() {
	hasSlowTag = true
}

// The tests in this file run the Go compiler on what they generate, which is too slow for every run.

func TestGeneratedCorners(t *testing.T) {
	o := newOverlay(t)
	o.generate(Corners(t), "Compare(t, engine, Corners(t), 1500)")
	o.test("")
}

func TestGeneratedSmall(t *testing.T) {
	o := newOverlay(t)
	o.generate(Small(t), `
		t.Run("cases", func(t *testing.T) { Run(t, engine, Small(t)) })
		t.Run("compared", func(t *testing.T) { Compare(t, engine, Small(t), 100) })`)
	o.test("")
}

var composedSeed = flag.Uint64("seed", 1, "the seed of TestGeneratedComposed's specification")

func TestGeneratedComposed(t *testing.T) {
	const types = 50
	o := newOverlay(t)
	o.generate([]*Spec{Composed(*composedSeed, types)},
		fmt.Sprintf("Compare(t, engine, []*Spec{Composed(%d, %d)}, 1500)", *composedSeed, types))
	o.test(unoptimized)
}
