package load

import (
	"context"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// serverTrends follow the memory and CPU of the process under load.
type serverTrends struct {
	pid      int
	mu       sync.Mutex
	rss, cpu *measure.Trend
}

func newServerTrends(pid int) *serverTrends {
	return &serverTrends{pid: pid, rss: newTrend(), cpu: newTrend()}
}

// sample takes readings until ctx ends, and one more then. Their times count from origin.
func (s *serverTrends) sample(ctx context.Context, origin time.Time) {
	const every = 200 * time.Millisecond
	var last measure.Usage
	var lastAt time.Duration
	for {
		isLast := ctx.Err() != nil
		usage, err := measure.Sample(s.pid)
		if err != nil || usage.RSS == 0 {
			return // the process has ended, which the meter reports
		}

		at := time.Since(origin)
		s.mu.Lock()
		s.rss.Add(at.Seconds(), float64(usage.RSS))
		// The last reading may follow the one before too closely to give a CPU percentage.
		if lastAt > 0 && at-lastAt > every/2 && usage.CPU >= last.CPU {
			s.cpu.Add(at.Seconds(), 100*float64(usage.CPU-last.CPU)/float64(at-lastAt))
		}
		s.mu.Unlock()

		if isLast {
			return
		}
		last = usage
		lastAt = at
		measure.Sleep(ctx, every)
	}
}

// addTo adds the series of the server's memory and CPU to a record.
func (s *serverTrends) addTo(rec *measure.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	addSeries(rec, "server_rss_bytes", s.rss.Max())
	addSeries(rec, "server_cpu_percent", s.cpu.Mean())
}
