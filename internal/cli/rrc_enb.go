package cli

import (
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/workload/rrc"
)

func rrcCommand() *cobra.Command {
	return group("rrc", "An LTE attach storm: an eNodeB, and the phones that attach to it", stormExample("busyhour rrc"),
		enbCommand("busyhour rrc", serveCell), ueCommand())
}

func stormExample(enbPath string) string {
	return "  " + enbPath + " enb --listen 127.0.0.1:36412 &\n  busyhour rrc ue 127.0.0.1:36412 --ues 10000"
}

type enbFlags struct {
	rrc.CellConfig
	listen string
}

// enbCommand makes the command of an eNodeB in any language.
func enbCommand(path string, serve func(*cobra.Command, enbFlags) error) *cobra.Command {
	var f enbFlags
	cmd := &cobra.Command{
		Use:   "enb",
		Short: "Serve attaches as an eNodeB, until interrupted",
		Long: `Serve attaches as an eNodeB, until interrupted.

Each UE gets a context of its own on first contact. As it ends, the eNodeB prints
how many UEs attached, were rejected, failed a check, let their guard timer
expire, or lost their connection.`,
		Example: stormExample(path),
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			const mostUEs = 100_000_000 // Erlang's process table goes little further
			switch {
			case f.Work < 0 || f.Work > math.MaxInt32:
				return usagef("--work is %d, and should be from 0 to %d", f.Work, math.MaxInt32)
			case f.MaxUEs < 1 || f.MaxUEs > mostUEs:
				return usagef("--max-ues is %d, and should be from 1 to %d", f.MaxUEs, mostUEs)
			case f.Guard < time.Millisecond || f.Guard > 24*time.Hour:
				return usagef("--guard is %v, and should be from 1ms to 24h", f.Guard)
			}
			f.listen = withPort(f.listen)
			return serve(cmd, f)
		},
	}
	addListenFlag(cmd, &f.listen)
	cmd.Flags().IntVar(&f.Work, "work", 0, "`rounds` of synthetic computation on each message received")
	cmd.Flags().IntVar(&f.MaxUEs, "max-ues", 250_000, "reject a UE, with a wait time, when there are `N` already")
	cmd.Flags().DurationVar(&f.Guard, "guard", 30*time.Second, "release a UE that is silent for this long")
	return cmd
}

func serveCell(cmd *cobra.Command, f enbFlags) error {
	ctx, stop := untilInterrupted(cmd)
	defer stop()
	l, err := listenAndSay(f.listen)
	if err != nil {
		return err
	}
	var faults atomic.Int64
	f.OnFault = func(err error) {
		const most = 20
		if n := faults.Add(1); n <= most {
			fmt.Fprintln(stderr, err)
		} else if n == most+1 {
			fmt.Fprintln(stderr, "further faults are only counted")
		}
	}
	cell := rrc.NewCell(f.CellConfig)
	cell.Serve(ctx, l)
	fmt.Fprintln(stdout, cell.Summary())
	return nil
}
