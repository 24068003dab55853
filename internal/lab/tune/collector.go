package tune

import (
	"io"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// The metrics and the series that a trial's record has about the collector. It also has a histogram of the pauses.
const (
	Cycles         = "gc_cycles"
	Paused         = "gc_paused_ns"
	CollectorShare = "gc_cpu_percent" // of GOMAXPROCS processors' time, as gctrace reckons it
	Collections    = "gc_pause_ns_by_seconds"
)

const maxPoints = 400 // in the series Collections

// A trace sums up the cycles that fall within a load.
//
// Every Go program that a command starts prints to the same pipe, `go run` and
// its compilers among them, and a line does not say whose it is. But each process
// numbers its cycles, and times them from its own start, which tells them apart.
type trace struct {
	mu           sync.Mutex
	began, ended time.Time    // of the load; zero until then
	collectors   []*collector // the one last heard from is last
}

// A collector holds what is known about the garbage collector of one process.
type collector struct {
	started time.Time // when the process started, or a little later
	last    cycle

	// These cover only the time of the load.
	first, final int // the numbers of the first and the last cycle
	read         int // how many of their lines could be read
	paused, cpu  time.Duration
	pauses       *measure.Histogram
	marks        *measure.Trend // each cycle's longer pause, by time
}

// filter returns the service's output without the collector's lines, which it adds to the trace.
func (t *trace) filter(output io.Reader) io.Reader {
	return &traceFilter{from: output, found: func(c cycle) { t.add(c, time.Now()) }}
}

func (t *trace) setLoad(began, ended time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.began, t.ended = began, ended
}

// add counts a cycle whose line was read at the given time. The runtime prints a line when its cycle ends.
func (t *trace) add(c cycle, heard time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := t.collectorOf(c, heard.Add(-c.at-c.took))
	when := own.started.Add(c.at)
	if t.began.IsZero() || when.Before(t.began) || !t.ended.IsZero() && when.After(t.ended) {
		return
	}

	if own.read == 0 {
		own.first = c.number
		own.pauses = measure.NewHistogram()
		own.marks = measure.NewTrend(maxPoints, time.Millisecond.Seconds())
	}
	own.final = c.number
	own.read++
	own.cpu += c.cpu
	for _, pause := range c.pauses {
		own.paused += pause
		own.pauses.Add(int64(pause))
	}
	own.marks.Add(when.Sub(t.began).Seconds(), float64(max(c.pauses[0], c.pauses[1])))
}

// collectorOf finds the process that printed a cycle, or notes a new one. The cycle implies when its process
// started. It belongs to the known process that started nearest to then, among those whose last cycle came before
// it.
func (t *trace) collectorOf(c cycle, started time.Time) *collector {
	const (
		maxProcesses = 64
		gapPenalty   = 50 * time.Millisecond // prefers a process whose numbering the cycle continues without a gap
	)
	own := &collector{started: started}
	nearest := time.Duration(math.MaxInt64)
	for _, known := range t.collectors {
		distance := started.Sub(known.started).Abs()
		if c.number != known.last.number+1 {
			distance += gapPenalty
		}
		if c.number > known.last.number && c.at >= known.last.at && distance < nearest {
			own = known
			nearest = distance
		}
	}

	own.last = c
	if started.Before(own.started) {
		own.started = started // this line was read sooner after it was printed
	}

	// Move it to the end, and forget those that have been silent longest.
	others := slices.DeleteFunc(t.collectors, func(known *collector) bool { return known == own })
	others = slices.Delete(others, 0, max(0, len(others)+1-maxProcesses))
	t.collectors = append(others, own) //nolint:gocritic // others is t.collectors, shortened
	return own
}

// busiest returns the collector that did most during the load, of the processes
// that are no older than the service. It is nil if none has ever collected.
func (t *trace) busiest(service time.Time) *collector {
	t.mu.Lock()
	defer t.mu.Unlock()
	var found *collector
	for _, c := range t.collectors {
		if !c.started.Before(service) && (found == nil || c.read > found.read) {
			found = c
		}
	}
	return found
}

// addTo adds the collector's figures for a load of the given length. A nil collector gives zeros.
func (c *collector) addTo(rec *measure.Record, load time.Duration) {
	if c == nil || c.read == 0 {
		for _, metric := range []string{Cycles, Paused, CollectorShare} {
			rec.Default(metric, 0)
		}
		return
	}

	// The cycles are numbered, so their count is exact even if some lines were lost.
	cycles := c.final - c.first + 1
	scale := float64(cycles) / float64(c.read)
	if scale > 1.1 {
		rec.Warnings = append(rec.Warnings, "The service's own output tore many of the collector's lines, "+
			"so its pauses and CPU are scaled up from the rest.")
	}
	rec.Default(Cycles, float64(cycles))
	rec.Default(Paused, scale*float64(c.paused))
	rec.Default(CollectorShare, 100*scale*float64(c.cpu)/float64(load)/float64(c.last.procs))
	rec.Histograms["gc_pause_ns"] = c.pauses
	rec.Series[Collections] = c.marks.Max()
}
