package cli

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"
)

// A flagGroup is the heading under which --help lists a flag.
type flagGroup string

const (
	mainGroup       flagGroup = "Flags" // any flag that was put in no other group
	specGroup       flagGroup = "Specification flags"
	inputGroup      flagGroup = "Input flags"
	tableGroup      flagGroup = "Table flags"
	limitGroup      flagGroup = "Limit flags"
	networkGroup    flagGroup = "Network flags"
	subscriberGroup flagGroup = "Subscriber flags"
	securityGroup   flagGroup = "Security flags"
	flowGroup       flagGroup = "Flow flags"
	requestGroup    flagGroup = "Request flags"
	connectionGroup flagGroup = "Connection flags"
	rateGroup       flagGroup = "Rate and requirement flags"
	serverGroup     flagGroup = "Flags that measure the server"
	gateGroup       flagGroup = "Gate flags"
	outputGroup     flagGroup = "Output flags"
	shardGroup      flagGroup = "Flags that divide the work by hand"
	kubernetesGroup flagGroup = "Kubernetes flags"
)

// groupOrder is the order of the headings in --help.
var groupOrder = []flagGroup{
	mainGroup, specGroup, inputGroup, tableGroup, limitGroup,
	flowGroup, networkGroup, subscriberGroup, securityGroup, requestGroup, connectionGroup,
	rateGroup, serverGroup, gateGroup, outputGroup, shardGroup, kubernetesGroup,
}

// maxUngroupedFlags is the longest list of flags that is easy to read without headings.
const maxUngroupedFlags = 12

const groupAnnotation = "group"

// setGroup puts flags under a heading in --help.
func setGroup(cmd *cobra.Command, group flagGroup, names ...string) {
	annotate(cmd, groupAnnotation, string(group), names)
}

func groupOf(flag *pflag.Flag) flagGroup {
	if group, ok := flag.Annotations[groupAnnotation]; ok {
		return flagGroup(group[0])
	}
	return mainGroup
}

func init() {
	cobra.AddTemplateFunc("flagsHelp", flagsHelp)
}

// styleHelp replaces the list of flags in cobra's help with that of flagsHelp.
func styleHelp(root *cobra.Command) {
	const cobraFlags = "Flags:\n{{.LocalFlags.FlagUsages | trimTrailingWhitespaces}}"
	template := strings.Replace(root.UsageTemplate(), cobraFlags, "{{flagsHelp .}}", 1)
	root.SetUsageTemplate(template)
}

// flagsHelp lists the flags of a command. A long list is divided under headings.
func flagsHelp(cmd *cobra.Command) string {
	var visible []*pflag.Flag
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			visible = append(visible, flag)
		}
	})

	groups := map[flagGroup][]*pflag.Flag{}
	for _, flag := range visible {
		group := mainGroup
		if len(visible) > maxUngroupedFlags {
			group = groupOf(flag)
		}
		groups[group] = append(groups[group], flag)
	}

	var sections []string
	for _, group := range groupOrder {
		if len(groups[group]) > 0 {
			sections = append(sections, string(group)+":\n"+flagLines(groups[group]))
		}
	}
	return strings.Join(sections, "\n\n")
}

// flagLines describes each flag on a line, which is wrapped to fit a terminal.
func flagLines(flags []*pflag.Flag) string {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	for _, flag := range flags {
		set.AddFlag(flag)
	}
	// Without a terminal the width is 0, and pflag then wraps nothing.
	width, _, _ := term.GetSize(int(os.Stdout.Fd()))
	usages := set.FlagUsagesWrapped(width)
	return strings.TrimRight(inCapitals(usages), " \n")
}

// flagPlaceholder matches the start of one of pflag's lines. Its groups are the
// flag's names, the word that stands for its value, and the gap after that.
//
// The indent is exact, because a wrapped description may also have a flag at the start of a line.
var flagPlaceholder = regexp.MustCompile(`(?m)^((?:  -\w, | {6})--[\w-]+ )([a-z][a-z0-9:-]*)( +)`)

// emptyDefault matches how pflag shows a list that is empty by default, even where it wraps the line.
var emptyDefault = regexp.MustCompile(`\s+\(default\s+\[\]\)`)

// inCapitals writes every placeholder alike, as in "--out FOLDER", and keeps the columns aligned.
func inCapitals(usages string) string {
	usages = emptyDefault.ReplaceAllString(usages, "")
	return flagPlaceholder.ReplaceAllStringFunc(usages, func(line string) string {
		parts := flagPlaceholder.FindStringSubmatch(line)
		names, placeholder, gap := parts[1], parts[2], parts[3]
		capitals := strings.ToUpper(placeholder)
		switch capitals {
		case "INT", "UINT", "FLOAT":
			capitals = "N"
		case "KUBERNETES": // not a placeholder, but the only value of --on
			return line
		}
		return fmt.Sprintf("%s%-*s%s", names, len(placeholder), capitals, gap)
	})
}
