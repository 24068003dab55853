package cli

import (
	"cmp"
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

// scalaProgram also reads --jit.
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

// buildScala only looks for the peer in a trial, so that a run never waits for Maven.
func buildScala() (peer.Scala, error) {
	if !inSuite() {
		return peer.BuildScala(func() { fmt.Fprintln(stderr, "building the Scala peer with Maven, once; this takes about a minute") })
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
		cmd.Flags().StringVar(&jit, "jit", "full", "the JVM's `compilers`: full, or quick for a short run, which has C1 alone and settles at once")
	}
	scala := group("scala", "Run a TCP server or load in Scala", pingPongExample("scala"), commands...)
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
			if err := cmp.Or(f.check(cmd), tcp.PreparePeer(0)); err != nil {
				return err
			}
			addr, err := net.ResolveTCPAddr("tcp", f.listen)
			if err != nil {
				return cannotListen(err)
			}
			server, err := program("tcp_serve", peer.Address(addr).With("reply", peer.Bytes(f.Reply)).With("size", f.Size).With("nodelay", f.NoDelay))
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
	var show resultFlags
	cmd := &cobra.Command{
		Use:     "tcp-load ADDR",
		Short:   "Time checked round trips, as 'tcp load' does",
		Example: pingPongExample(language),
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// A peer writes a whole request before it reads, so one must fit in the sockets' buffers.
			const mostPeerSize = 64 << 10
			if err := f.check(cmd, args[0]); err != nil {
				return err
			} else if err := checkBounds(bound[int]{"size", f.Size, 1, mostPeerSize}); err != nil {
				return err
			}
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			return skipAtLimit(show.measure(func() (measure.Record, error) {
				addr, err := net.ResolveTCPAddr("tcp", f.Addr)
				err = cmp.Or(err, tcp.PreparePeer(f.Conns))
				if err != nil {
					return measure.Record{}, err
				}
				client, err := program("tcp_load", peer.Address(addr).With("conns", f.Conns).With("requests", f.Requests).
					With("size", f.Size).With("expect", peer.Bytes(f.Expect)).With("nodelay", f.NoDelay).
					With("duration_ns", int64(f.Duration)).With("warmup_ns", int64(f.Warmup)).With("timeout_ns", int64(f.Timeout)))
				if err != nil {
					return measure.Record{}, err
				}
				return f.RunPeer(ctx, language, client)
			}))
		},
	}
	f.addTo(cmd)
	f.common.settings = &f.Settings
	f.common.addServerTo(cmd)
	cmd.Flags().DurationVar(&f.Warmup, "warmup", 0, "first load, unmeasured, for this long")
	show.addTo(cmd)
	return cmd
}
