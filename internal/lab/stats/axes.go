package stats

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/busyhour/busyhour/internal/measure"
)

// axesOf sorts a benchmark's parameters into those that vary and those that do
// not. Commands add their own to the sweep's, and not all the same ones, so a
// parameter that only echoes others is neither: it would keep apart records
// that belong in one row.
func axesOf(records []*measure.Record) (axes []string, fixed measure.Params) {
	var names []string
	having := map[string][]*measure.Record{}
	for _, r := range records {
		for _, p := range r.Params {
			if having[p.Name] == nil {
				names = append(names, p.Name)
			}
			having[p.Name] = append(having[p.Name], r)
		}
	}
	measured := countMeasured(records)
	for _, name := range names {
		own := having[name]
		first, _ := own[0].Params.Get(name)
		varies := slices.ContainsFunc(own, func(r *measure.Record) bool {
			value, _ := r.Params.Get(name)
			return value != first
		})
		everywhere := countMeasured(own) == measured
		copies := func(axis string) bool { return alwaysEqual(own, name, axis) }
		switch {
		case !varies && everywhere:
			fixed = fixed.With(name, first)
		case !varies:
		case !determined(own, name, axes), everywhere && !slices.ContainsFunc(axes, copies):
			axes = append(axes, name)
		}
	}
	return axes, fixed
}

func countMeasured(records []*measure.Record) (n int) {
	for _, r := range records {
		if HasFigures(r) {
			n++
		}
	}
	return n
}

// determined reports whether the values of axes fix the value of name, in records that have it.
func determined(records []*measure.Record, name string, axes []string) bool {
	seen := map[string]string{}
	for _, r := range records {
		value, _ := r.Params.Get(name)
		at := key(pick(r.Params, axes))
		if before, ok := seen[at]; ok && before != value {
			return false
		}
		seen[at] = value
	}
	return true
}

func alwaysEqual(records []*measure.Record, a, b string) bool {
	return !slices.ContainsFunc(records, func(r *measure.Record) bool {
		x, _ := r.Params.Get(a)
		y, _ := r.Params.Get(b)
		return x != y
	})
}

func pick(params measure.Params, names []string) measure.Params {
	var picked measure.Params
	for _, name := range names {
		if value, ok := params.Get(name); ok {
			picked = append(picked, measure.Param{Name: name, Value: value})
		}
	}
	return picked
}

func key(params measure.Params) string { return fmt.Sprintf("%q", []measure.Param(params)) }

func includes(all, some measure.Params) bool {
	return !slices.ContainsFunc(some, func(p measure.Param) bool { return !slices.Contains(all, p) })
}

// Number returns the value of a parameter that is one.
func Number(value string) (float64, bool) {
	v, err := strconv.ParseFloat(value, 64)
	return v, err == nil && !math.IsNaN(v) && !math.IsInf(v, 0)
}

// sortPoints puts numbers in rising order, and after them words as first seen,
// so that merged shards read like one run.
func sortPoints(points []*Point, axes []string) {
	firstSeen := map[measure.Param]int{}
	for i, p := range slices.Backward(points) {
		for _, param := range p.Params {
			firstSeen[param] = i
		}
	}
	order := func(p *Point, axis string) (number float64, seen int) {
		value, _ := p.Params.Get(axis)
		number, ok := Number(value)
		if !ok {
			number = math.Inf(1)
		}
		return number, firstSeen[measure.Param{Name: axis, Value: value}]
	}
	slices.SortStableFunc(points, func(a, b *Point) int {
		for _, axis := range axes {
			numberA, seenA := order(a, axis)
			numberB, seenB := order(b, axis)
			if c := cmp.Or(cmp.Compare(numberA, numberB), cmp.Compare(seenA, seenB)); c != 0 {
				return c
			}
		}
		return 0
	})
}
