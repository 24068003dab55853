// Package soak runs a long load on a service, and judges whether the service leaks.
//
// [Soak.Run] takes one sample before the load, many during it, and more while the service is idle afterwards
// (soak.go). A watch holds that state, and notices if the service dies (watch.go). A sample reads up to four
// gauges: the live heap and the goroutines from pprof, and the resident memory and the descriptors from a
// [Process] (process.go).
//
// Each gauge is judged on its own, against the number of requests (judge.go). A leak in any is a leak. "No leak"
// needs enough load that a small leak would have shown, and otherwise the verdict is "too short to tell".
// record.go puts the findings in the load's record, with the places in the code that grew.
//
// A soak may run for days, so its memory is bounded: samples and profiles are thinned as it goes on.
package soak
