package cli

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/codec"
	"github.com/busyhour/busyhour/internal/workload/peer"
)

func megacoBenchCommand() *cobra.Command {
	var f megacoMeasureFlags
	cmd := &cobra.Command{
		Use:   "bench [FILE...]",
		Short: "Measure the size of H.248 messages in each encoding, and the time to encode and decode them",
		Long: `Measure the size of H.248 messages in each encoding, and the time to encode and
decode them. The figures are means for one message.

A FILE is anything that convert reads. No FILE means a built-in call flow.
ber_native and per_native are the generated types, without the message model.
erlang-flex is OTP with its scanner in C, which reads only text.`,
		Example: "  busyhour megaco bench\n  busyhour megaco bench --impl go,erlang,erlang-flex messages/",
		RunE: func(_ *cobra.Command, files []string) error {
			sets, err := f.sets(files, true, "go", "erlang", "erlang-flex")
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(sets, isTextSet) && slices.Contains(f.impls, "erlang-flex") {
				return usagef("--impl erlang-flex needs the encoding pretty or compact")
			}
			return f.present("encoding", []megacoColumn{
				{"messages", codec.Messages, "%.0f", 1}, {"bytes", codec.Bytes, "%.1f", 1},
				{"encode µs", codec.EncodeNS, "%.2f", 1e-3}, {"decode µs", codec.DecodeNS, "%.2f", 1e-3}, {"total µs", codec.TotalNS, "%.2f", 1e-3},
			}, func(impl string) ([]measure.Record, error) { return benchMegaco(impl, sets, f.duration) })
		},
	}
	f.addTo(cmd, 200*time.Millisecond, "each encoding", "go, erlang and erlang-flex")
	return cmd
}

func isTextSet(s *codec.Set) bool { return s.Encoding.IsText }

func benchMegaco(impl string, sets []*codec.Set, d time.Duration) (records []measure.Record, err error) {
	flex := impl == "erlang-flex"
	var theirs []peer.MegacoSet
	for _, set := range sets {
		switch {
		case impl == "go":
			records = append(records, set.Bench(d))
		case !flex || isTextSet(set):
			records, theirs = append(records, set.Record()), append(theirs, peer.MegacoSet{Encoding: set.Name(), Messages: set.Messages})
		}
	}
	if impl == "go" {
		return records, nil
	}
	return inErlang(impl, records, func(e peer.Erlang) ([]measure.Record, error) { return e.MegacoBench(theirs, flex, d) })
}
