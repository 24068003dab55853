package tune

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/busyhour/busyhour/internal/lab/soak"
	"github.com/busyhour/busyhour/internal/measure"
)

// soak runs a setting's leak check. It is a trial of its own, since it forces collections.
func (t *Tuner) soak(ctx context.Context, next Trial, pid int, watchers []measure.Watcher) (measure.Record, error) {
	check := soak.Soak{Length: t.SoakFor, HeapGrowth: next.Setting.heapGrowth(), Folder: t.Folder}
	check.Load = func(ctx context.Context, own ...measure.Watcher) (measure.Record, error) {
		return t.Load(ctx, next, pid, slices.Concat(watchers, own))
	}
	if pid != 0 {
		var err error
		check.Process, err = soak.Local(pid)
		if err != nil {
			return measure.Record{}, err
		}
	}

	pprofErr := t.Pprof.Check(ctx)
	if pprofErr == nil {
		check.Pprof = t.Pprof
	} else if t.NeedsPprof || pid == 0 {
		return measure.Record{}, cannotSoak(pprofErr)
	}
	rec, err := check.Run(ctx)
	if pprofErr != nil {
		rec.Warnings = append(rec.Warnings,
			"The service has no pprof, so the leak check went by resident memory, which is far less exact.")
	}
	return rec, err
}

// heapGrowth returns the factor by which garbage may enlarge the heap before it is collected.
func (s Setting) heapGrowth() float64 {
	percent, err := strconv.Atoi(s.GOGC)
	if err != nil { // it is off
		return math.Inf(1)
	}
	return 1 + float64(percent)/100
}

// Leaking returns the settings under which the service was found to leak.
func (s *Study) Leaking() []Setting {
	var leaking []Setting
	for _, r := range s.Soaked {
		if r.Soak != nil && r.Soak.Verdict == measure.Leak {
			setting, _ := SettingOf(r.Params)
			leaking = append(leaking, setting)
		}
	}
	return leaking
}

func cannotSoak(pprofErr error) error {
	return fmt.Errorf("cannot check for leaks: %w; "+
		"have the service import net/http/pprof, or say where that is served with --pprof", pprofErr)
}
