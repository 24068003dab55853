// Package tune loads a service under several settings of the Go runtime, and says which to use. It needs nothing
// from the service but its standard error.
//
// # Measuring
//
// [Settings] makes every combination of the user's values (setting.go). A [Tuner] runs the trials (tune.go). Each
// trial starts the service with one [Setting] and with GODEBUG=gctrace=1, loads it, and gives a record. A filter
// picks the collector's lines out of the service's output (gctrace.go), and a trace adds them up for the time of
// the load (collector.go). A setting can get one more trial for profiles, and one for a leak check (leak.go).
//
// # Advising
//
// The advice depends only on the records, so a report can work it out again from a result folder. [Studies] groups
// the records by load and by setting (study.go). [Study.Advise] compares each setting with the [Baseline], and
// chooses one (advice.go).
package tune
