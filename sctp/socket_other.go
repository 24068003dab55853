//go:build !linux

package sctp

import (
	"context"
	"fmt"
	"runtime"
)

var errNotLinux = fmt.Errorf("%w: it needs Linux, and this is %s", ErrUnsupported, runtime.GOOS)

func dialSocket(context.Context, Config, *Addr, *Addr) (*socket, error) { return nil, errNotLinux }
func listenSocket(Config, *Addr) (*socket, error)                       { return nil, errNotLinux }

// No socket is ever made here, so the rest is never called.

func (*socket) accept() (*socket, *Addr, error) { return nil, nil, errNotLinux }
func (*socket) localAddr() *Addr                { return nil }
func (*socket) remoteAddr() *Addr               { return nil }
func (*socket) outgoingStreams() int            { return 0 }
func (*socket) shutdown() error                 { return errNotLinux }
func (*socket) abort() error                    { return errNotLinux }

type receiver struct{}

func (*receiver) init(*socket)                {}
func (*receiver) receive(int) ([]part, error) { return nil, errNotLinux }

type sender struct{}

func (*sender) init(*socket)                {}
func (*sender) send([]Message) (int, error) { return 0, errNotLinux }
