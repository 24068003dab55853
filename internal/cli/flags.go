package cli

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/size"
)

// markRequired marks flags that a command cannot do without.
func markRequired(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}

// annotate attaches a key and a value to flags that have been declared.
func annotate(cmd *cobra.Command, key, value string, names []string) {
	for _, name := range names {
		// This fails only for a misspelt name, which any test of the package would meet.
		cobra.CheckErr(cmd.Flags().SetAnnotation(name, key, []string{value}))
	}
}

// anyGiven reports whether the command line has at least one of the flags.
func anyGiven(cmd *cobra.Command, names ...string) bool {
	return slices.ContainsFunc(names, cmd.Flags().Changed)
}

// checkRange returns a usage error unless the value of a flag is from least to most.
// Commands pass several such results to [cmp.Or], which returns the first error.
func checkRange[T ~int | ~int64](flag string, value, least, most T) error {
	if value < least || value > most {
		return usagef("--%s is %v, and should be from %v to %v", flag, value, least, most)
	}
	return nil
}

// parseFlag parses the text of a flag and stores the result. Its error names the flag.
func parseFlag[T any](into *T, name, text string, parse func(string) (T, error)) error {
	var err error
	*into, err = parse(strings.TrimSpace(text))
	if err != nil {
		return usagef("--%s: %w", name, err)
	}
	return nil
}

const mebibyte = 1 << 20

// A sizeFlag is a number of bytes, written with a binary unit or with none.
type sizeFlag int

func (s *sizeFlag) Set(text string) error {
	n, err := size.Binary.Bytes(text)
	if err != nil || n <= 0 || n > math.MaxInt {
		return errors.New("expected a size such as 1000000 or 200MiB")
	}
	*s = sizeFlag(n)
	return nil
}

func (s *sizeFlag) String() string {
	n := int(*s)
	if n > 0 && n%mebibyte == 0 {
		return strconv.Itoa(n/mebibyte) + "MiB"
	}
	return strconv.Itoa(n)
}

func (*sizeFlag) Type() string { return "size" }

// An onOffFlag is a Boolean that is written as on or off.
type onOffFlag bool

func (o *onOffFlag) Set(text string) error {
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

func (o *onOffFlag) String() string {
	if *o {
		return "on"
	}
	return "off"
}

func (*onOffFlag) Type() string { return "on|off" }
