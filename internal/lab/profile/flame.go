package profile

import (
	"cmp"
	"slices"

	pprof "github.com/google/pprof/profile"

	"github.com/busyhour/busyhour/internal/measure"
)

// A call tree is stored in a record, so it keeps only what a flame graph can show.
const (
	maxDepth    = 48
	minFraction = 0.002 // of the whole
)

// isCollector reports whether a function is an entry into the collector: its workers, the marking and sweeping
// that an allocation must help with, or the write barrier.
func isCollector(l pprof.Line) bool {
	return hasPrefix(l,
		"runtime.gcBgMarkWorker", "runtime.gcAssistAlloc", "runtime.gcDrain", "runtime.gcStart", "runtime.gcMark",
		"runtime.GC", "runtime._GC", "runtime.bgsweep", "runtime.bgscavenge", "runtime.sweepone",
		"runtime.(*sweepLocked).sweep", "runtime.deductSweepCredit",
		"runtime.wbBufFlush", "runtime.gcWriteBarrier", "gcWriteBarrier")
}

// callTree adds up one kind of value by stack, and gives the collector's part of
// the whole. The tree is nil if the profile has no samples.
func callTree(p *pprof.Profile, kind string) (tree *measure.Frame, collector int64) {
	tree = &measure.Frame{Name: "all"}
	eachStack(p, kind, func(stack []pprof.Line, value int64) {
		if value <= 0 {
			return
		}
		if slices.ContainsFunc(stack, isCollector) {
			collector += value
		}
		frame := tree
		frame.Value += value
		for _, l := range slices.Backward(stack[max(0, len(stack)-maxDepth):]) {
			name := shortName(l)
			i := slices.IndexFunc(frame.Calls, func(f *measure.Frame) bool { return f.Name == name })
			if i < 0 {
				i = len(frame.Calls)
				frame.Calls = append(frame.Calls, &measure.Frame{Name: name, Collector: frame.Collector || isCollector(l)})
			}
			frame = frame.Calls[i]
			frame.Value += value
		}
	})
	if tree.Value == 0 {
		return nil, 0
	}
	prune(tree, int64(minFraction*float64(tree.Value)))
	return tree, collector
}

// prune drops the calls whose value is under least, and sorts the rest by name.
func prune(f *measure.Frame, least int64) {
	f.Calls = slices.DeleteFunc(f.Calls, func(call *measure.Frame) bool { return call.Value < least })
	slices.SortFunc(f.Calls, func(a, b *measure.Frame) int { return cmp.Compare(a.Name, b.Name) })
	for _, call := range f.Calls {
		prune(call, least)
	}
}
