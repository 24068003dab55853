package main

import (
	"os"
	"syscall"
)

// peakMemory returns the most resident memory that a process had, in bytes. Linux counts
// in that what its parent had when it began, so a small figure is only an upper bound.
func peakMemory(state *os.ProcessState) int64 {
	return int64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // it has 32 bits on 386
}
