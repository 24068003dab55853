package cli

import "github.com/spf13/cobra"

func asn1Command() *cobra.Command {
	return parentCommand("asn1", "Check ASN.1, generate Go from it, and decode and encode messages",
		"  busyhour asn1 check specs/ngap\n  busyhour asn1 gen specs/ngap --rule aper --package ngap --out ngap",
		asn1CheckCommand(), asn1GenCommand(), asn1DecodeCommand(), asn1EncodeCommand(), asn1RandomCommand(),
	)
}
