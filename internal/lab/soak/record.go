package soak

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/busyhour/busyhour/internal/lab/profile"
	"github.com/busyhour/busyhour/internal/measure"
)

// The metrics that a soak adds to its load's.
const (
	LeakPerOp = "leak_bytes_per_op"
	Idle      = "idle_seconds"
	DiedAfter = "died_after_seconds"
)

// history returns one gauge's readings, and whether that gauge can be read at all.
func (w *watch) history(gauge int) (h history, read bool) {
	h = history{before: w.before.values[gauge], length: w.length}
	for _, s := range w.loaded {
		if v := s.values[gauge]; !math.IsNaN(v) {
			h.loaded = append(h.loaded, [2]float64{s.ops, v})
			if gauge == heap {
				h.collections = append(h.collections, s.collection)
			}
		}
	}
	for _, s := range w.idle {
		if v := s.values[gauge]; !math.IsNaN(v) {
			h.idle = append(h.idle, v)
		}
	}
	return h, !math.IsNaN(h.before)
}

// gauge returns the i'th gauge, with the allowance for garbage that this service needs.
func (s Soak) gauge(i int) gauge {
	g := gauges[i]
	if i == resident {
		g.factor = max(g.factor, 1.1*s.HeapGrowth)
	}
	return g
}

// findings judges each gauge that can be read. Resident memory is judged only if there is no live heap to judge.
func (w *watch) findings() (findings []measure.Finding) {
	for i := range gauges {
		if h, read := w.history(i); read && (i != resident || w.Pprof == nil) {
			findings = append(findings, w.gauge(i).judge(h))
		}
	}
	return findings
}

// falling reports whether any gauge is still going down.
func (w *watch) falling() bool {
	return slices.ContainsFunc(w.findings(), func(f measure.Finding) bool { return f.Course == measure.Falling })
}

// draft passes Draft a copy of the load's record, with the verdict so far.
func (w *watch) draft(rec measure.Record) {
	if w.Draft == nil {
		return
	}
	rec.Metrics = maps.Clone(rec.Metrics)
	rec.Series = maps.Clone(rec.Series)
	rec.Warnings = append(slices.Clip(rec.Warnings), "This soak has not finished: it is still running, or was killed. "+
		"Its verdict is that of its samples so far.")
	w.addTo(&rec)
	w.Draft(rec)
}

// addTo adds the verdict, the findings and the series to the load's record.
func (w *watch) addTo(rec *measure.Record) {
	check := &measure.LeakCheck{Verdict: measure.TooShort, Findings: w.findings()}
	has := func(v measure.Verdict) bool {
		return slices.ContainsFunc(check.Findings, func(f measure.Finding) bool { return f.Verdict == v })
	}
	if has(measure.Leak) {
		check.Verdict = measure.Leak
	} else if has(measure.NoLeak) && !has(measure.TooShort) && w.death == nil {
		check.Verdict = measure.NoLeak
	}

	for _, f := range check.Findings {
		if f.Verdict == measure.Leak && (f.Of == LiveHeap || f.Of == Resident) {
			rec.Default(LeakPerOp, f.PerOp)
		} else if f.Verdict == measure.Leak {
			rec.Default("leak_"+f.Of+"_per_op", f.PerOp)
		}
		check.Sites = append(check.Sites, w.sites(f)...)
	}

	rec.Bench = "soak"
	rec.Soak = check
	rec.DefaultUsage(measure.ServerCPU, measure.ServerPeakRSS, w.first, w.last)
	if len(w.idle) > 0 {
		rec.Default(Idle, w.idle[len(w.idle)-1].seconds-w.length.Seconds())
	}
	w.addSeries(rec)
	w.addProblems(rec)
}

func (w *watch) addSeries(rec *measure.Record) {
	if rec.Series == nil {
		rec.Series = map[string]measure.Series{}
	}
	for i, g := range gauges {
		var series measure.Series
		for _, s := range slices.Concat([]sample{w.before}, w.loaded, w.idle) {
			if !math.IsNaN(s.values[i]) {
				series = append(series, [2]float64{math.Round(s.seconds*1e3) / 1e3, s.values[i]})
			}
		}
		if series != nil {
			rec.Series[g.name+"_by_seconds"] = series
		}
	}
}

// addProblems reports a service that died, lost samples, and growth outside Go's heap.
func (w *watch) addProblems(rec *measure.Record) {
	if w.death != nil {
		rec.Default(DiedAfter, w.death.at.Seconds())
		clock := w.load.Began.Add(w.death.at).Format("2006-01-02 15:04:05 MST")
		rec.Fail("the service died %v into the soak, at %s, after %d requests: %v",
			w.death.at.Round(100*time.Millisecond), clock, w.load.Ops(), w.death.cause)
	} else if w.missed != nil {
		rec.Warnings = append(rec.Warnings, fmt.Sprintf("Some samples were lost: %v.", w.missed))
	}

	if w.Pprof == nil || rec.Soak.Verdict == measure.Leak {
		return
	}
	if h, read := w.history(resident); read && w.gauge(resident).judge(h).Verdict == measure.Leak {
		rec.Warnings = append(rec.Warnings, "Resident memory kept growing, though the live heap shows no leak. "+
			"Look outside Go's heap: at cgo, mmap and threads.")
	}
}

// sites returns the places in the code that account for a finding's growth, the largest first.
func (w *watch) sites(f measure.Finding) (sites []measure.Site) {
	const (
		maxSites    = 5
		minFraction = 0.05 // of the largest site's growth
	)
	if len(w.snapshots) < 2 || f.Verdict == measure.NoLeak || f.Course == measure.Brief || f.Course == measure.Faint {
		return nil
	}
	first, last := w.snapshots[0], w.snapshots[len(w.snapshots)-1]
	switch f.Of {
	case LiveHeap:
		sites = last.heap.GrownSince(first.heap)
	case Goroutines:
		sites = last.goroutines.GrownSince(first.goroutines)
	}
	for i := range sites {
		if i == maxSites || sites[i].Growth < minFraction*sites[0].Growth {
			return sites[:i]
		}
		sites[i].Of = f.Of
		sites[i].PerOp = sites[i].Growth / max(last.ops-first.ops, 1)
	}
	return sites
}

// saveSnapshots saves the first and the last heap profile, for `go tool pprof -diff_base`.
func (w *watch) saveSnapshots(rec *measure.Record) error {
	if w.Folder == "" || len(w.snapshots) < 2 {
		return nil
	}
	dir, err := profile.NewDir(w.Folder, "soak")
	if err != nil {
		if rec.Profile == nil {
			rec.Profile = new(measure.Profile)
		}
		rec.Profile.Unsaved = fmt.Errorf("cannot save the heap's profiles: %w", err)
		return err
	}

	earlyErr := dir.Save("heap-early.pprof", w.snapshots[0].heap.Write)
	lateErr := dir.Save("heap-late.pprof", w.snapshots[len(w.snapshots)-1].heap.Write)
	dir.AddTo(rec)
	return errors.Join(earlyErr, lateErr)
}
