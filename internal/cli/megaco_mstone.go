package cli

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/codec"
	"github.com/busyhour/busyhour/internal/workload/peer"
)

const maxMstoneWorkers = 1000

func megacoMstoneCommand() *cobra.Command {
	var (
		f       megacoMeasureFlags
		cores   []int
		workers int
	)
	cmd := &cobra.Command{
		Use:   "mstone [FILE...]",
		Short: "Measure H.248 messages a second, in all encodings at once, as cores are added",
		Long: `Measure H.248 messages a second, in all encodings at once, as cores are added.

Each encoding has workers of its own, which decode a message, encode it, compare
the bytes, and go on to the next. A FILE is anything that convert reads. No FILE
means a built-in call flow.`,
		Example: "  busyhour megaco mstone\n  busyhour megaco mstone --impl go,erlang --cores 1,2 --duration 5s",
		RunE: func(_ *cobra.Command, files []string) error {
			if workers < 1 || workers > maxMstoneWorkers || len(cores) > 0 && slices.Min(cores) < 1 {
				return usagef("--cores must be 1 or more, and --workers from 1 to %d", maxMstoneWorkers)
			}
			if len(cores) == 0 {
				for n := 1; n < runtime.NumCPU(); n *= 2 {
					cores = append(cores, n)
				}
				cores = append(cores, runtime.NumCPU())
			}
			sets, err := f.sets(files, false, "go", "erlang")
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(sets, func(s *codec.Set) bool { return len(s.Messages) > 0 }) {
				return errors.New(sets[0].Warning())
			}
			return f.present("cores", []megacoColumn{
				{"messages/s", codec.Rate, "%.0f", 1}, {"CPU s", measure.CPUSeconds, "%.2f", 1}, {"peak MiB", measure.PeakRSS, "%.1f", 1.0 / (1 << 20)},
			}, func(impl string) ([]measure.Record, error) { return mstone(impl, sets, cores, workers, f.duration) })
		},
	}
	cmd.Flags().IntSliceVar(&cores, "cores", nil, "a `LIST` of how many cores to use (by default 1, 2, 4 and so on, up to all)")
	cmd.Flags().IntVar(&workers, "workers", 2, "`N` workers for each encoding, and more if there would be fewer than cores")
	f.addTo(cmd, time.Second, "each number of cores", "go and erlang")
	return cmd
}

func mstone(impl string, sets []*codec.Set, cores []int, workers int, d time.Duration) (records []measure.Record, err error) {
	var (
		warnings []string
		theirs   []peer.MegacoSet
		possible []int
	)
	for _, set := range sets {
		theirs = append(theirs, peer.MegacoSet{Encoding: set.Name(), Messages: set.Messages})
		if set.LeftOut > 0 {
			warnings = append(warnings, set.Warning())
		}
	}
	workers = max(workers, (min(slices.Max(cores), runtime.NumCPU())+len(sets)-1)/len(sets))
	for _, n := range cores {
		rec := codec.MstoneRecord(n)
		switch {
		case n > runtime.NumCPU():
			rec.Status, rec.Reason = measure.Skipped, fmt.Sprintf("%d cores are more than the %d here; use a larger machine", n, runtime.NumCPU())
		case impl == "go":
			rec = codec.Mstone(sets, n, workers, d)
		default:
			possible = append(possible, n)
		}
		rec.Warnings = warnings
		records = append(records, rec)
	}
	if impl == "go" {
		return records, nil
	}
	return inErlang(impl, records, func(e peer.Erlang) ([]measure.Record, error) { return e.MegacoMstone(theirs, possible, workers, d) })
}
