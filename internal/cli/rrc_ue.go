package cli

import (
	"cmp"
	"math"
	"net"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/workload/rrc"
)

func ueCommand() *cobra.Command {
	var (
		storm  rrc.Storm
		common settingFlags
		runner loadRunner
	)
	cmd := &cobra.Command{
		Use:   "ue ADDR",
		Short: "Attach and detach simulated phones against an eNodeB",
		Long: `Attach and detach simulated phones against an eNodeB, and check every reply.

It reports the total time per UE, and the latency from each UE's first message to its
last. With --rate, latency is measured from when the UE was due to start. It exits 1
if a reply was wrong or missing.`,
		Example: stormExample("busyhour rrc") + "\n  busyhour rrc ue 127.0.0.1:36412 --ues 10 --pcap attach.pcap" +
			"\n  busyhour rrc ue enb.lab:36412 --ues 1000000 --on kubernetes --workers 20 --image busyhour --dry-run",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			storm.Addr = args[0]
			err := cmp.Or(runner.check(cmd, &storm.Settings), common.check(cmd), checkStorm(storm, runner.capacity))
			if err != nil {
				return err
			}
			return runner.runUntilInterrupted(cmd, storm)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&storm.UEs, "ues", 1000, "the number of UEs; with no --rate and no --ramp, they all start at once")
	flags.Uint32Var(&storm.FirstUE, "first-ue", 1,
		"the `id` of the first UE; a UE's identity and capabilities follow from its id")
	flags.IntVar(&storm.Conns, "conns", 4, "the number of TCP connections that the UEs share")
	flags.DurationVar(&storm.Duration, "duration", 0, "with --rate, start UEs for this long, in place of --ues")
	flags.IntVar(&storm.Retries, "retries", 0, "how many times a rejected UE tries again, after the wait that it was given")
	flags.DurationVar(&storm.Timeout, "timeout", 30*time.Second, "how long a UE waits for each reply")
	flags.StringVar(&storm.Pcap, "pcap", "", "write every message to this `file`, for Wireshark")
	common.addTo(cmd, &storm.Settings, "attaches", "UEs")
	runner.addTo(cmd, "UEs")
	setGroup(cmd, outputGroup, "pcap")
	markLocal(cmd, "pcap")
	cmd.MarkFlagsMutuallyExclusive("ues", "duration")
	return cmd
}

// checkStorm checks the flags that `rrc ue` and `rrc deadline` share. If findsRate is set,
// the command chooses the rate itself.
func checkStorm(s rrc.Storm, findsRate bool) error {
	_, _, badAddr := net.SplitHostPort(s.Addr)
	switch {
	case badAddr != nil:
		return usagef("ADDR is %q, and should be HOST:PORT, as the eNodeB printed it", s.Addr)
	case s.UEs < 1 || uint64(s.FirstUE)+uint64(s.UEs)-1 > math.MaxUint32:
		return usagef("--ues is %d, and should be at least 1, and leave the last id within 32 bits", s.UEs)
	case s.Conns < 1:
		return usagef("--conns is %d, and should be at least 1", s.Conns)
	case s.Duration > 0 && s.Rate == 0 && !findsRate:
		return usagef("--duration needs a --rate")
	case s.Retries < 0:
		return usagef("--retries cannot be negative")
	case s.Timeout <= 0:
		return usagef("--timeout is %v, and should be more than 0", s.Timeout)
	}
	return nil
}
