//go:build !linux

package measure

import "errors"

// Self returns this process's usage, which here is its CPU time alone.
func Self() Usage { return Usage{CPU: ownCPU()} }

// Sample returns the usage of another process, on Linux.
func Sample(int) (Usage, error) {
	return Usage{}, errors.New("sampling a process needs Linux")
}

func describeSystem(map[string]any) {}
