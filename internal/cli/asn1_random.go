package cli

import (
	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/interpret"
)

func asn1RandomCommand() *cobra.Command {
	var f specFlags
	var seed uint64
	var count uint
	var nested bool
	cmd := &cobra.Command{
		Use:   "random --spec SPEC... --type T [--seed N] [--count N]",
		Short: "Write valid random values, as JSON",
		Long: `Write random values as JSON. Each meets every constraint of the type and has its
mandatory IEs, but means nothing to the protocol. The same seed gives the same values.

The alternatives of each CHOICE and the rows of each object set are taken in turn. So
to cover all the messages of a protocol, set --count to a few times their number.`,
		Example: "  busyhour asn1 random --spec specs/ngap --type NGAP-PDU --count 300",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, t, err := f.loadType()
			if err != nil {
				return err
			}
			random := interpret.NewRandom(t, seed)
			random.FillOpenTypes = true
			random.FillStrings = nested
			out := newMessageOutput()
			return out.close(writeRandom(out, random, count))
		},
	}
	f.addTo(cmd)
	cmd.Flags().Uint64Var(&seed, "seed", 1, "seed the random numbers with `N`")
	cmd.Flags().UintVar(&count, "count", 1, "write `N` values")
	cmd.Flags().BoolVar(&nested, "nested", false, "put a value in each CONTAINING string, as decode --nested shows it")
	return cmd
}

func writeRandom(out *messageOutput, random *interpret.Random, count uint) error {
	for range count {
		v, err := random.Next()
		if err != nil {
			return err
		}
		text, err := interpret.MarshalJSON(v)
		if err != nil {
			return err
		}
		if err := out.json(text); err != nil {
			return err
		}
	}
	return nil
}
