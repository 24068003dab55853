//go:build !linux

package load

var preciseSleeper = coarseSleeper
