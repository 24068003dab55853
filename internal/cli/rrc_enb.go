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
	return parentCommand("rrc", "An LTE attach storm: an eNodeB, and the phones that attach to it", stormExample("busyhour rrc"),
		enbCommand("busyhour rrc", serveCell), ueCommand(), deadlineCommand())
}

func stormExample(enbPath string) string {
	return "  " + enbPath + " enb --listen 127.0.0.1:36412 &\n  busyhour rrc ue 127.0.0.1:36412 --ues 10000"
}

// enbFlags are the flags of an eNodeB, in Go or in Erlang.
type enbFlags struct {
	rrc.CellConfig
	listen    string
	condition rrc.Condition
	heap      sizeFlag
}

func (f *enbFlags) check(cmd *cobra.Command) error {
	const maxUEs = 100_000_000 // Erlang's process table cannot be much larger
	if err := cmp.Or(checkRange("work", f.Work, 0, math.MaxInt32), checkRange("max-ues", f.MaxUEs, 1, maxUEs)); err != nil {
		return err
	}
	if f.Guard < time.Millisecond || f.Guard > 24*time.Hour {
		return usagef("--guard is %v, and should be from 1ms to 24h", f.Guard)
	}
	return f.applyCondition(cmd)
}

// applyCondition checks the flags of all conditions, and applies only those of the chosen one.
func (f *enbFlags) applyCondition(cmd *cobra.Command) error {
	const maxSubscribers = 1 << 24 // Erlang's process table must hold them too
	err := cmp.Or(
		checkConditionFlags(cmd, rrc.Hogs, "hog-work"),
		checkConditionFlags(cmd, rrc.Heap, "heap", "collect-every"),
		checkRange("collect-every", f.CollectEvery, time.Millisecond, 24*time.Hour),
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
		if f.Subscribers < 1 || f.Subscribers > maxSubscribers {
			return usagef("--heap is %v, and should be from 8KiB to 128GiB", &f.heap)
		}
	}
	return nil
}

// enbCommand makes the command of an eNodeB in any language. Path is its parent command, for the example.
func enbCommand(path string, serve func(*cobra.Command, enbFlags) error) *cobra.Command {
	var f enbFlags
	cmd := &cobra.Command{
		Use:   "enb",
		Short: "Serve attaches as an eNodeB, until interrupted",
		Long: `Serve attaches as an eNodeB, until interrupted.

Each UE gets its own context with its first message. When the eNodeB stops, it prints
how many UEs attached, were rejected, failed a check, let their guard timer expire, or
lost their connection. --condition is for use with 'busyhour rrc deadline'.`,
		Example: stormExample(path),
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.check(cmd); err != nil {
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
	f.heap = 64 * mebibyte
	cmd.Flags().Var(&f.heap, "heap", "with --condition heap: how much data to keep live")
	cmd.Flags().DurationVar(&f.CollectEvery, "collect-every", 100*time.Millisecond,
		"with --condition heap: collect all of it this often")
	return cmd
}

// serveCell runs the Go eNodeB until it is interrupted, and then prints its totals.
func serveCell(cmd *cobra.Command, f enbFlags) error {
	ctx, stop := untilInterrupted(cmd)
	defer stop()
	f.OnError = faultPrinter()
	cell := rrc.NewCell(f.CellConfig)
	l, err := listenAndAnnounce(f.listen) // only now, since a large heap takes a while to build
	if err != nil {
		return err
	}
	cell.Serve(ctx, l)
	fmt.Fprintln(stdout, cell.Summary())
	return nil
}
