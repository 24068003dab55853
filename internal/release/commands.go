package release

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Commands lists cmd and the commands below it. It returns a line for each command, and one
// for each name of each flag.
func Commands(cmd *cobra.Command) (lines []string) {
	if cmd.Hidden {
		return nil
	}
	lines = append(lines, cmd.CommandPath())
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		value := " VALUE"
		if flag.NoOptDefVal != "" {
			value = ""
		}
		// A flag that is deprecated is hidden too, but still there.
		if flag.Hidden && flag.Deprecated == "" {
			return
		}
		lines = append(lines, cmd.CommandPath()+" --"+flag.Name+value)
		if flag.Shorthand != "" {
			lines = append(lines, cmd.CommandPath()+" -"+flag.Shorthand+value)
		}
	})
	for _, below := range cmd.Commands() {
		lines = append(lines, Commands(below)...)
	}
	return lines
}
