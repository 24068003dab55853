package cli

import (
	"fmt"
	"net"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/report"
)

// addListenFlag declares the --listen flag of a server.
func addListenFlag(cmd *cobra.Command, addr *string) {
	cmd.Flags().StringVar(addr, "listen", "127.0.0.1:0", "the `address` to listen on; port 0 is a free one")
}

// listenAndAnnounce listens, and prints the line that the lab and scripts wait for.
func listenAndAnnounce(addr string) (net.Listener, error) {
	l, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, cannotListen(err)
	}
	if err := printListening(l); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// printListening prints the server's address. A failed write is an error, since nobody could then find the server.
func printListening(l interface{ Addr() net.Addr }) error {
	_, err := fmt.Fprintln(stdout, "listening on", l.Addr())
	return err
}

// faultPrinter returns a function that prints the first few errors that a server finds
// in its clients' messages. It is safe for concurrent use.
func faultPrinter() func(error) {
	var faults atomic.Int64
	return func(err error) {
		const maxPrinted = 20
		n := faults.Add(1)
		switch {
		case n <= maxPrinted:
			fmt.Fprintln(stderr, report.Printable(err.Error()))
		case n == maxPrinted+1:
			fmt.Fprintln(stderr, "further faults are only counted")
		}
	}
}

func cannotListen(err error) error { return fmt.Errorf("%w; choose another --listen HOST:PORT", err) }

// withPort adds port 0, which means any free port, to an address that is only a host.
func withPort(addr string) string {
	if net.ParseIP(addr) != nil || addr == "localhost" {
		return net.JoinHostPort(addr, "0")
	}
	return addr
}
