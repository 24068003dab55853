package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/compiler"
)

func asn1CheckCommand() *cobra.Command {
	options := compiler.Options{Strict: true}
	cmd := &cobra.Command{
		Use:   "check SPEC...",
		Short: "Report every fault in a specification",
		Long: `Compile the modules of all the SPECs together, and report every fault in them.
The other commands are less strict: they only warn of a fault that does not affect
the types that you use.

A SPEC is a file or a folder. It may be ASN.1 source, a 3GPP .docx or its .zip, a
specification that was exported as text, or an RFC.`,
		Example: "  busyhour asn1 check specs/ngap\n  busyhour asn1 check 38331-i10.zip",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, specs []string) error {
			s, err := options.Load(specs...)
			if err != nil {
				return err
			}
			printWarnings(s.Warnings)
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "ok: modules %d, types %d\n", len(s.Modules), len(s.Types))
			return err
		},
	}
	addPreferFlag(cmd, &options.Prefer)
	return cmd
}
