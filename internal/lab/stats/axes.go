package stats

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/busyhour/busyhour/internal/measure"
)

// axesOf divides a benchmark's parameters into axes, which vary, and fixed ones.
//
// A parameter may be neither. Commands add their own parameters to the sweep's, and different
// commands add different ones. If such a parameter only echoes an axis, it is ignored. As an
// axis it would separate records that belong in one row.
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
			// Only some records have it, and it tells none of them apart.
		case !isDeterminedBy(own, name, axes):
			axes = append(axes, name)
		case everywhere && !slices.ContainsFunc(axes, copies):
			// It follows from the other axes, but all records have it, so it can safely be shown.
			axes = append(axes, name)
		}
	}
	return axes, fixed
}

// countMeasured counts the records that have figures.
func countMeasured(records []*measure.Record) (n int) {
	for _, r := range records {
		if HasFigures(r) {
			n++
		}
	}
	return n
}

// isDeterminedBy reports whether the values of axes fix the value of name, in records that have it.
func isDeterminedBy(records []*measure.Record, name string, axes []string) bool {
	seen := map[string]string{}
	for _, r := range records {
		value, _ := r.Params.Get(name)
		at := paramsKey(selectParams(r.Params, axes))
		if before, ok := seen[at]; ok && before != value {
			return false
		}
		seen[at] = value
	}
	return true
}

// alwaysEqual reports whether parameters a and b have the same value in every record.
func alwaysEqual(records []*measure.Record, a, b string) bool {
	return !slices.ContainsFunc(records, func(r *measure.Record) bool {
		x, _ := r.Params.Get(a)
		y, _ := r.Params.Get(b)
		return x != y
	})
}

// selectParams returns the named parameters, in the order of names.
func selectParams(params measure.Params, names []string) measure.Params {
	var picked measure.Params
	for _, name := range names {
		if value, ok := params.Get(name); ok {
			picked = append(picked, measure.Param{Name: name, Value: value})
		}
	}
	return picked
}

// paramsKey returns a key for a map. Unlike Params.String it is unambiguous.
func paramsKey(params measure.Params) string { return fmt.Sprintf("%q", []measure.Param(params)) }

// includes reports whether every parameter of some is in all, with the same value.
func includes(all, some measure.Params) bool {
	return !slices.ContainsFunc(some, func(p measure.Param) bool { return !slices.Contains(all, p) })
}

// Number parses the value of a parameter. It reports whether that is a finite number.
func Number(value string) (float64, bool) {
	v, err := strconv.ParseFloat(value, 64)
	return v, err == nil && !math.IsNaN(v) && !math.IsInf(v, 0)
}

// sortPoints sorts points by each axis in turn. Numbers come first, in rising order, and then
// words, in the order first seen. Merged shards then read like one run.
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
