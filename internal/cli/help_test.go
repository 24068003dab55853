package cli

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var (
	// invocation finds busyhour's arguments in a line of shell, up to an operator.
	invocation = regexp.MustCompile(`(?m)(?:^ *|\| |\()busyhour((?: +(?:'[^']*'|"[^"]*"|[^\s|&;>)#]+))+)`)
	shellWord  = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\S)+`)
)

func TestEveryHelpHasAnExampleThatParses(t *testing.T) {
	eachCommand(Command(), func(cmd *cobra.Command) {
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
	})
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

func TestWrappedDescriptionsKeepTheirCase(t *testing.T) {
	const wrapped = "  -u, --ues int   with no\n                  --rate and no --ramp\n"
	const want = "  -u, --ues N     with no\n                  --rate and no --ramp\n"
	if got := inCapitals(wrapped); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestLongListsOfFlagsAreGrouped(t *testing.T) {
	const maxFlagsInGroup = 15
	eachCommand(Command(), func(cmd *cobra.Command) {
		cmd.InitDefaultHelpFlag()
		listed := 0
		for section := range strings.SplitSeq(flagsHelp(cmd), "\n\n") {
			heading, lines, _ := strings.Cut(section, "\n")
			count := strings.Count(lines, "\n") + 1
			if count > maxFlagsInGroup {
				t.Errorf("%s --help has %d flags under %q", cmd.CommandPath(), count, heading)
			}
			listed += count
		}

		visible := 0
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden {
				visible++
			}
		})
		if listed != visible {
			t.Errorf("%s --help lists %d of its %d flags", cmd.CommandPath(), listed, visible)
		}
	})
}

// This fails if cobra changes the template that styleHelp edits.
func TestHelpShowsTheGroups(t *testing.T) {
	cmd, _, err := Command().Find([]string{"http", "load"})
	if err != nil {
		t.Fatal(err)
	}
	others, kubernetes, _ := strings.Cut(cmd.UsageString(), "\nKubernetes flags:\n")
	if strings.Contains(others, "  --workers ") || !strings.Contains(kubernetes, "  --workers N") {
		t.Errorf("--workers is not under its heading:\n%s", cmd.UsageString())
	}
}

// eachCommand visits cmd and all the commands below it.
func eachCommand(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, below := range cmd.Commands() {
		eachCommand(below, visit)
	}
}
