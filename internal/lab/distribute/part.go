package distribute

import (
	"context"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

// CheckParts refuses to divide a load into more parts than it has clients.
func CheckParts(l load.Load, parts int) error {
	outline := l.Outline()
	switch {
	case parts <= outline.Size:
		return nil
	case outline.SizeFlag == "":
		return usagef("--rate and --duration start %d in all, which is too few to divide into %d parts", outline.Size, parts)
	}
	return usagef("--%s is %d, which is too few to divide into %d parts", outline.SizeFlag, outline.Size, parts)
}

// RunPart runs one shard of a load, beginning at start. The zero shard is the whole load,
// and the zero time means now.
func RunPart(ctx context.Context, l load.Load, shard measure.Shard, start time.Time) (measure.Record, error) {
	settings := l.Outline().Settings
	var late time.Duration
	if !start.IsZero() {
		// Delay each part by one operation more than the part before it. Otherwise they
		// would all send at the same instants.
		partsBefore := max(shard.I-1, 0)
		start = start.Add(load.TimeFor(float64(partsBefore), settings.Rate))
		settings.AwaitStart = func(ctx context.Context) {
			late, _ = measure.WaitUntil(ctx, start) // the load checks ctx itself
		}
	}

	rec, err := l.RunPart(ctx, shard, settings)
	if shard.N > 0 || !start.IsZero() {
		rec.AsPart(shard, max(0, late))
	}
	return rec, err
}
