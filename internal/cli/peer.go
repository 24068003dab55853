package cli

import (
	"cmp"
	"errors"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/micro"
	"github.com/busyhour/busyhour/internal/workload/peer"
)

func peerCommand() *cobra.Command {
	const example = "  busyhour peer erlang enb --listen 127.0.0.1:36412\n  busyhour peer erlang signal --procs 1000"
	erlang := parentCommand("erlang", "Run an eNodeB, a TCP server or load, or a micro-benchmark in Erlang", example,
		microCommands("busyhour peer erlang", erlangMicro)...)
	erlang.AddCommand(enbCommand("busyhour peer erlang", erlangENB))
	erlang.AddCommand(peerBuildCommand("erlang", "Compile the Erlang programs", func() (string, error) {
		e, err := buildErlang()
		return e.Dir, err
	}))
	erlang.AddCommand(tcpPeerCommands("erlang", erlangProgram)...)
	return parentCommand("peer", "Run the same workloads in another language", example, erlang, scalaCommand())
}

// buildErlang compiles the Erlang peer if need be. If Erlang is not installed, the trial is skipped.
func buildErlang() (peer.Erlang, error) {
	e, err := peer.BuildErlang()
	if errors.Is(err, peer.ErrMissing) {
		return e, skipTrial(err)
	}
	return e, err
}

// skipTrial returns why, the reason that something cannot run here. In a suite it also
// prints a record, which tells the lab that the trial is skipped and has not failed.
func skipTrial(why error) error {
	if !inSuite() {
		return why
	}
	return errors.Join(why, printRecord(measure.Record{Format: measure.Format, Status: measure.Skipped, Reason: why.Error()}))
}

// erlangENB replaces this process with the Erlang eNodeB.
func erlangENB(_ *cobra.Command, f enbFlags) error {
	addr, err := net.ResolveTCPAddr("tcp", f.listen)
	if err != nil {
		return fmt.Errorf("cannot listen on %s: %w", f.listen, err)
	}
	e, err := buildErlang()
	if err != nil {
		return err
	}
	return peer.Exec(e.ENB(addr, f.PeerParams(), f.MaxUEs+f.Subscribers))
}

// erlangMicro runs one micro-benchmark in Erlang.
func erlangMicro(b micro.Benchmark, params measure.Params, result resultFlags) error {
	e, err := buildErlang()
	if err != nil {
		return err
	}
	cmd := e.Command(b.Name, params, b.Alive(params))
	if result.json && result.out == "" && inSuite() {
		return peer.Exec(cmd)
	}
	// Outside a suite, we must complete and print the record ourselves, so the peer runs as a child.
	return result.measure(func() (measure.Record, error) {
		records, err := peer.Records(cmd)
		if len(records) == 0 {
			return measure.Record{}, cmp.Or(err, errors.New("the peer gave no result"))
		}
		records[0].View.Op = b.Op
		return records[0], nil
	})
}

// peerBuildCommand makes the command that builds the peer of one language.
func peerBuildCommand(language, short string, build func() (dir string, err error)) *cobra.Command {
	return &cobra.Command{
		Use:     "build",
		Short:   short + " if need be, and print their folder",
		Example: "  busyhour peer " + language + " build",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			dir, err := build()
			if err != nil {
				return err
			}
			fmt.Fprintln(stdout, dir)
			return nil
		},
	}
}
