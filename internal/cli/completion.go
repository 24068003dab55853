package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/rules"
	"github.com/busyhour/busyhour/internal/workload/codec"
	"github.com/busyhour/busyhour/internal/workload/micro"
	"github.com/busyhour/busyhour/internal/workload/tcp"
)

func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print a script that lets a shell complete commands, flags and their values",
		Long: `Print a script that lets a shell complete commands, flags and their values, such
as the types of a specification and the benchmarks of a suite.

Load the script from the shell's start-up file. Bash needs the package
bash-completion, and zsh needs compinit.`,
		Example: `  source <(busyhour completion bash)
  source <(busyhour completion zsh)
  busyhour completion fish | source
  busyhour completion powershell | Out-String | Invoke-Expression`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			root := cmd.Root()
			switch args[0] {
			case "bash":
				return root.GenBashCompletionV2(stdout, true)
			case "zsh":
				return root.GenZshCompletion(stdout)
			case "fish":
				return root.GenFishCompletion(stdout, true)
			default:
				return root.GenPowerShellCompletionWithDesc(stdout)
			}
		},
	}
}

// addCompletions registers a completion for the flags of cmd and of its subcommands.
func addCompletions(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if complete := completionOf(cmd, flag); complete != nil {
			cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag.Name, complete))
		}
	})
	for _, below := range cmd.Commands() {
		addCompletions(below)
	}
}

// completionOf returns the function that completes the value of a flag.
// It returns nil if the value may be a file name, which the shell completes itself.
func completionOf(cmd *cobra.Command, flag *pflag.Flag) cobra.CompletionFunc {
	// is reports whether this is the flag of that name, in that command or in one below it.
	is := func(command, name string) bool {
		return flag.Name == name && slices.Contains(strings.Fields(cmd.CommandPath()), command)
	}
	switch kind := flag.Value.Type(); {
	case is("asn1", "rule"), is("trace", "rule"):
		return completeWords(rules.Names()...)
	case is("asn1", "type"), is("trace", "type"):
		return completeType
	case is("asn1", "from"):
		return completeWords(input.FormatNames)
	case is("megaco", "to"):
		return completeWords(codec.Names(), codec.JSON.Name)
	case is("megaco", "from"):
		return completeWords(codec.Names(), codec.JSON.Name, "hex, base64, raw, pcap")
	case is("megaco", "encoding"):
		return completeWords(codec.Names())
	case is("megaco", "dialect"):
		return completeWords("standard, otp")
	case is("bench", "impl"):
		return completeWords("go, erlang, erlang-flex")
	case is("mstone", "impl"):
		return completeWords("go, erlang")
	case is("tcp", "engine"):
		return completeWords(tcp.Goroutine, tcp.Epoll, tcp.Select)
	case is("export", "format"):
		return completeWords("csv, bench")
	case is("busyhour", "on"):
		return completeWords("kubernetes")
	case is("busyhour", "only"):
		return completeBenchmark
	case is("busyhour", "out"):
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case kind == "on|off":
		return completeWords("on, off")
	case !strings.HasPrefix(kind, "string"):
		return cobra.NoFileCompletions
	}
	for _, b := range micro.Benchmarks {
		for _, p := range b.Params {
			if is(b.Name, p.Name) {
				return completeWords(p.Choices...)
			}
		}
	}
	return nil
}

// completeWords completes the words of lists such as "csv, bench".
func completeWords(lists ...string) cobra.CompletionFunc {
	words := strings.Fields(strings.ReplaceAll(strings.Join(lists, " "), ",", ""))
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// completeType completes --type. Before anything is typed it offers only the
// top-level types, since a specification may have thousands of others.
func completeType(cmd *cobra.Command, args []string, prefix string) (names []string, _ cobra.ShellCompDirective) {
	f := specFlags{specs: args} // `asn1 gen` takes its specifications as arguments
	if specs, err := cmd.Flags().GetStringArray("spec"); err == nil {
		f.specs = slices.Compact(slices.Sorted(slices.Values(specs))) // cobra parses the line twice, so each comes twice
	}
	s, err := f.compile()
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	types := s.Types
	if prefix == "" {
		types = s.TopLevel()
	}
	for _, t := range types {
		if strings.HasPrefix(t.Name, prefix) {
			names = append(names, t.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeBenchmark completes --only with the names of the suite's benchmarks.
func completeBenchmark(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if s, err := suite.Load(cmp.Or(args...), suite.Options{Repeat: 1}); err == nil {
		for _, t := range s.Trials() {
			names = append(names, t.Bench)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), cobra.ShellCompDirectiveNoFileComp
}
