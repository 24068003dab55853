package measure

import (
	"errors"
	"os"
	"time"
)

// Usage is what a process has used since it started. A figure that this system
// cannot give is zero.
type Usage struct {
	CPU          time.Duration
	RSS, PeakRSS int64
}

// A Meter measures one period of work. What came before it, such as a warm-up, is left out of
// every figure except peak memory.
type Meter struct {
	start        time.Time
	self, server Usage
	serverPID    int
	sampleSelf   func() Usage
	machine      Monitor
}

// Start starts a meter on this process, and on its server if serverPID is not 0.
func Start(serverPID int) Meter { return start(Self, serverPID) }

// StartFor is like Start, but measures another process and its descendants instead of this
// one.
func StartFor(pid, serverPID int) Meter {
	return start(func() Usage {
		usage, _ := Sample(pid) // what cannot be sampled is left out
		return usage
	}, serverPID)
}

func start(sampleSelf func() Usage, serverPID int) Meter {
	m := Meter{serverPID: serverPID, sampleSelf: sampleSelf, machine: StartMonitor(serverPID, nil)}
	if serverPID != 0 {
		m.server, _ = Sample(serverPID) // Stop gets the same error, and reports it
	}
	m.self = sampleSelf()
	m.start = time.Now() // last, so that the sampling above is not timed
	return m
}

// Stop returns a record of the time and memory that ops operations took, and
// of the conditions meanwhile.
func (m Meter) Stop(ops int) Record {
	elapsed := time.Since(m.start)
	self := m.sampleSelf()
	r := Record{Began: m.start, Metrics: Metrics{Ops: float64(ops), Errors: 0, Seconds: elapsed.Seconds()}}
	r.DefaultUsage(CPUSeconds, PeakRSS, m.self, self)
	if m.serverPID != 0 {
		server, err := Sample(m.serverPID)
		if errors.Is(err, os.ErrProcessDone) {
			r.warn("the server's process, %d, ended during the measurement, so its CPU and memory are missing or cut short",
				m.serverPID)
		} else if err != nil {
			r.warn("the server's CPU and memory were not measured: %v", err)
		}
		r.DefaultUsage(ServerCPU, ServerPeakRSS, m.server, server)
	}
	r.Conditions = m.machine.Conditions()
	return r
}

// DefaultUsage sets the two named metrics to the CPU time between two samples
// and the peak memory, unless the record has them or the system gave none.
func (r *Record) DefaultUsage(cpu, peak string, before, after Usage) {
	if after.CPU > 0 && after.CPU >= before.CPU {
		r.Default(cpu, (after.CPU - before.CPU).Seconds())
	}
	if after.PeakRSS > 0 {
		r.Default(peak, float64(after.PeakRSS))
	}
}
