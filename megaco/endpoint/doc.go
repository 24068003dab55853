// Package endpoint is the transaction layer of H.248.1, for gateways and for controllers.
//
// An [Endpoint] listens and dials over UDP, TCP and SCTP. It gives each request
// that arrives to a [Handler], and [Peer.Call] sends one and waits for its reply:
//
//	gateway, err := endpoint.New(endpoint.Config{MID: mid, Handler: execute})
//	controller, err := gateway.Dial(ctx, "udp", "192.0.2.1:2944")
//	_, err = controller.Register(ctx, megaco.Services{Method: megaco.Restart, Reason: "901 Cold Boot"})
//	reply, err := controller.Call(ctx, notify)
//
// The endpoint does what clauses 8, 9 and 11.3 and Annex D ask. It repeats a
// request until it is answered, executes a repeated request only once, sends and
// honours Pending and acknowledgements, negotiates the version, splits and joins
// large replies, and answers a message that does not parse. Contexts and
// terminations are the handler's business.
//
// # The way of a message
//
// Each socket or connection has a goroutine that reads (udp.go, stream.go). It
// decodes a message and passes each transaction on (receive.go), or what is left
// of a malformed one (malformed.go, partial.go). It never waits for a handler or a peer.
//
// A request is looked up in the reply cache (cache.go). A new one runs on a
// goroutine of its own (execute.go), and its reply is sent and kept (deliver.go,
// segment.go). A reply wakes the call that waits for it (call.go), and is
// acknowledged (ack.go). One mutex guards all this state. It is never held while
// a message is sent or a user's function runs.
package endpoint
