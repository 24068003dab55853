package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/workload/rrc"
)

// conditionFlag is --condition, which the eNodeB and its load both take.
type conditionFlag rrc.Condition

func addConditionFlag(cmd *cobra.Command, c *rrc.Condition) {
	*c = rrc.Alone
	cmd.Flags().Var((*conditionFlag)(c), "condition",
		"what disturbs the eNodeB: nothing, UEs that hog the CPU, or the collection of a large heap")
}

func (*conditionFlag) Type() string { return "alone|hogs|heap" }

func (c *conditionFlag) String() string { return string(*c) }

func (c *conditionFlag) Set(text string) error {
	if !slices.Contains(rrc.Conditions, rrc.Condition(text)) {
		return errors.New("it should be alone, hogs or heap")
	}
	*c = conditionFlag(text)
	return nil
}

// checkConditionFlags refuses the flags of a condition if --condition was not given. With
// a different condition they are allowed, so that a suite can sweep over all conditions
// with one command line.
func checkConditionFlags(cmd *cobra.Command, condition rrc.Condition, names ...string) error {
	for _, name := range names {
		if cmd.Flags().Changed(name) && !cmd.Flags().Changed("condition") {
			return usagef("--%s needs --condition %s", name, condition)
		}
	}
	return nil
}
