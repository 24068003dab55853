package cli

import (
	"cmp"
	"math"
	"net"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/workload/tcp"
)

func tcpLoadCommand() *cobra.Command {
	var (
		f      tcpLoadFlags
		active string
		runner loadRunner
	)
	cmd := &cobra.Command{
		Use:   "load ADDR",
		Short: "Hold connections to an echo server, and time checked round trips",
		Long: `Hold connections to an echo server, and time checked round trips.

All connections open first. Then the active ones talk, with one request at a time
on each. Latency is the time of one round trip; with --rate it runs from when the
request was due. It exits 1 if a reply was wrong, or a connection was refused,
reset or timed out.`,
		Example: echoExample + "\n  busyhour tcp load 127.0.0.1:7007 --conns 50000 --active 1% --duration 5s --rate 20000",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if err := cmp.Or(runner.check(cmd, &f.Settings), f.check(cmd, args[0]), f.checkPace(runner.capacity)); err != nil {
				return err
			}
			f.Active, err = activeCount(active, f.Conns)
			if err != nil {
				return err
			}
			f.Worker, err = tcpWorkerLine()
			if err != nil {
				return err
			}
			return skipAtLimit(runner.runUntilInterrupted(cmd, f.Load))
		},
	}
	f.addTo(cmd)
	f.common.addTo(cmd, &f.Settings, "requests", "connections")
	flags := cmd.Flags()
	flags.StringVar(&active, "active", "100%", "how many connections talk while the rest idle: a `count`, or a share")
	flags.DurationVar(&f.Pause, "pause", 0, "wait this long between a reply and that connection's next request")
	flags.IntVar(&f.Threads, "threads", min(max(1, runtime.GOMAXPROCS(0)/2), mostThreads), "event loops")
	runner.addTo(cmd, "connections")
	return cmd
}

// tcpLoadFlags are those of a TCP load in any language.
type tcpLoadFlags struct {
	tcp.Load
	common settingFlags
}

func (f *tcpLoadFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&f.Conns, "conns", 100, "how many connections")
	flags.IntVar(&f.Requests, "requests", 100, "round trips on each connection that talks")
	flags.DurationVar(&f.Duration, "duration", 0, "talk for this long, in place of --requests")
	flags.IntVar(&f.Size, "size", 0, "`bytes` in a request (default 1000, or as many as in --expect)")
	flags.StringVar(&f.Expect, "expect", "", "send Ping, and expect this `text`, not an echo")
	flags.IntVar(&f.Rounds, "rounds", 1, "connect, talk and close `N` times")
	flags.DurationVar(&f.Timeout, "timeout", 10*time.Second, "how long to wait for a connect or a reply")
	addNoDelayFlag(cmd, &f.NoDelay)
	cmd.MarkFlagsMutuallyExclusive("requests", "duration")
}

// check also fills in the defaults that depend on other flags.
func (f *tcpLoadFlags) check(cmd *cobra.Command, addr string) error {
	if _, port, err := net.SplitHostPort(addr); err != nil || port == "" {
		return usagef("ADDR is %q, and should be HOST:PORT, as the server printed it", addr)
	} else if len(f.Expect) > mostReply {
		return usagef("--expect has %d bytes, and may have %d", len(f.Expect), mostReply)
	}
	f.Addr, f.Active = addr, f.Conns
	if !cmd.Flags().Changed("size") {
		f.Size = cmp.Or(len(f.Expect), 1000)
	}
	f.Stderr = stderr
	counts := []bound[int]{{"conns", f.Conns, 1, mostConns}, {"size", f.Size, 1, mostSize}, {"rounds", f.Rounds, 1, math.MaxInt32}}
	if cmd.Flags().Changed("duration") {
		f.Requests = 0
	} else {
		counts = append(counts, bound[int]{"requests", f.Requests, 1, math.MaxInt32})
	}
	return cmp.Or(checkBounds(counts...), checkBounds(bound[time.Duration]{"timeout", f.Timeout, time.Millisecond, longestWait}), f.common.check(cmd))
}

func (f *tcpLoadFlags) checkPace(findsCapacity bool) error {
	if f.Pause != 0 && (f.Rate != 0 || findsCapacity) {
		return usagef("--rate and --pause both set the pace, as --capacity does; give one of them")
	}
	return cmp.Or(checkBounds(bound[int]{"threads", f.Threads, 1, mostThreads}), checkBounds(bound[time.Duration]{"pause", f.Pause, 0, longestWait}))
}

// activeCount reads a count, or a percentage of conns.
func activeCount(text string, conns int) (int, error) {
	if number, ok := strings.CutSuffix(text, "%"); ok {
		if percent, err := strconv.ParseFloat(number, 64); err == nil && percent >= 0 && percent <= 100 {
			return int(math.Ceil(float64(conns) * percent / 100)), nil
		}
	} else if n, err := strconv.Atoi(text); err == nil && n >= 0 && n <= conns {
		return n, nil
	}
	return 0, usagef("--active is %q, and should be from 0 to --conns, which is %d, or from 0%% to 100%%", text, conns)
}
