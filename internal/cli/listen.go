package cli

import (
	"fmt"
	"net"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/report"
)

// addListenFlag gives a server its --listen.
func addListenFlag(cmd *cobra.Command, addr *string) {
	cmd.Flags().StringVar(addr, "listen", "127.0.0.1:0", "the `address` to listen on; port 0 is a free one")
}

// listenAndSay listens, and prints the line that the lab and scripts wait for.
func listenAndSay(addr string) (net.Listener, error) {
	l, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, cannotListen(err)
	}
	if err := sayListening(l); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// sayListening fails if the line is lost, since nobody could then find the server.
func sayListening(l interface{ Addr() net.Addr }) error {
	_, err := fmt.Fprintln(stdout, "listening on", l.Addr())
	return err
}

// faultPrinter returns a function that prints the first few of the faults that a server finds in its clients.
func faultPrinter() func(error) {
	var faults atomic.Int64
	return func(err error) {
		const most = 20
		if n := faults.Add(1); n <= most {
			fmt.Fprintln(stderr, report.Printable(err.Error()))
		} else if n == most+1 {
			fmt.Fprintln(stderr, "further faults are only counted")
		}
	}
}

func cannotListen(err error) error { return fmt.Errorf("%w; choose another --listen HOST:PORT", err) }

// withPort lets an address be a bare host, which then gets a free port.
func withPort(addr string) string {
	if _, _, err := net.SplitHostPort(addr); err != nil && (net.ParseIP(addr) != nil || addr == "localhost") {
		return net.JoinHostPort(addr, "0")
	}
	return addr
}
