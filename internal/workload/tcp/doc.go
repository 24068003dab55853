// Package tcp is an echo server in three designs, and a load that checks every byte of the replies.
//
// # The server
//
// A [Server] runs one engine (server.go). The goroutine engine has a goroutine for each connection (goroutine.go).
// The other two share one event loop (loop_linux.go), and differ only in their poller (epoll_linux.go,
// select_linux.go). All three ask a responder what to send (responder.go). Each event loop has a listener of its
// own, on the same port (listeners_linux.go).
//
// # The load
//
// A [Load] divides its connections among shards, and takes all shards through the same steps together: open, warm,
// talk and close (load.go). Only the talk step is measured. Each shard answers a step with a tally (tally.go). A
// shard is one of these:
//
//   - an event loop in this process (client_linux.go, conn_linux.go), which sends the bytes of
//     payload_linux.go;
//   - the same loop in a worker process (shards_linux.go);
//   - a peer: a client in another language.
//
// # Worker processes
//
// One process may open only so many files (limits_linux.go). Beyond that, the server and the load both start
// copies of this program as workers (server_linux.go, worker_linux.go). Workers and peers read orders from
// standard input, one per line, and answer each with a line of JSON (worker.go). They exit when their input ends,
// so they never outlive their parent.
package tcp
