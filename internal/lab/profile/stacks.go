package profile

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	pprof "github.com/google/pprof/profile"

	"github.com/busyhour/busyhour/internal/measure"
)

// A Snapshot says where the live heap was allocated, or where the goroutines are.
type Snapshot struct {
	profile *pprof.Profile
	kind    string // the profile's sample type to read
}

// HeapSnapshot forces a collection, and takes the heap's profile.
func (e *Endpoint) HeapSnapshot(ctx context.Context) (Snapshot, error) {
	p, err := e.profile(ctx, "heap", "gc=1")
	return Snapshot{p, "inuse_space"}, err
}

// GoroutineSnapshot takes the goroutines' profile.
func (e *Endpoint) GoroutineSnapshot(ctx context.Context) (Snapshot, error) {
	p, err := e.profile(ctx, "goroutine", "")
	return Snapshot{p, "goroutine"}, err
}

// Write writes the snapshot as `go tool pprof` reads it.
func (s Snapshot) Write(w io.Writer) error { return s.profile.Write(w) }

// GrownSince returns the sites that have grown, the largest growth first. A site is one line of code. If several
// stacks reach it, it is shown with the one that grew most.
func (s Snapshot) GrownSince(before Snapshot) []measure.Site {
	growth := map[string]float64{}
	s.addByStack(growth, 1)
	before.addByStack(growth, -1)
	stacks := slices.SortedFunc(maps.Keys(growth), func(a, b string) int {
		return cmp.Or(cmp.Compare(growth[b], growth[a]), cmp.Compare(a, b))
	})

	var sites []measure.Site
	index := map[string]int{} // of each site, by its innermost line
	for _, stack := range stacks {
		lines := strings.Split(stack, "\n")
		i, known := index[lines[0]]
		if !known {
			i = len(sites)
			index[lines[0]] = i
			sites = append(sites, measure.Site{Stack: lines})
		}
		sites[i].Growth += growth[stack]
	}
	slices.SortStableFunc(sites, func(a, b measure.Site) int { return cmp.Compare(b.Growth, a.Growth) })
	return slices.DeleteFunc(sites, func(s measure.Site) bool { return s.Growth <= 0 })
}

// addByStack adds the snapshot's values, times sign, to sums. A key is a stack with one call on each line. It
// starts at the innermost call outside the runtime. The profiler's own stacks are left out.
func (s Snapshot) addByStack(sums map[string]float64, sign float64) {
	const depth = 8
	eachStack(s.profile, s.kind, func(stack []pprof.Line, value int64) {
		if slices.ContainsFunc(stack, isProfiler) {
			return
		}
		if own := slices.IndexFunc(stack, func(l pprof.Line) bool { return !isRuntime(l) }); own > 0 {
			stack = stack[own:]
		}

		var lines []string
		for _, l := range stack[:min(len(stack), depth)] {
			lines = append(lines, fmt.Sprintf("%s %s:%d", shortName(l), path.Base(l.Function.Filename), l.Line))
		}
		sums[strings.Join(lines, "\n")] += sign * float64(value)
	})
}

// eachStack visits the samples, each with its functions from the innermost out.
func eachStack(p *pprof.Profile, kind string, visit func(stack []pprof.Line, value int64)) {
	column := slices.IndexFunc(p.SampleType, func(t *pprof.ValueType) bool { return t.Type == kind })
	if column < 0 {
		return
	}
	var stack []pprof.Line
	for _, sample := range p.Sample {
		stack = stack[:0]
		for _, location := range sample.Location {
			stack = append(stack, location.Line...)
		}
		stack = slices.DeleteFunc(stack, func(l pprof.Line) bool { return l.Function == nil })
		if len(stack) == 0 {
			stack = append(stack, pprof.Line{Function: &pprof.Function{Name: "unknown"}})
		}
		visit(stack, sample.Value[column])
	}
}

// hasPrefix reports whether the name of a line's function starts with one of the prefixes.
func hasPrefix(l pprof.Line, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(l.Function.Name, prefix) })
}

func isRuntime(l pprof.Line) bool { return hasPrefix(l, "runtime.", "internal/") }

func isProfiler(l pprof.Line) bool {
	return hasPrefix(l, "runtime/pprof.", "runtime/trace.", "net/http/pprof.")
}

// shortName leaves out the path to a function's package.
func shortName(l pprof.Line) string {
	name := l.Function.Name
	qualified, _, _ := strings.Cut(name, "[") // type arguments have paths too
	return name[strings.LastIndexByte(qualified, '/')+1:]
}
