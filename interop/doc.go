// Package interop tests "busyhour ngap load" and "busyhour ngap amf" against other
// people's programs: Ella Core, its core-tester, gnbsim and tshark.
//
//	go test -C interop -timeout 30m
//
// The test binary first builds the programs. It then runs itself in a virtual
// machine with no network card (see internal/cmd/guest), since Ella Core attaches
// XDP programs and changes the kernel's settings. The tests run there, and each
// captures its SCTP packets. Back on the host, tshark reads the captures.
//
// This is a module of its own, so that busyhour does not depend on those programs.
package interop
