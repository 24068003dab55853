package micro

import (
	"sync"

	"github.com/busyhour/busyhour/internal/measure"
)

func memory(a args) (measure.Record, error) {
	if measure.Self().RSS == 0 {
		return measure.Record{Status: measure.Skipped, Reason: "reading resident memory needs Linux"}, nil
	}
	const steps = 10
	procs := a.number("procs")
	end := make(chan struct{})
	defer close(end)

	meter := measure.Start(0)
	var sizes measure.Series
	var started sync.WaitGroup
	for step, alive := 1, 0; step <= steps; step++ {
		for ; alive < procs*step/steps; alive++ {
			started.Add(1)
			go func() {
				started.Done()
				<-end
			}()
		}
		started.Wait()
		sizes = append(sizes, [2]float64{float64(alive), float64(measure.Self().RSS)})
	}
	rec := meter.Stop(procs)
	rec.Series = map[string]measure.Series{"rss_bytes_by_processes": sizes}
	rec.Metrics["bytes_per_process"], rec.Metrics["base_bytes"] = sizes.Fit()
	return rec, nil
}
