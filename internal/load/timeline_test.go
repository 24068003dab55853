package load

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

func seriesOf(tally *Tally, length time.Duration) map[string]measure.Series {
	rec := measure.Record{Metrics: measure.Metrics{measure.Seconds: length.Seconds()}}
	tally.AddTo(&rec)
	return rec.Series
}

func TestALongRunKeepsFewPoints(t *testing.T) {
	const length = 24 * time.Hour
	tally := Settings{}.NewTally()
	for due := time.Duration(0); due < length; due += time.Second / 2 {
		tally.AddSuccess(due, due+ms)
	}
	rate := seriesOf(tally, length)["ops_per_second_by_seconds"]
	if len(rate) > maxIntervals || len(rate) < maxIntervals/2 {
		t.Errorf("there are %d points", len(rate))
	}
	for _, xy := range rate {
		if xy[1] != 2 {
			t.Fatalf("the rate is %v", xy)
		}
	}
}

func TestATallySurvivesItsWayFromAWorker(t *testing.T) {
	sent := Settings{}.NewTally()
	sent.AddSuccess(0, 3*ms)
	sent.AddTimeout(time.Second, 2500*ms)
	text, err := json.Marshal(sent)
	var received Tally
	if err != nil || json.Unmarshal(text, &received) != nil {
		t.Fatal(err, string(text))
	}
	sum := Settings{}.NewTally()
	sum.Merge(&received)
	if got, want := seriesOf(sum, 3*time.Second), seriesOf(sent, 3*time.Second); !reflect.DeepEqual(got, want) || len(got) != 6 {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}
