// Package profile reads a Go service's /debug/pprof, for the leak check and for a report's flame graphs.
//
// An [Endpoint] fetches profiles (endpoint.go), and reads the runtime's exact counts from their text form
// (counts.go). A [Snapshot] is a profile of the heap or of the goroutines, and the difference between two shows
// where a leak is (stacks.go). A [Capture] profiles a service during a load, and saves the files in a [Dir]
// (capture.go). It also adds small call trees to the record (flame.go).
//
// The service may not be what the user thinks it is. So every answer is bounded in size and in time, and no
// redirect is followed.
package profile
