package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/peer"
	"github.com/busyhour/busyhour/internal/workload/tcp"
)

// A peerProgram returns the command that runs one of a peer's programs.
type peerProgram func(name string, params measure.Params) (*exec.Cmd, error)

func erlangProgram(name string, params measure.Params) (*exec.Cmd, error) {
	e, err := buildErlang()
	if err != nil {
		return nil, err
	}
	return e.Command(name, params, 0), nil
}

// scalaProgram takes a pointer to the value of --jit, since the flags are not parsed yet.
func scalaProgram(jit *string) peerProgram {
	return func(name string, params measure.Params) (*exec.Cmd, error) {
		if *jit != "full" && *jit != "quick" {
			return nil, usagef("--jit is %q, and should be full or quick", *jit)
		}
		s, err := buildScala()
		if err != nil {
			return nil, err
		}
		s.QuickJIT = *jit == "quick"
		return s.Command(name, params), nil
	}
}

// buildScala builds the Scala peer if need be. In a suite it only looks for one that is built
// already, so that a run never waits for Maven.
func buildScala() (peer.Scala, error) {
	if !inSuite() {
		return peer.BuildScala(func() {
			fmt.Fprintln(stderr, "building the Scala peer with Maven, once; this takes about a minute")
		})
	}
	s, err := peer.FindScala()
	if errors.Is(err, peer.ErrNotBuilt) || errors.Is(err, peer.ErrMissing) {
		return s, skipTrial(err)
	}
	return s, err
}

func scalaCommand() *cobra.Command {
	var jit string
	commands := tcpPeerCommands("scala", scalaProgram(&jit))
	for _, cmd := range commands {
		cmd.Flags().StringVar(&jit, "jit", "full",
			"the JVM's `compilers`: full, or quick (only C1, which needs no warm-up) for a short run")
	}
	scala := parentCommand("scala", "Run a TCP server or load in Scala", pingPongExample("scala"), commands...)
	scala.AddCommand(peerBuildCommand("scala", "Build the Scala programs with Maven", func() (string, error) {
		s, err := buildScala()
		return s.Dir, err
	}))
	return scala
}

func pingPongExample(language string) string {
	return fmt.Sprintf("  busyhour peer %s tcp-serve --reply Pong --listen 127.0.0.1:7007 &\n"+
		"  busyhour peer %[1]s tcp-load 127.0.0.1:7007 --expect Pong --requests 1000 --warmup 1s", language)
}

func tcpPeerCommands(language string, program peerProgram) []*cobra.Command {
	return []*cobra.Command{tcpPeerServeCommand(language, program), tcpPeerLoadCommand(language, program)}
}

func tcpPeerServeCommand(language string, program peerProgram) *cobra.Command {
	var f tcpServeFlags
	cmd := &cobra.Command{
		Use:     "tcp-serve",
		Short:   "Echo what clients send, as 'tcp serve' does",
		Example: pingPongExample(language),
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			if err := tcp.PreparePeer(0); err != nil {
				return err
			}
			addr, err := net.ResolveTCPAddr("tcp", f.listen)
			if err != nil {
				return cannotListen(err)
			}
			params := peer.Address(addr).With("reply", peer.Bytes(f.Reply)).With("size", f.Size).With("nodelay", f.NoDelay)
			server, err := program("tcp_serve", params)
			if err != nil {
				return err
			}
			return peer.Exec(server)
		},
	}
	f.addTo(cmd)
	return cmd
}

func tcpPeerLoadCommand(language string, program peerProgram) *cobra.Command {
	var f tcpLoadFlags
	var result resultFlags
	cmd := &cobra.Command{
		Use:     "tcp-load ADDR",
		Short:   "Time round trips, as 'tcp load' does",
		Example: pingPongExample(language),
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// A peer writes a whole request before it reads, so one must fit in the sockets' buffers.
			const maxPeerSize = 64 << 10
			if err := f.check(cmd, args[0]); err != nil {
				return err
			}
			if err := checkRange("size", f.Size, 1, maxPeerSize); err != nil {
				return err
			}
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			err := result.measure(func() (measure.Record, error) {
				return f.runInPeer(ctx, language, program)
			})
			return skipAtLimit(err)
		},
	}
	f.addTo(cmd)
	f.common.settings = &f.Settings
	f.common.addServerTo(cmd)
	cmd.Flags().DurationVar(&f.Warmup, "warmup", 0, "run for this long before measuring")
	result.addTo(cmd)
	return cmd
}

// runInPeer runs the load with the client of another language.
func (f *tcpLoadFlags) runInPeer(ctx context.Context, language string, program peerProgram) (measure.Record, error) {
	addr, err := net.ResolveTCPAddr("tcp", f.Addr)
	if err != nil {
		return measure.Record{}, err
	}
	if err := tcp.PreparePeer(f.Conns); err != nil {
		return measure.Record{}, err
	}
	params := peer.Address(addr).
		With("conns", f.Conns).
		With("requests", f.Requests).
		With("size", f.Size).
		With("expect", peer.Bytes(f.Expect)).
		With("nodelay", f.NoDelay).
		With("duration_ns", int64(f.Duration)).
		With("warmup_ns", int64(f.Warmup)).
		With("timeout_ns", int64(f.Timeout))
	client, err := program("tcp_load", params)
	if err != nil {
		return measure.Record{}, err
	}
	return f.RunPeer(ctx, language, client)
}
