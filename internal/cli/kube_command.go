package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/busyhour/busyhour/internal/lab/distribute"
)

// This file turns the command line into that of the pods.

// These annotations say how a flag is passed on to pods.
const (
	localAnnotation = "local" // the flag is about this machine, so it cannot be passed on
	fileAnnotation  = "file"  // the flag may name a file; the annotation holds the prefix of such a value
)

// markLocal marks flags that mean nothing in a pod.
func markLocal(cmd *cobra.Command, names ...string) {
	annotate(cmd, localAnnotation, "", names)
}

// markFiles marks flags whose files must be sent to the pods. A value names a file
// if it begins with prefix, which may be empty.
func markFiles(cmd *cobra.Command, prefix string, names ...string) {
	annotate(cmd, fileAnnotation, prefix, names)
}

// coordinatorFlags are used by the process that starts the pods, and are not passed on.
// The same holds for the flags in distributeFlags.forCluster.
var coordinatorFlags = []string{
	"on", "context", "namespace", "dry-run", "start-at", "out", "json", "resume", "pod", "container", "pprof",
}

// podCommand returns the part of this command line that the pods must run.
func (f *distributeFlags) podCommand(cmd *cobra.Command) (command distribute.Command, err error) {
	flags := cmd.Flags()
	command.Path = strings.Fields(cmd.CommandPath())[1:]
	command.Args = flags.Args()
	flags.SortFlags = false // so that they stay in the user's order
	flags.Visit(func(flag *pflag.Flag) {
		if _, isLocal := flag.Annotations[localAnnotation]; isLocal {
			err = usagef("--%s is about this machine, and cannot go with --on kubernetes", flag.Name)
		}
		if f.forCluster.Lookup(flag.Name) == nil && !slices.Contains(coordinatorFlags, flag.Name) {
			command.Flags = append(command.Flags, asGiven(flag)...)
		}
	})
	return command, err
}

// asGiven returns a flag as it was on the command line: a repeatable flag once for each of its values.
func asGiven(flag *pflag.Flag) (given []distribute.Flag) {
	values := []string{flag.Value.String()}
	if list, isList := flag.Value.(pflag.SliceValue); isList {
		values = list.GetSlice()
	}
	mark, takesFile := flag.Annotations[fileAnnotation]
	for _, value := range values {
		given = append(given, distribute.Flag{Name: flag.Name, Value: value, TakesFile: takesFile, FileMark: strings.Join(mark, "")})
	}
	return given
}
