package report

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/lab/stats"
	"github.com/busyhour/busyhour/internal/measure"
)

func TestACaptureStaysText(t *testing.T) {
	const hostile = "<img src=x>\x1b[2J"
	began := time.Unix(0, 0)
	records := []measure.Record{{
		Bench: "procedures", Impl: "capture", Status: measure.OK,
		Params:  measure.Params{}.With("protocol", "ngap").With("procedure", hostile),
		Metrics: measure.Metrics{measure.Requests: 3, measure.Errors: 2, measure.Unanswered: 1},
		Trace: &measure.Trace{
			Files: []string{hostile}, Failures: []measure.Failure{{Cause: hostile, Count: 2}},
			Ladders: []measure.Ladder{{}, {UE: hostile, Cause: hostile, Nodes: []string{"DU", hostile, "AMF"}, Before: 4,
				Steps: []measure.LadderStep{
					{Frame: 1, Time: began, From: 0, To: 2, Text: hostile},
					{Frame: 2, Time: began.Add(time.Millisecond), From: 99, To: 1, Text: "Reject", Failed: true},
				}}},
		},
	}}
	page, err := HTML(&measure.Results{Records: records})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`class="arrow" style="grid-column: 2 / 6"`, `class="arrow leftward c1" style="grid-column: 4 / 6"`,
		"1.00 ms", "4 earlier messages left out", "&lt;img src=x&gt;",
	} {
		if !strings.Contains(string(page), want) {
			t.Errorf("the page lacks %s", want)
		}
	}
	if strings.Contains(string(page), "<img") {
		t.Error("the page has markup from the capture")
	}
	if text := Procedures(records); strings.Contains(text, "\x1b") ||
		!strings.Contains(text, "Of 3 requests, 2 failed and 1 had no answer.") {
		t.Errorf("got %q", text)
	}
}

func TestTwoCapturesShowTheirChange(t *testing.T) {
	trace := func(run string, ended int64, setup, release float64) (records []measure.Record) {
		for i, median := range []float64{setup, release} {
			records = append(records, measure.Record{
				Run: run, Time: time.Unix(ended, 0), Bench: "procedures", Impl: "capture", Status: measure.OK,
				Params:  measure.Params{}.With("procedure", []string{"Setup", "Release"}[i]),
				Metrics: measure.Metrics{"latency_p50_ns": median, measure.Requests: 9},
				View:    measure.View{Show: []string{"latency_p50_ns"}},
				Trace:   new(measure.Trace),
			})
		}
		return records
	}
	c := stats.Compare(trace("monday", 1, 100, 100), trace("tuesday", 2, 90, 300))
	text := Comparison(c, nil)
	worstFirst := regexp.MustCompile(`Release .* \+200.0%, too few repeats +1\+1\n.*Setup .* -10.0%, too few repeats +1\+1\n`)
	if !worstFirst.MatchString(text) || len(c.Warnings) > 0 {
		t.Errorf("got\n%s\nand the warnings %q", text, c.Warnings)
	}
}
