// Package trace tells what happened in a capture: to which UE, and with what outcome.
//
// [Run] reads the captures, and passes each [Message] to an [Output]. With [Procedures] it
// also pairs requests with their outcomes. It works with any release of a specification,
// because it finds values by the names of their types. protocols.go has all those names.
//
// # Terms
//
// A link is one protocol on one SCTP association, and a route is one direction of one of its
// paths. A connection is one stay of a UE on one link, from its first message to its release.
// A ue is the subscriber behind any number of connections.
//
// The two ends of a link are called the RAN and the core. In F1AP those are the DU and the CU.
//
// # The decoder
//
// One goroutine (decoder.go) finds out what each message says by itself:
//
//   - files.go reads the captures, and merges them by time. duplicates.go drops a message
//     that two of them have.
//   - The dynamic engine decodes the message leniently, and package payload opens what it carries.
//   - kind.go names the message.
//   - plan.go works out, once for each type, where its ids, causes and NAS are. extract.go
//     follows that plan through the value.
//
// It sends the results on in batches. They hold no reference to the decoded value, whose
// memory is reused for the next message.
//
// # The tracer
//
// The goroutine that called Run (trace.go) puts each message in its context:
//
//   - links.go finds its link, connections.go its connection, and ues.go its UE. handover.go
//     follows a UE from one connection to the next. nas.go reads the UE's identity from NAS.
//   - queue.go holds the message back while a later one may still name its UE.
//   - line.go and json.go format it.
//   - procedures.go pairs it with its request, and nas_procedures.go does that for its NAS.
//     ladder.go keeps the messages around the first few failures.
//
// # Invariants
//
//   - Messages are shown in the order in which they were read.
//   - Memory does not grow with the length of a capture. Every table has a limit. When those
//     of links, connections or UEs are full, the least recently used entry is evicted.
//   - Every request that expects an answer is counted exactly once.
package trace
