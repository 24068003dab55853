//go:build !linux

package measure

// A Monitor follows the conditions of a measurement, on Linux.
type Monitor struct{}

// StartMonitor starts a monitor, which here sees nothing.
func StartMonitor(int, []int) Monitor { return Monitor{} }

// Conditions returns nil.
func (Monitor) Conditions() *Conditions { return nil }

func ownLimits() Limits { return Limits{} }

// AllowedCores returns the cores that a process may run on, on Linux.
func AllowedCores(int) []int { return nil }
