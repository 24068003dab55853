package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/workload/tcp"
)

func tcpServeCommand() *cobra.Command {
	var f tcpServeFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Echo what clients send, until interrupted",
		Long: `Echo what clients send, or answer each request with --reply, until interrupted.

When a process has no file descriptors left, the server starts another process. When it
stops, it prints the number of connections, the bytes, and the most connections at once.`,
		Example: echoExample + "\n  busyhour tcp serve --engine select --threads 1 --reply Pong",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !slices.Contains(tcp.Engines, f.Engine) {
				return usagef("--engine is %q, and should be goroutine, epoll or select", f.Engine)
			}
			if f.Engine == tcp.Goroutine && cmd.Flags().Changed("threads") {
				return usagef("--threads is for the epoll and select engines; for goroutines, set GOMAXPROCS")
			}
			err := cmp.Or(
				f.check(cmd),
				checkRange("threads", f.Threads, 1, maxThreads),
				checkRange("conns", f.Conns, 0, maxConns),
				checkRange("max-workers", f.MaxWorkers, 1, 1024),
			)
			if err != nil {
				return err
			}
			return skipAtLimit(f.serve(cmd))
		},
	}
	f.addTo(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.Engine, "engine", tcp.Goroutine, "the `design`: goroutine, epoll or select")
	flags.IntVar(&f.Threads, "threads", min(runtime.GOMAXPROCS(0), maxThreads),
		"event loops in each process, for epoll and select")
	flags.IntVar(&f.Conns, "conns", 0, "check that the machine can hold `N` connections, and start the processes for them now")
	flags.IntVar(&f.MaxWorkers, "max-workers", 32, "start at most this many processes; when they are full, new connections wait")
	return cmd
}

// tcpServeFlags are those of a TCP server in any language.
type tcpServeFlags struct {
	tcp.Server
	listen string
}

func (f *tcpServeFlags) addTo(cmd *cobra.Command) {
	addListenFlag(cmd, &f.listen)
	addNoDelayFlag(cmd, &f.NoDelay)
	cmd.Flags().StringVar(&f.Reply, "reply", "", "answer each request with this `text`, not with an echo")
	cmd.Flags().IntVar(&f.Size, "size", 0, "with --reply, the `bytes` in a request (default as many as in the reply)")
}

// check refuses wrong values, and fills in the defaults that depend on other flags.
func (f *tcpServeFlags) check(cmd *cobra.Command) error {
	if !cmd.Flags().Changed("size") {
		f.Size = max(1, len(f.Reply))
	} else if f.Reply == "" {
		return usagef("--size is for --reply; an echo needs no size")
	}
	if len(f.Reply) > maxReplySize {
		return usagef("--reply has %d bytes, and may have %d", len(f.Reply), maxReplySize)
	}
	f.listen = withPort(f.listen)
	return checkRange("size", f.Size, 1, maxRequestSize)
}

func (f *tcpServeFlags) serve(cmd *cobra.Command) (err error) {
	f.Warn = warnOf
	f.Worker, err = tcpWorkerLine()
	if err != nil {
		return err
	}
	ctx, stop := untilInterrupted(cmd)
	defer stop()
	l, err := tcp.Listen(ctx, f.listen)
	if err != nil {
		return cannotListen(err)
	}
	totals, err := f.Serve(ctx, l, func() {
		if err := printListening(l); err != nil {
			stop() // Main reports why
		}
	})
	if err == nil {
		fmt.Fprintln(stdout, totals)
	}
	return err
}
