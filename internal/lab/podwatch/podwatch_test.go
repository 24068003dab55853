package podwatch

import (
	"testing"

	"github.com/busyhour/busyhour/internal/lab/soak"
	"github.com/busyhour/busyhour/internal/measure"
)

func TestFewReadingsGiveNoVerdict(t *testing.T) {
	for readings, want := range map[int]measure.Verdict{19: measure.TooShort, 20: measure.Leak} {
		rec := measure.Record{Soak: &measure.LeakCheck{Verdict: measure.Leak, Findings: []measure.Finding{{Of: soak.Resident}}}}
		qualifySoak(&rec, readings)
		if rec.Soak.Verdict != want {
			t.Errorf("with %d readings the verdict is %q", readings, rec.Soak.Verdict)
		}
	}
}
