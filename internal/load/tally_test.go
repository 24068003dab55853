package load

import (
	"testing"

	"github.com/busyhour/busyhour/internal/measure"
)

func TestATallysFailuresAreTheRecordsErrors(t *testing.T) {
	settings := Settings{Require: requirements(t, "errors=0")}
	tally := settings.NewTally()
	tally.AddSuccess(0, ms)
	tally.AddFailure(ms)
	tally.AddTimeout(0, 2*ms)

	rec := measure.Record{Metrics: measure.Metrics{measure.Seconds: 1}}
	tally.AddTo(&rec)
	if got := rec.Metrics[measure.Errors]; got != 2 {
		t.Errorf("the record has %v errors, want 2", got)
	}
	settings.Judge(&rec)
	if rec.Status != measure.Failed {
		t.Errorf("errors=0 was met: %+v", rec.Requirements)
	}
}
