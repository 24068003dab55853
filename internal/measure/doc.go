// Package measure defines the result record, and the tools that fill one in. It is the
// only data that workloads and the lab share.
//
// # The life of a record
//
//  1. A workload starts a [Meter] after its warm-up, and counts latencies in a [Histogram].
//     [Meter.Stop] returns a [Record] with the time, CPU time and memory of the work.
//  2. The lab calls [Record.NoteConditions] and [Record.Complete]. They add the state of
//     the machine, the run's id, and the percentiles of each histogram.
//  3. [Folder.Add] appends the record to results.jsonl, as one line of JSON.
//  4. [Load] reads the file back, for a report, a comparison or an export.
//
// A load may be divided among several workers. Each worker then writes a record that is
// marked as a [Part], and [Sum] adds those up to one record.
//
// # Files
//
//   - The record: record.go and params.go. requirement.go, diagnosis.go and trace.go have
//     the fields that only some commands set.
//   - Its data types: histogram.go, series.go and trend.go.
//   - Measuring a process: meter.go, usage_*.go, resident_*.go and find_*.go.
//   - The state of the machine: env.go, conditions.go, monitor_*.go and cgroup_linux.go.
//   - Storage: folder.go and draft.go write, and load.go reads.
//   - Divided loads: part.go and sum*.go.
//
// # Invariants
//
//   - JSON keys and metric names are a stored format, and never change.
//   - A figure that was not measured is left out. It is never stored as zero.
//   - A stored line is copied byte for byte, so fields from a newer version survive.
//   - Memory does not grow with the length of a measurement.
package measure
