package cli

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/workload/tcp"
)

func tcpCommand() *cobra.Command {
	return parentCommand("tcp", "Measure TCP at scale, with an echo server in three designs and a load", echoExample,
		tcpServeCommand(), tcpLoadCommand(), tcpSweepCommand(), tcpWorkerCommand())
}

const echoExample = "  busyhour tcp serve --engine epoll --listen 127.0.0.1:7007 &\n" +
	"  busyhour tcp load 127.0.0.1:7007 --conns 10000 --requests 10 --size 1000"

// tcpWorkerCommand is the hidden command that `tcp serve` and `tcp load` start when one
// process cannot open enough files.
func tcpWorkerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "worker",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			// Ctrl-C signals the whole process group. Leave it to the parent, which then stops us cleanly.
			signal.Ignore(os.Interrupt, syscall.SIGTERM)
			return tcp.Work(os.Stdin, stdout, warnOf)
		},
	}
}

// tcpWorkerLine returns the command line that starts a worker.
func tcpWorkerLine() ([]string, error) {
	self, err := os.Executable()
	return []string{self, "tcp", "worker"}, err
}

// skipAtLimit skips the trial, and does not fail it, if err is about a limit of this machine.
func skipAtLimit(err error) error {
	if errors.As(err, new(tcp.LimitError)) {
		return skipTrial(err)
	}
	return err
}

func addNoDelayFlag(cmd *cobra.Command, on *bool) {
	*on = true
	cmd.Flags().Var((*onOffFlag)(on), "nodelay", "set TCP_NODELAY; off enables Nagle's algorithm")
}

// The limits on the flags of the TCP commands.
const (
	maxConns       = 10_000_000
	maxThreads     = 250
	maxRequestSize = 64 << 20
	maxReplySize   = 32 << 10
)
