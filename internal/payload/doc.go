// Package payload knows what is inside the strings that a specification gives only as
// octets, such as NR RRC in F1AP. It implements [interpret.Payloads], and the engine
// opens the strings that it points out. docs/payloads.md describes it for users.
//
// The knowledge has two sources. A table lists the places that the standards describe
// in their prose. And the user may name a path and a type with --open. A catalog maps
// both onto the types of the loaded specifications.
//
// Some payloads depend on earlier messages: on the RAN functions that an E2 node
// announced, or on whether a UE has begun to cipher. So a [Session] sees the messages
// in order, and gives each a snapshot with what was known when it arrived. A snapshot never
// changes, so the message can then be decoded on any goroutine.
//
//	payload.go   the Session and the snapshot
//	table.go     the table of places
//	catalog.go   the table in terms of the loaded specifications
//	open.go      the user's paths
//	f1ap.go      RRC in F1AP, and the ciphering state of each UE
//	handover.go  handover containers and radio capabilities
//	e2ap.go      E2 service models, and the RAN functions of each node
//	values.go    helpers that read the values around a payload
//
// To add a place, add a row to the table. If its type depends on the message, give
// the row's content a choose function.
package payload
