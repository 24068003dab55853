package load

import (
	"cmp"
	"context"
	"maps"
	"os"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A Meter measures the time, CPU and memory of a load and of its server. It can be started and stopped many times,
// and adds up those periods.
type Meter struct {
	clientPID, serverPID int
	server               *serverTrends // nil if there is no server to measure

	earlier measure.Record // the sum of the periods that have ended
	current *measure.Meter // nil between periods

	stopSampling func()
}

// NewMeter returns a meter that has not started. The load's work is done by the process clientPID and its
// children, or by this process alone if clientPID is 0.
func (s Settings) NewMeter(clientPID int) *Meter {
	m := &Meter{clientPID: clientPID, serverPID: s.ServerPID}
	m.earlier.Metrics = measure.Metrics{}
	if s.ServerPID != 0 {
		m.server = newServerTrends(s.ServerPID)
	}
	return m
}

// Start begins a period of measuring, and returns the current time.
func (m *Meter) Start() time.Time {
	if m.clientPID == 0 {
		m.current = new(measure.Start(m.serverPID))
	} else {
		m.current = new(measure.StartFor(m.clientPID, m.serverPID))
	}
	now := time.Now()

	sampling, cancel := context.WithCancel(context.Background())
	var sampler sync.WaitGroup
	if m.server != nil {
		// The series leave out the gaps between periods, so this period continues where the last one ended.
		origin := now.Add(-time.Duration(m.earlier.Metrics[measure.Seconds] * float64(time.Second)))
		sampler.Go(func() { m.server.sample(sampling, origin) })
	}
	m.stopSampling = func() {
		cancel()
		sampler.Wait()
	}
	return now
}

// Stop ends the current period.
func (m *Meter) Stop() {
	m.earlier = m.usage()
	m.current = nil
	m.stopSampling()
}

// Record returns what has been measured so far. It may be called by many goroutines, but not during Start or Stop.
func (m *Meter) Record() measure.Record {
	rec := m.usage()
	if m.server != nil {
		m.server.addTo(&rec)
	}
	return rec
}

// usage returns the sum of all periods, including the current one.
func (m *Meter) usage() measure.Record {
	if m.current == nil {
		rec := m.earlier
		rec.Metrics = maps.Clone(rec.Metrics)
		return rec
	}
	rec := m.current.Stop(0)
	for _, amount := range []string{measure.Seconds, measure.CPUSeconds, measure.ServerCPU} {
		if earlier, ok := m.earlier.Metrics[amount]; ok {
			rec.Metrics[amount] += earlier
		}
	}
	rec.Conditions = m.earlier.Conditions.FollowedBy(rec.Conditions)
	rec.Began = cmp.Or(m.earlier.Began, rec.Began)
	return rec
}

// WarnIfSaturated adds a warning if the load generator may have been the bottleneck. In a trial it does nothing:
// the lab warns instead, since it knows which cores the load and the server had.
func WarnIfSaturated(rec *measure.Record, threads int) {
	if hadNoCPUToSpare(rec.Metrics, threads) && os.Getenv(measure.EnvTrial) == "" {
		rec.Warnings = append(rec.Warnings, "The load generator had no CPU to spare, so the server may be faster than it shows. "+
			"Give the load more threads or cores, or set a --rate.")
	}
}

// hadNoCPUToSpare reports whether the metrics show a load that kept all its threads busy.
func hadNoCPUToSpare(m measure.Metrics, threads int) bool {
	const (
		saturated  = 0.9 // of the threads' time
		minSeconds = 0.5 // a shorter run is too coarse to tell
	)
	return m[measure.Seconds] > minSeconds && m[measure.CPUSeconds] > saturated*m[measure.Seconds]*float64(threads)
}
