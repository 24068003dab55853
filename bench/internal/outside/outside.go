// Package outside measures a program from outside, and tabulates the results. It needs Linux.
package outside

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// Usage is what a whole process took, its start included.
type Usage struct {
	CPU       time.Duration
	PeakBytes int64 // resident
}

// Wait waits for a process that has been started. It reads the process's peak
// memory seldom enough not to disturb a measurement.
func Wait(cmd *exec.Cmd) (Usage, error) {
	return WaitPolling(cmd, 20*time.Millisecond)
}

// WaitPolling is like [Wait], but reads the peak memory at the given interval.
// The peak cannot be read once the process has ended, so growth in the last interval is missed.
func WaitPolling(cmd *exec.Cmd, interval time.Duration) (Usage, error) {
	var usage Usage
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			usage.CPU = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			return usage, err
		case <-time.After(interval):
			usage.PeakBytes = max(usage.PeakBytes, PeakBytes(cmd.Process.Pid))
		}
	}
}

// PeakBytes returns the most that a running process has had resident, with any children. It returns 0 once it has ended.
func PeakBytes(pid int) int64 {
	usage, _ := measure.Sample(pid) // it may have just ended
	return usage.PeakRSS
}

// NewTable starts a table on standard output. It must be flushed.
func NewTable(heading string) *tabwriter.Writer {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "\n%s\n", heading)
	return table
}

// Spread returns the range and the median of a figure over some results.
func Spread[R any](results []R, figure func(R) float64) (least, median, most float64) {
	var all []float64
	for _, r := range results {
		all = append(all, figure(r))
	}
	slices.Sort(all)
	return all[0], (all[len(all)/2] + all[(len(all)-1)/2]) / 2, all[len(all)-1]
}
