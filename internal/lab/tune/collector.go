package tune

import (
	"io"
	"slices"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// What a trial's record says of the collector, beside the histogram of its pauses.
const (
	Cycles         = "gc_cycles"
	Paused         = "gc_paused_ns"
	CollectorShare = "gc_cpu_percent" // of GOMAXPROCS processors' time, as gctrace reckons it
	Collections    = "gc_pause_ns_by_seconds"
)

const mostPoints = 400 // in Collections

// A trace sums up the cycles that fall within a load.
//
// Every Go program that a command starts prints to the same pipe, `go run` and
// its compilers among them, and a line does not say whose it is. But each process
// numbers its cycles, and times them from its own start, which tells them apart.
type trace struct {
	mu           sync.Mutex
	began, ended time.Time    // the load
	collectors   []*collector // the one last heard from is last
}

// A collector is that of one process.
type collector struct {
	started time.Time // the process, or a little later
	last    cycle

	// Within the load:
	first, final, read int // numbers of cycles, and how many of their lines were whole
	paused, cpu        time.Duration
	pauses             *measure.Histogram
	marks              *measure.Trend
}

func (t *trace) sieve(output io.Reader) io.Reader {
	return &traceSieve{from: output, found: func(c cycle) { t.add(c, time.Now()) }}
}

func (t *trace) setLoad(began, ended time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.began, t.ended = began, ended
}

func (t *trace) add(c cycle, heard time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := t.collectorOf(c, heard.Add(-c.at-c.took))
	when := own.started.Add(c.at)
	if t.began.IsZero() || when.Before(t.began) || !t.ended.IsZero() && when.After(t.ended) {
		return
	}
	if own.read == 0 {
		own.first, own.pauses, own.marks = c.number, measure.NewHistogram(), measure.NewTrend(mostPoints, 0.001)
	}
	own.final, own.read, own.cpu = c.number, own.read+1, own.cpu+c.cpu
	for _, pause := range c.pauses {
		own.paused += pause
		own.pauses.Add(int64(pause))
	}
	own.marks.Add(when.Sub(t.began).Seconds(), float64(max(c.pauses[0], c.pauses[1])))
}

// collectorOf finds the process that a cycle follows on from, or else notes a new one.
func (t *trace) collectorOf(c cycle, started time.Time) *collector {
	const mostProcesses, lostLine = 64, 50 * time.Millisecond
	own, nearest := &collector{started: started}, time.Duration(1<<63-1)
	for _, known := range t.collectors {
		distance := started.Sub(known.started).Abs()
		if c.number != known.last.number+1 {
			distance += lostLine
		}
		if c.number > known.last.number && c.at >= known.last.at && distance < nearest {
			own, nearest = known, distance
		}
	}
	own.last = c
	if started.Before(own.started) {
		own.started = started // this line was read sooner after it was printed
	}
	others := slices.DeleteFunc(t.collectors, func(known *collector) bool { return known == own })
	t.collectors = append(slices.Delete(others, 0, max(0, len(others)+1-mostProcesses)), own)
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

func (c *collector) addTo(rec *measure.Record, load time.Duration) {
	if c == nil || c.read == 0 {
		for _, metric := range []string{Cycles, Paused, CollectorShare} {
			rec.Default(metric, 0)
		}
		return
	}
	cycles := c.final - c.first + 1
	scale := float64(cycles) / float64(c.read)
	if scale > 1.1 {
		rec.Warnings = append(rec.Warnings, "The service's own output tore many of the collector's lines, so its pauses and CPU are scaled up from the rest.")
	}
	rec.Default(Cycles, float64(cycles))
	rec.Default(Paused, scale*float64(c.paused))
	rec.Default(CollectorShare, 100*scale*float64(c.cpu)/float64(load)/float64(c.last.procs))
	rec.Histograms["gc_pause_ns"], rec.Series[Collections] = c.pauses, c.marks.Max()
}
