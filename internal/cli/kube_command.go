package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/busyhour/busyhour/internal/lab/distribute"
)

// This file turns the command line into that of the pods.

// The annotations of flags.
const (
	localAnnotation = "local" // it is about this machine
	fileAnnotation  = "file"  // its value names a file, after the mark that is the annotation's
)

// markLocal marks flags that mean nothing in a pod.
func markLocal(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		_ = cmd.Flags().SetAnnotation(name, localAnnotation, nil) // fails only for a flag that does not exist
	}
}

// markFiles marks flags whose files the pods must be sent. A value names a file if it begins with mark.
func markFiles(cmd *cobra.Command, mark string, names ...string) {
	for _, name := range names {
		_ = cmd.Flags().SetAnnotation(name, fileAnnotation, []string{mark}) // fails only for a flag that does not exist
	}
}

// The flags that the pods do not get, besides forCluster.
var coordinatorFlags = []string{"on", "context", "namespace", "dry-run", "start-at", "out", "json", "resume", "pod", "container", "pprof"}

// podCommand returns what is for the pods of this command line.
func (f *spreadFlags) podCommand(cmd *cobra.Command) (command distribute.Command, err error) {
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

// asGiven returns a flag once for each of its values.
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
