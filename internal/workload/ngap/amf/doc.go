// Package amf is a stand-in for a 5G core. Use it to try a load or a gNB when there is no real core.
//
// Its authentication and ciphering are real. Everything else is the minimum that satisfies a
// UE. It has one PLMN, tracking area, slice and data network. It plays the AUSF, the UDM and
// the SMF itself, carries no user traffic, and stores nothing on disk.
//
// # Structure
//
// [New] makes an [AMF], and [AMF.Serve] runs it. Each association has a goroutine that reads
// from it, and one more goroutine expires timers. They all enter through AMF.handle, which
// holds the one lock.
//
//   - gnb.go answers the NGAP messages of one association.
//   - ue.go holds a UE's context, its guard timer, and the functions that send to it.
//   - initial.go handles the NAS message that opens a connection, and mobility.go those that follow.
//   - registration.go identifies and authenticates a UE. session.go handles its PDU sessions.
//   - provoke.go does on request what a real core does only now and then, such as paging.
//
// # Invariants
//
//   - Memory is bounded. The numbers of UEs and gNBs have limits, a timer ends the context
//     of a UE that stays silent or idle, and the AMF stops reading from a gNB that does not read.
//   - An initial registration replaces a subscriber's context only after authentication.
package amf
