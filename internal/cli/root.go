package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/lab/distribute"
)

// The exit statuses.
const (
	exitOK     = 0
	exitFailed = 1 // bad input, or a failed check
	exitUsage  = 2
)

// errReported is returned by a command that has already printed its own errors.
var errReported = errors.New("failed")

// A usageError is a mistake in the command line that cobra cannot see.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// Command returns busyhour and all the commands below it.
func Command() *cobra.Command {
	root := parentCommand("busyhour", "Telecom signalling for Go, and the lab that measures it",
		"  busyhour run\n  busyhour asn1 check specs/ngap",
		asn1Command(), traceCommand(), megacoCommand(),
		ngapCommand(), rrcCommand(), tcpCommand(), httpCommand(), tuneCommand(), soakCommand(),
		runCommand(), reportCommand(), compareCommand(), exportCommand(), mergeCommand(), microCommand(), peerCommand(),
		versionCommand(), completionCommand(),
	)
	root.Long = `Telecom signalling for Go, and the lab that measures it.

To compile and decode signalling, use asn1, trace and megaco.
To put a server under load, use ngap, rrc, tcp, http, tune and soak.
To compare programs or runs, use run, report and compare.`
	root.Version = version()
	root.SetVersionTemplate("{{.Version}}\n")
	// Cobra's own flag would also take -v, which could then never mean anything else.
	root.Flags().Bool("version", false, "print the version")
	styleHelp(root)
	addCompletions(root)
	return root
}

// Main runs the command line args, and returns the exit status.
func Main(args []string) int {
	root := Command()
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetArgs(args)
	root.SetOut(stdout)

	// An error before the command starts means that cobra refused the command line.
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
		if !started && strings.Contains(err.Error(), "arg(s)") {
			// Cobra's message gives only a count, and not which arguments are wanted.
			err = fmt.Errorf("too few or too many arguments for: %s", cmd.UseLine())
		}
		fmt.Fprintf(stderr, "%v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	}
	fmt.Fprintln(stderr, err)
	return exitFailed
}

// withLostOutput joins the error of a failed write to the command's own error,
// unless the command has already returned it.
func withLostOutput(err, lost error) error {
	switch {
	case errors.Is(err, errReported):
		return lost
	case errors.Is(err, lost):
		return err
	}
	return errors.Join(err, lost)
}

// parentCommand makes a command that only holds other commands.
func parentCommand(name, short, example string, commands ...*cobra.Command) *cobra.Command {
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
