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

var mstoneColumns = []megacoColumn{
	{title: "messages/s", metric: codec.Rate, format: "%.0f", scale: 1},
	{title: "CPU s", metric: measure.CPUSeconds, format: "%.2f", scale: 1},
	{title: "peak MiB", metric: measure.PeakRSS, format: "%.1f", scale: 1.0 / mebibyte},
}

func megacoMstoneCommand() *cobra.Command {
	var (
		f       megacoMeasureFlags
		cores   []int
		workers int
	)
	cmd := &cobra.Command{
		Use:   "mstone [FILE...]",
		Short: "Measure how H.248 throughput grows with the number of cores",
		Long: `Measure how H.248 throughput, in messages per second, grows with the number of cores.

All encodings run at the same time, each with its own workers. A worker decodes a
message, encodes it again, compares the bytes, and goes on to the next message.

A FILE is anything that 'megaco convert' reads. With no FILE, a built-in call flow is used.`,
		Example: "  busyhour megaco mstone\n  busyhour megaco mstone --impl go,erlang --cores 1,2 --duration 5s",
		RunE: func(_ *cobra.Command, files []string) error {
			if workers < 1 || workers > maxMstoneWorkers || len(cores) > 0 && slices.Min(cores) < 1 {
				return usagef("--cores must be 1 or more, and --workers from 1 to %d", maxMstoneWorkers)
			}
			if len(cores) == 0 {
				cores = defaultCoreCounts()
			}
			sets, err := f.sets(files, false, "go", "erlang")
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(sets, func(s *codec.Set) bool { return len(s.Messages) > 0 }) {
				return errors.New(sets[0].Warning())
			}
			return f.present("cores", mstoneColumns, func(impl string) ([]measure.Record, error) {
				return mstone(impl, sets, cores, workers, f.duration)
			})
		},
	}
	cmd.Flags().IntSliceVar(&cores, "cores", nil,
		"a `LIST` of the numbers of cores to try (default 1, 2, 4 and so on, up to all)")
	cmd.Flags().IntVar(&workers, "workers", 2, "`N` workers per encoding; more are added if some cores would have none")
	f.addTo(cmd, time.Second, "each number of cores", "go and erlang")
	return cmd
}

// defaultCoreCounts returns 1, 2, 4 and so on, and last the number of cores here.
func defaultCoreCounts() []int {
	var counts []int
	for n := 1; n < runtime.NumCPU(); n *= 2 {
		counts = append(counts, n)
	}
	return append(counts, runtime.NumCPU())
}

// mstone measures one implementation, and returns a record for each number of cores.
func mstone(impl string, sets []*codec.Set, cores []int, workers int, d time.Duration) (records []measure.Record, err error) {
	var (
		warnings  []string
		peerSets  []peer.MegacoSet
		peerCores []int
	)
	for _, set := range sets {
		peerSets = append(peerSets, peer.MegacoSet{Encoding: set.Name(), Messages: set.Messages})
		if set.LeftOut > 0 {
			warnings = append(warnings, set.Warning())
		}
	}

	// Every core must have a worker.
	maxCores := min(slices.Max(cores), runtime.NumCPU())
	workers = max(workers, (maxCores+len(sets)-1)/len(sets))

	for _, n := range cores {
		rec := codec.MstoneRecord(n)
		switch {
		case n > runtime.NumCPU():
			rec.Status = measure.Skipped
			rec.Reason = fmt.Sprintf("%d cores are more than the %d here; use a larger machine", n, runtime.NumCPU())
		case impl == "go":
			rec = codec.Mstone(sets, n, workers, d)
		default:
			peerCores = append(peerCores, n)
		}
		rec.Warnings = warnings
		records = append(records, rec)
	}
	if impl == "go" {
		return records, nil
	}
	return inErlang(impl, records, func(e peer.Erlang) ([]measure.Record, error) {
		return e.MegacoMstone(peerSets, peerCores, workers, d)
	})
}
