package cli

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/codec"
	"github.com/busyhour/busyhour/internal/workload/peer"
)

var benchColumns = []megacoColumn{
	{title: "messages", metric: codec.Messages, format: "%.0f", scale: 1},
	{title: "bytes", metric: codec.Bytes, format: "%.1f", scale: 1},
	{title: "encode µs", metric: codec.EncodeNS, format: "%.2f", scale: 1e-3},
	{title: "decode µs", metric: codec.DecodeNS, format: "%.2f", scale: 1e-3},
	{title: "total µs", metric: codec.TotalNS, format: "%.2f", scale: 1e-3},
}

func megacoBenchCommand() *cobra.Command {
	var f megacoMeasureFlags
	cmd := &cobra.Command{
		Use:   "bench [FILE...]",
		Short: "Measure the size and the speed of each H.248 encoding",
		Long: `Measure the size of H.248 messages in each encoding, and the time to encode and
decode them. Each figure is the mean per message.

A FILE is anything that 'megaco convert' reads. With no FILE, a built-in call flow is
used. The rows ber_native and per_native measure the generated ASN.1 types alone, without
converting to the message model. erlang-flex is OTP with its scanner in C, which reads
only the text encodings.`,
		Example: "  busyhour megaco bench\n  busyhour megaco bench --impl go,erlang,erlang-flex messages/",
		RunE: func(_ *cobra.Command, files []string) error {
			sets, err := f.sets(files, true, "go", "erlang", "erlang-flex")
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(sets, isTextSet) && slices.Contains(f.impls, "erlang-flex") {
				return usagef("--impl erlang-flex needs the encoding pretty or compact")
			}
			return f.present("encoding", benchColumns, func(impl string) ([]measure.Record, error) {
				return benchMegaco(impl, sets, f.duration)
			})
		},
	}
	f.addTo(cmd, 200*time.Millisecond, "each encoding", "go, erlang and erlang-flex")
	return cmd
}

func isTextSet(s *codec.Set) bool { return s.Encoding.IsText }

// benchMegaco measures one implementation, and returns a record for each encoding that it has.
func benchMegaco(impl string, sets []*codec.Set, d time.Duration) ([]measure.Record, error) {
	var records []measure.Record
	if impl == "go" {
		for _, set := range sets {
			records = append(records, set.Bench(d))
		}
		return records, nil
	}

	flex := impl == "erlang-flex"
	var peerSets []peer.MegacoSet
	for _, set := range sets {
		if flex && !isTextSet(set) {
			continue
		}
		records = append(records, set.Record())
		peerSets = append(peerSets, peer.MegacoSet{Encoding: set.Name(), Messages: set.Messages})
	}
	return inErlang(impl, records, func(e peer.Erlang) ([]measure.Record, error) {
		return e.MegacoBench(peerSets, flex, d)
	})
}
