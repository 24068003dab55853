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
		Long: `Write a Go package of types and codecs for a specification.

An entry point is a type that you can encode and decode by itself. It gets Append and
Unmarshal methods for each rule, and methods for JSON. The entry points are the types
that --type names or, without --type, the types that no other type refers to. A type
inside a CONTAINING is an entry point too. Only the types that entry points use are
generated.

A fault in the specification is an error if it affects a type that --type names, and
otherwise a warning. Without --type, the affected types are left out and listed.`,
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
	flags.StringSliceVar(&names, "name", nil, "choose the Go name of a type: `ASN1=Go` (repeatable)")
	flags.StringVar(&pkg, "package", "", "the Go package's `NAME`")
	flags.StringVar(&out, "out", "", "the `DIR` to write the package in")
	addPreferFlag(cmd, &prefer)
	markRequired(cmd, "rule", "package", "out")
	return cmd
}
