package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/workload/tcp"
)

func tcpCommand() *cobra.Command {
	return group("tcp", "TCP at scale: an echo server in three designs, and a load that checks every byte", echoExample,
		tcpServeCommand(), tcpLoadCommand(), tcpSweepCommand(), tcpWorkerCommand())
}

const echoExample = "  busyhour tcp serve --engine epoll --listen 127.0.0.1:7007 &\n" +
	"  busyhour tcp load 127.0.0.1:7007 --conns 10000 --requests 10 --size 1000"

// tcpWorkerCommand is what serve and load start when one process is not enough.
func tcpWorkerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "worker",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			// A signal to the whole group is for our parent, which then ends us in order.
			signal.Ignore(os.Interrupt, syscall.SIGTERM)
			return tcp.Work(os.Stdin, stdout, warnOf)
		},
	}
}

func tcpWorkerLine() ([]string, error) {
	self, err := os.Executable()
	return []string{self, "tcp", "worker"}, err
}

func warnOf(err error) { warnAll([]string{err.Error()}) }

// skipAtLimit makes a limit of this machine a reason to skip a trial, not to fail it.
func skipAtLimit(err error) error {
	if errors.As(err, new(tcp.LimitError)) {
		return skipTrial(err)
	}
	return err
}

// onOff is a flag that reads as on or off.
type onOff bool

func addNoDelayFlag(cmd *cobra.Command, on *bool) {
	*on = true
	cmd.Flags().Var((*onOff)(on), "nodelay", "TCP_NODELAY; off is Nagle's algorithm")
}

func (*onOff) Type() string { return "on|off" }

func (o *onOff) String() string {
	if *o {
		return "on"
	}
	return "off"
}

func (o *onOff) Set(text string) error {
	switch text {
	case "on", "true":
		*o = true
	case "off", "false":
		*o = false
	default:
		return errors.New("it should be on or off")
	}
	return nil
}

// A bound is a flag's value, and the range that it must lie in.
type bound[T ~int | ~int64] struct {
	flag               string
	value, least, most T
}

func checkBounds[T ~int | ~int64](bounds ...bound[T]) error {
	for _, b := range bounds {
		if b.value < b.least || b.value > b.most {
			return usageError{fmt.Errorf("--%s is %v, and should be from %v to %v", b.flag, b.value, b.least, b.most)}
		}
	}
	return nil
}

// The most that the TCP commands take.
const (
	mostConns   = 10_000_000
	mostThreads = 250
	mostSize    = 64 << 20
	mostReply   = 32 << 10
)
