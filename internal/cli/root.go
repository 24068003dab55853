// Package cli is the busyhour command: one file a command, and the only code
// that parses flags or prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/distribute"
)

// The exit statuses.
const (
	exitOK     = 0
	exitFailed = 1 // bad input, or a failed check
	exitUsage  = 2
)

// errReported ends a command that has already printed its own errors.
var errReported = errors.New("failed")

// A usageError is a mistake in the command line that cobra cannot see.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// Command returns busyhour and all the commands below it.
func Command() *cobra.Command {
	root := group("busyhour", "Telecom signalling for Go, and the lab that measures it",
		"  busyhour run\n  busyhour asn1 check specs/ngap",
		runCommand(), reportCommand(), compareCommand(), exportCommand(), mergeCommand(),
		ngapCommand(), rrcCommand(), tcpCommand(), httpCommand(), tuneCommand(), soakCommand(), microCommand(), peerCommand(),
		asn1Command(), traceCommand(), megacoCommand(),
	)
	root.AddCommand(versionCommand(), completionCommand())
	root.Version = version()
	root.SetVersionTemplate("{{.Version}}\n")
	root.Flags().Bool("version", false, "print the version") // cobra's own would take -v for ever
	styleHelp(root)
	addCompletions(root)
	return root
}

// Main runs the command line args, and returns the exit status.
func Main(args []string) int {
	root := Command()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetArgs(args)
	root.SetOut(stdout)

	// Whatever fails before a command starts is cobra refusing the command line.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		if isPodCommand(cmd) {
			useOneStream()
		}
		return err
	}

	cmd, err := root.ExecuteC()
	if lost := stdout.Err(); lost != nil {
		fmt.Fprintln(os.Stderr, withLostOutput(err, lost))
		return exitFailed
	}
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errReported):
		return exitFailed
	case !started || errors.As(err, new(usageError)) || errors.As(err, new(distribute.UsageError)):
		if !started && strings.Contains(err.Error(), "arg(s)") { // cobra's count does not say what is wanted
			err = fmt.Errorf("too few or too many arguments for: %s", cmd.UseLine())
		}
		fmt.Fprintf(stderr, "%v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	}
	fmt.Fprintln(stderr, err)
	return exitFailed
}

// withLostOutput adds a failed write to a command's own error, unless that has it.
func withLostOutput(err, lost error) error {
	switch {
	case errors.Is(err, errReported):
		return lost
	case errors.Is(err, lost):
		return err
	}
	return errors.Join(err, lost)
}

// group makes a command that only holds others.
func group(name, short, example string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:                        name,
		Short:                      short,
		Example:                    example,
		Args:                       cobra.ArbitraryArgs,
		SuggestionsMinimumDistance: 2,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			hint := ""
			if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
				hint = "; did you mean " + strings.Join(near, " or ") + "?"
			}
			return usagef("%s has no command %q%s", cmd.CommandPath(), args[0], hint)
		},
	}
	cmd.AddCommand(commands...)
	return cmd
}

// untilInterrupted returns a context that ends on SIGINT, SIGTERM or SIGHUP, for a
// command that has something to finish first. A second of the first two kills as usual.
func untilInterrupted(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	// Ctrl-C ends a `| tee` too, and printing to it must not kill before the result is saved.
	surviveClosedPipe()
	ending := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		// A terminal that closes may send two: its own, and the shell's.
		ending = append(ending, syscall.SIGHUP)
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), ending...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
