package cli

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/workload/rrc"
)

func rrcCommand() *cobra.Command {
	return group("rrc", "An LTE attach storm: an eNodeB, and the phones that attach to it", stormExample("busyhour rrc"),
		enbCommand("busyhour rrc", serveCell), ueCommand(), deadlineCommand())
}

func stormExample(enbPath string) string {
	return "  " + enbPath + " enb --listen 127.0.0.1:36412 &\n  busyhour rrc ue 127.0.0.1:36412 --ues 10000"
}

type enbFlags struct {
	rrc.CellConfig
	listen    string
	condition rrc.Condition
	heap      sizeFlag
}

// applyCondition checks the flags of the conditions, and keeps those of the one that was named.
func (f *enbFlags) applyCondition(cmd *cobra.Command) error {
	const mostSubscribers = 1 << 24 // Erlang's process table must hold them too
	err := cmp.Or(
		checkConditionFlags(cmd, rrc.Hogs, "hog-work"),
		checkConditionFlags(cmd, rrc.Heap, "heap", "collect-every"),
		checkBounds(bound[time.Duration]{"collect-every", f.CollectEvery, time.Millisecond, 24 * time.Hour}),
	)
	if err != nil {
		return err
	}
	if f.condition != rrc.Hogs {
		f.HogWork = 0
	} else if f.HogWork <= f.Work || f.HogWork > math.MaxInt32 {
		return usagef("--hog-work is %d, and should be more than --work, and at most %d", f.HogWork, math.MaxInt32)
	}
	if f.condition == rrc.Heap {
		f.Subscribers = int(f.heap) / rrc.SubscriberBytes
		if f.Subscribers < 1 || f.Subscribers > mostSubscribers {
			return usagef("--heap is %v, and should be from 8KiB to 128GiB", &f.heap)
		}
	}
	return nil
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
expire, or lost their connection. --condition is for 'busyhour rrc deadline'.`,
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
			if err := f.applyCondition(cmd); err != nil {
				return err
			}
			f.listen = withPort(f.listen)
			return serve(cmd, f)
		},
	}
	addListenFlag(cmd, &f.listen)
	cmd.Flags().IntVar(&f.Work, "work", 0, "`rounds` of synthetic computation on each message received")
	cmd.Flags().IntVar(&f.MaxUEs, "max-ues", 250_000, "reject a UE, with a wait time, when there are `N` already")
	cmd.Flags().DurationVar(&f.Guard, "guard", 30*time.Second, "release a UE that is silent for this long")
	addConditionFlag(cmd, &f.condition)
	cmd.Flags().IntVar(&f.HogWork, "hog-work", 3_000_000, "with --condition hogs: `rounds` on each message of a hog")
	f.heap = 64 << 20
	cmd.Flags().Var(&f.heap, "heap", "with --condition heap: how much data to keep live")
	cmd.Flags().DurationVar(&f.CollectEvery, "collect-every", 100*time.Millisecond, "with --condition heap: collect all of it this often")
	return cmd
}

func serveCell(cmd *cobra.Command, f enbFlags) error {
	ctx, stop := untilInterrupted(cmd)
	defer stop()
	f.OnFault = faultPrinter()
	cell := rrc.NewCell(f.CellConfig)
	l, err := listenAndSay(f.listen) // only now, since a large heap takes a while to build
	if err != nil {
		return err
	}
	cell.Serve(ctx, l)
	fmt.Fprintln(stdout, cell.Summary())
	return nil
}
