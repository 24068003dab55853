// Package sctptest lets a test that needs the kernel's SCTP skip where there is none.
// CI runs such tests in a virtual machine: see internal/cmd/guest.
package sctptest

import (
	"errors"
	"os"
	"testing"

	"github.com/busyhour/busyhour/sctp"
)

// InGuest reports whether this process runs under internal/cmd/guest, where a
// test may change the network and the kernel's settings.
func InGuest() bool { return os.Getenv("BUSYHOUR_GUEST") == "true" }

// Need skips the test if the system has no SCTP. In the guest it fails instead.
func Need(tb testing.TB) {
	tb.Helper()
	l, err := sctp.Listen("127.0.0.1:0")
	if errors.Is(err, sctp.ErrUnsupported) && !InGuest() {
		tb.Skip(`skipped: this test needs SCTP; run it with go test -exec "go tool guest"`)
	}
	if err != nil {
		tb.Fatal(err)
	}
	l.Close()
}

// NeedGuest skips the test outside the guest.
func NeedGuest(tb testing.TB) {
	tb.Helper()
	if !InGuest() {
		tb.Skip(`skipped: this test changes the network; run it with go test -exec "go tool guest"`)
	}
}
