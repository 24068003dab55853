// Package ngap puts a 5G core's control plane under load. It plays gNBs, which speak NGAP to
// the AMF, and their UEs, which speak NAS through them. Package amf is a core to try it on.
//
// # Terms
//
// A procedure is one exchange with the core that is timed, such as a registration. A [Flow] is
// the list of procedures and pauses ("holds") that one UE goes through. A [Scenario] is a
// weighted mix of flows. A [Load] adds the subscribers, the network and the rate. One flow is
// one operation in the load's figures.
//
// A UE is connected while it has an NGAP connection, that is, a RAN UE NGAP ID in its gNB.
// Otherwise it is idle.
//
// # The event loop
//
// A UE is a few hundred octets of state and has no goroutine, so one process can hold millions.
// One lock guards all UEs and gNBs. Every event takes it through run.handle: a batch of
// messages, the alarm, or Ctrl-C. After the event, handle expires timers, starts the flows that
// are due, and has the queued messages written.
//
// Each association has one goroutine that reads and one that writes (package link). So the
// system calls, which cost most, run outside the lock.
//
// # Files
//
//   - load.go, flow.go and scenario.go describe a load. suci.go makes its SUCIs in advance.
//   - run.go is the event loop. phase.go starts flows, and ends the load.
//   - gnb.go keeps each association up. gnb_messages.go and gnb_sessions.go answer NGAP.
//   - ue.go is a UE's state. ue_flow.go takes it through its flow, ue_procedure.go through one
//     procedure, and ue_connection.go keeps the maps in which it is found.
//   - ue_requests.go sends the message that begins each procedure. ue_security.go,
//     ue_mobility.go and ue_session.go answer the core's NAS.
//   - failure.go explains what went wrong. tally.go counts, and record.go makes the result.
//
// # Invariants
//
//   - A UE runs at most one procedure at a time, and that procedure always has a running timer.
//     So a silent core cannot hang the load.
//   - Latency counts from when a step was due, and not from when it was sent.
//   - A decoded message and the NAS buffers are reused for the next message. A UE copies
//     whatever it keeps.
package ngap
