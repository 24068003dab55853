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
		Short: "Open many connections to an echo server, and time round trips on them",
		Long: `Open many connections to an echo server, and time round trips on them.

All connections are opened first. Then each active connection sends one request at a time,
and checks every byte of the reply. Latency is the time of one round trip. With --rate, it
is measured from when the request was due. It exits 1 if a reply was wrong, or if a
connection was refused, was reset or timed out.`,
		Example: echoExample + "\n  busyhour tcp load 127.0.0.1:7007 --conns 50000 --active 1% --duration 5s --rate 20000",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			err = cmp.Or(runner.check(cmd, &f.Settings), f.check(cmd, args[0]), f.checkPace(runner.capacity))
			if err != nil {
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
	flags.StringVar(&active, "active", "100%",
		"how many connections send requests while the rest are idle: a `count` or a percentage")
	flags.DurationVar(&f.Pause, "pause", 0, "wait this long between a reply and that connection's next request")
	flags.IntVar(&f.Threads, "threads", min(max(1, runtime.GOMAXPROCS(0)/2), maxThreads), "the number of event loops")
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
	flags.IntVar(&f.Conns, "conns", 100, "the number of connections")
	flags.IntVar(&f.Requests, "requests", 100, "the number of round trips on each active connection")
	flags.DurationVar(&f.Duration, "duration", 0, "send requests for this long, in place of --requests")
	flags.IntVar(&f.Size, "size", 0, "`bytes` in a request (default 1000, or as many as in --expect)")
	flags.StringVar(&f.Expect, "expect", "", "send Ping, and expect this `text` in place of an echo")
	flags.IntVar(&f.Rounds, "rounds", 1, "connect, send the requests and close `N` times")
	flags.DurationVar(&f.Timeout, "timeout", 10*time.Second, "how long to wait for a connect or a reply")
	addNoDelayFlag(cmd, &f.NoDelay)
	setGroup(cmd, requestGroup, "size", "expect")
	cmd.MarkFlagsMutuallyExclusive("requests", "duration")
}

// check refuses wrong values, and fills in the defaults that depend on other flags.
func (f *tcpLoadFlags) check(cmd *cobra.Command, addr string) error {
	if _, port, err := net.SplitHostPort(addr); err != nil || port == "" {
		return usagef("ADDR is %q, and should be HOST:PORT, as the server printed it", addr)
	}
	if len(f.Expect) > maxReplySize {
		return usagef("--expect has %d bytes, and may have %d", len(f.Expect), maxReplySize)
	}
	f.Addr = addr
	f.Active = f.Conns
	if !cmd.Flags().Changed("size") {
		f.Size = cmp.Or(len(f.Expect), 1000)
	}
	f.Stderr = stderr
	var requestsErr error
	if cmd.Flags().Changed("duration") {
		f.Requests = 0
	} else {
		requestsErr = checkRange("requests", f.Requests, 1, math.MaxInt32)
	}
	return cmp.Or(
		checkRange("conns", f.Conns, 1, maxConns),
		checkRange("size", f.Size, 1, maxRequestSize),
		checkRange("rounds", f.Rounds, 1, math.MaxInt32),
		requestsErr,
		checkRange("timeout", f.Timeout, time.Millisecond, maxDuration),
		f.common.check(cmd),
	)
}

// checkPace checks the flags that only the Go load has.
func (f *tcpLoadFlags) checkPace(findsCapacity bool) error {
	if f.Pause != 0 && (f.Rate != 0 || findsCapacity) {
		return usagef("--rate and --pause both set the pace, as --capacity does; give one of them")
	}
	return cmp.Or(checkRange("threads", f.Threads, 1, maxThreads), checkRange("pause", f.Pause, 0, maxDuration))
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
