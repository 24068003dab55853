// Package poll gives the event loops of the servers and loads direct use of epoll and non-blocking sockets,
// without Go's own poller and scheduler in between. It is empty on every system but Linux.
//
// A server needs only a [Set] (set_linux.go) and the socket calls (socket_linux.go). A load needs a [Loop]
// (loop_linux.go), which adds a clock and an alarm that is finer than epoll's own timeout, and stops when its
// context ends. It connects through a [Dialer] (dial_linux.go):
//
//	fd, began, err := loop.Dial(&dialer, token)
//	for {
//		events, err := loop.Wait(nextDue)
//		...
//	}
//
// A token is a number that the caller chooses for a descriptor, such as an index into its table of connections.
// Each [Event] carries it back.
//
// Nothing here is safe for concurrent use.
package poll
