package cli

import (
	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/gogen"
	"github.com/busyhour/busyhour/internal/rules"
)

func asn1GenCommand() *cobra.Command {
	var ruleNames, types, names, prefer []string
	var pkg, out string
	cmd := &cobra.Command{
		Use:   "gen SPEC... --rule RULE... [--type T]... --package NAME --out DIR",
		Short: "Write a Go package of types and codecs",
		Long: `Gen writes a Go package for a specification.

Each entry point gets an Append and an Unmarshal method for each rule, and
JSON. The entry points are the types named by --type, or else those that nothing
refers to, and the types inside any CONTAINING that those reach. Only what they
reach is generated.

A fault in the specification is a warning, unless a type named by --type reaches
it. Without --type, the types that reach it are left out, and listed.`,
		Example: "  busyhour asn1 gen specs/ngap --rule aper --type NGAP-PDU --package ngap --out ngap",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, specs []string) error {
			options, err := gogen.ParseOptions(pkg, ruleNames, types, names)
			if err != nil {
				return usageError{err}
			}
			return compiler.Generate(specs, prefer, out, options, cmd.ErrOrStderr())
		},
		DisableFlagsInUseLine: true,
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&ruleNames, "rule", nil, "an encoding `RULE`: "+rules.Choices(nil)+" (repeatable)")
	flags.StringSliceVar(&types, "type", nil, "an entry point `T`, by its ASN.1 name or as Name{arguments} (repeatable)")
	flags.StringSliceVar(&names, "name", nil, "pin a type's Go name, as `ASN1=Go` (repeatable)")
	flags.StringVar(&pkg, "package", "", "the Go package's `NAME`")
	flags.StringVar(&out, "out", "", "the `DIR` to write it in")
	addPreferFlag(cmd, &prefer)
	require(cmd, "rule", "package", "out")
	return cmd
}
