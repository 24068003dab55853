package cli

import "github.com/spf13/cobra"

func asn1Command() *cobra.Command {
	return group("asn1", "Check ASN.1, generate Go from it, and decode and encode by it",
		"  busyhour asn1 check specs/ngap\n  busyhour asn1 gen specs/ngap --rule aper --package ngap --out ngap",
		asn1CheckCommand(), asn1GenCommand(), asn1DecodeCommand(), asn1EncodeCommand(), asn1RandomCommand(),
	)
}

// require marks flags that a command cannot do without.
func require(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}
