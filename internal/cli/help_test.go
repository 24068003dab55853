package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var (
	// invocation finds busyhour's arguments in a line of shell, up to an operator.
	invocation = regexp.MustCompile(`(?m)(?:^ *|\| |\()busyhour((?: +(?:'[^']*'|"[^"]*"|[^\s|&;>)#]+))+)`)
	shellWord  = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\S)+`)
)

func TestEveryHelpHasAnExampleThatParses(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if !cmd.Hidden && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example of itself", cmd.CommandPath())
		}
		for _, match := range invocation.FindAllStringSubmatch(strings.ReplaceAll(cmd.Example, "\\\n", ""), -1) {
			args := shellWord.FindAllString(match[1], -1)
			for i := range args {
				args[i] = strings.ReplaceAll(strings.Trim(args[i], `'"`), "$!", "1")
			}
			if err := parseOnly(args); err != nil {
				t.Errorf("%s --help: busyhour%s: %v", cmd.CommandPath(), match[1], err)
			}
		}
		for _, below := range cmd.Commands() {
			check(below)
		}
	}
	check(Command())
}

// parseOnly does all that comes before a command is run.
func parseOnly(args []string) error {
	cmd, args, err := Command().Find(args)
	if err == nil {
		err = cmd.ParseFlags(args)
	}
	if err != nil {
		return err
	}
	args = cmd.Flags().Args()
	if cmd.HasAvailableSubCommands() && len(args) > 0 {
		return cmd.RunE(cmd, args)
	}
	if err := cmd.ValidateArgs(args); err != nil {
		return err
	}
	return cmd.ValidateRequiredFlags()
}

func TestPlaceholdersAreInCapitals(t *testing.T) {
	const flags = "      --conns int      how many\n      --json           print a record\n      --out folder     a folder\n"
	const want = "      --conns N        how many\n      --json           print a record\n      --out FOLDER     a folder\n"
	if got := inCapitals(flags); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
