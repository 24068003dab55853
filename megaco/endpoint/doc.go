// Package endpoint is the transaction layer of H.248.1, for gateways and for controllers.
//
// An [Endpoint] listens and dials over UDP, TCP and SCTP. It gives each request that arrives to a
// [Handler]. [Peer.Call] sends a request and waits for its reply:
//
//	gateway, err := endpoint.New(endpoint.Config{MID: mid, Handler: execute})
//	controller, err := gateway.Dial(ctx, "udp", "192.0.2.1:2944")
//	_, err = controller.Register(ctx, megaco.Services{Method: megaco.Restart, Reason: "901 Cold Boot"})
//	reply, err := controller.Call(ctx, notify)
//
// The endpoint implements clauses 8, 9 and 11.3 and Annex D. It:
//
//   - repeats a request until it is answered;
//   - executes a repeated request only once;
//   - sends and honours Pending and acknowledgements;
//   - negotiates the version;
//   - splits large replies into segments, and joins them;
//   - answers a message that does not parse.
//
// Contexts and terminations are left to the handler.
//
// # The path of a message
//
// Each socket or connection has a goroutine that reads (udp.go, and stream.go with tcp.go and
// sctp.go). It decodes a message, and dispatches each transaction (receive.go).
//
// A request is looked up in the reply cache (admit.go, cache.go, fingerprint.go). If it is new, the
// handler runs on a goroutine of its own (execute.go). The reply is then sent and kept in the cache
// (deliver.go, segment.go). A registration also negotiates the version (register.go).
//
// A call sends its request, and repeats it until it is answered (call.go, backoff.go). The reply
// wakes the call (reply.go), and is acknowledged (ack.go).
//
// If a message does not parse, the endpoint acts on the parts that do, and answers the rest with an
// error (malformed.go, partial.go, punctuation.go).
//
// Everything is encoded and sent through send.go.
//
// # Invariants
//
//   - One mutex, Endpoint.mu, guards the state of all calls, peers and cached requests. It is never
//     held while a message is sent, or while a user's function runs.
//   - A reading goroutine never waits for a handler or a peer while it has messages to read.
//   - No record leaves the cache before its time, so that no request is executed twice. When memory
//     runs out, new requests are refused instead.
//   - Times are a time.Duration since the endpoint was made.
//
// Numbers in parentheses in the comments, such as (D.1.4), are clauses of H.248.1.
package endpoint
