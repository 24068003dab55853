//go:build slow

package erldist

func init() { randomSamples = 1000 }
