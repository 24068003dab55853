//go:build !linux

package load

// NewAlarm returns an alarm that is not set.
func NewAlarm() Alarm { return newRuntimeAlarm() }
