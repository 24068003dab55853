package report

import (
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/measure"
)

func TestThePageGivesTheConditions(t *testing.T) {
	calm := measure.Record{Bench: "b", Impl: "go", Status: measure.OK, Metrics: measure.Metrics{measure.Ops: 1, measure.Seconds: 1}}
	busy := calm
	calm.NoteConditions(&measure.Conditions{LoadAverage: 0.5})
	busy.NoteConditions(&measure.Conditions{LoadAverage: 36, OtherShare: 0.94,
		Cgroup: measure.Limits{CPUCores: 2, ThrottledShare: 0.5}})

	for _, c := range []struct {
		records []measure.Record
		text    string
		want    bool
	}{
		{[]measure.Record{calm, busy}, "during 1 of 2 results", true},
		{[]measure.Record{calm, busy}, "up to 94% of CPU time", true},
		{[]measure.Record{calm, busy}, "2 cores; throttled in up to 50% of periods", true},
		{[]measure.Record{calm}, "up to 0.5", true},
		{[]measure.Record{calm}, "was busy", false},
	} {
		page, err := HTML(&measure.Results{Records: c.records})
		if err != nil || strings.Contains(string(page), c.text) != c.want {
			t.Errorf("%q should be on the page: %v; %v", c.text, c.want, err)
		}
	}
}
