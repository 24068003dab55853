package measure

import (
	"errors"
	"fmt"
	"os"
	"time"
)

// Usage is what a process has used since it started. A figure that this system
// cannot give is zero.
type Usage struct {
	CPU          time.Duration
	RSS, PeakRSS int64
}

// A Meter measures one stretch of work, so that what came before it, such as a
// warm-up, is left out of every figure but peak memory.
type Meter struct {
	start        time.Time
	self, server Usage
	serverPID    int
	sampleSelf   func() Usage
	machine      Monitor
}

// Start starts a meter on this process, and on its server if serverPID is not 0.
func Start(serverPID int) Meter { return start(Self, serverPID) }

// StartFor is Start for work that another process does, or one with its workers.
func StartFor(pid, serverPID int) Meter {
	return start(func() Usage {
		usage, _ := Sample(pid) // what cannot be sampled is left out
		return usage
	}, serverPID)
}

func start(sampleSelf func() Usage, serverPID int) Meter {
	m := Meter{serverPID: serverPID, sampleSelf: sampleSelf, machine: StartMonitor(serverPID, nil)}
	if serverPID != 0 {
		m.server, _ = Sample(serverPID) // Stop finds the same fault, and reports it
	}
	m.self, m.start = sampleSelf(), time.Now()
	return m
}

// Stop returns a record of the time and memory that ops operations took, and
// of the conditions meanwhile.
func (m Meter) Stop(ops int) Record {
	elapsed, self := time.Since(m.start), m.sampleSelf()
	r := Record{Began: m.start, Metrics: Metrics{Ops: float64(ops), Errors: 0, Seconds: elapsed.Seconds()}}
	r.DefaultUsage(CPUSeconds, PeakRSS, m.self, self)
	if m.serverPID != 0 {
		server, err := Sample(m.serverPID)
		if errors.Is(err, os.ErrProcessDone) {
			r.Warnings = append(r.Warnings, fmt.Sprintf("the server's process, %d, ended during the measurement, so its CPU and memory are missing or cut short", m.serverPID))
		} else if err != nil {
			r.Warnings = append(r.Warnings, "the server's CPU and memory were not measured: "+err.Error())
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
