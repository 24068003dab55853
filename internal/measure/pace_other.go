//go:build !linux

package measure

var preciseSleeper = sleeper
