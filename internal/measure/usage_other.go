//go:build !linux

package measure

import (
	"errors"
	"fmt"
)

// Self returns this process's usage, which here is its CPU time alone.
func Self() Usage { return Usage{CPU: ownCPU()} }

// Sample returns the usage of another process, on Linux.
func Sample(int) (Usage, error) {
	return Usage{}, fmt.Errorf("%w: sampling a process needs Linux", errors.ErrUnsupported)
}

func describeSystem(map[string]any) {}
