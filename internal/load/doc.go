// Package load holds what every load shares, so that a flag or a figure means the same for every protocol.
//
// Each load has an engine of its own, which sends work and checks the replies. It implements [Load], through which
// the lab runs it, divides it among machines, and finds its capacity with [FindCapacity].
//
// # Terms
//
// An operation is the unit that a load counts and times, such as an HTTP request or an attach. A client makes one
// operation at a time. A turn is a place in the schedule: the time at which one operation is due. A phase is a
// part of a run that has its own end, such as the warm-up. An operation is unsent if its turn came and no client
// was free to take it before the end.
//
// # The course of a run
//
//   - The command line fills in [Settings] (load.go), with a [Requirement] for each bound (require.go).
//   - A [Schedule] says when each turn is due (schedule.go). An event loop follows it with a [Pacer]
//     (pacer.go). A load with a goroutine for each operation uses [Schedule.Starts], which sleeps on an [Alarm]
//     (alarm.go).
//   - A [Meter] measures the load's process and the server's (meter.go, server.go).
//   - A [Tally] counts and times the operations (tally.go), and follows them second by second (timeline.go).
//   - The meter and the tally make one record. [Settings.Judge] fails it if a requirement is not met
//     (judge.go).
//   - [FindCapacity] repeats all this at different rates (capacity.go).
//
// # Invariants
//
// With a rate, latency runs from the time at which an operation was due, and unsent operations are timed too.
// Otherwise a server that stalls would be sent little, and the stall would hardly show in the percentiles. That
// mistake is known as coordinated omission.
//
// Memory does not grow with the length of a run.
package load
