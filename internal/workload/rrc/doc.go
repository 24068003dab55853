// Package rrc is an LTE attach storm. A [Cell] is the eNodeB, and a [Storm] is a crowd of simulated phones (UEs)
// that attach to it and detach. docs/attach.md specifies the frames and the messages, so that an eNodeB in another
// language can take the cell's place.
//
// # Transport
//
// TCP stands in for the radio. Many UEs share one connection, which is a link (link.go). Each message travels in a
// frame that names its UE (frame.go). The link's reader puts each frame in that UE's inbox (inbox.go). Both ends
// use the same link.
//
// # The two ends
//
// Each UE is a goroutine at both ends: a ueContext in the cell (cell.go, context.go), and a ue in the storm
// (storm.go, ue.go). It borrows a codec for each message (codec.go). uplink.go builds the UE's messages,
// downlink.go the eNodeB's, and nas.go the NAS messages inside both.
//
// Every downlink message follows from what the UE has sent. So a UE builds the reply that it should get, with the
// cell's own code, and compares the two bit for bit. tally.go counts the outcomes.
//
// # Deadlines
//
// A [DeadlineTest] (deadline.go) is a storm that times each reply (replies.go). Meanwhile the cell may have to
// cope with hogs, which are UEs that cost much CPU (hogs.go), or with a large live heap (heap.go).
package rrc
