//go:build slow

package stats

// With this tag the simulations run in full, and print the figures in docs/gate.md.
func init() { sampleOneIn = 1 }
