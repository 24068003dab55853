package report

import (
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

func searched() measure.Record {
	r := loadRecord("")
	r.Target, r.View.Op = "127.0.0.1:36412", "attach"
	r.Metrics[load.Capacity], r.Metrics[load.CapacityBroken], r.Metrics[load.CapacityPerHour] = 380, 395, 380*3600
	r.Capacity = &measure.CapacitySearch{Steps: []measure.CapacityStep{
		{Rate: 200, P50: 10e6, P99: 11e6},
		{Rate: 800, Broke: "nothing answered"},
		{Rate: 395, P50: 20e6, P99: 31e6, Broke: "p99<20ms is not met: it was 31ms"},
		{Rate: 380, P50: 12e6, P99: 16e6},
	}}
	return r
}

func TestCapacityInATerminal(t *testing.T) {
	expectText(t, strings.Join(strings.Fields(Capacity(searched())), " "),
		"200 10.0 ms 11.0 ms held ████████ 380 12.0 ms 16.0 ms held ████████████ 395 20.0 ms 31.0 ms failed ××××××××××××××××××××××× 800 – – failed The",
		"The capacity is 380 attaches a second, or 1,368,000 an hour. At 395 a second, p99<20ms is not met: it was 31ms.",
		"It lies between 380 and 395 a second")
	if got := Capacity(loadRecord("")); got != "" {
		t.Errorf("a load that made no search has %q", got)
	}
}

func TestCapacityOnThePage(t *testing.T) {
	all := presented(t, searched())
	expectText(t, all, "<h2>How much can 127.0.0.1:36412 carry?", "<figcaption>Latency against rate", ">capacity 380</text>",
		"<title>800 a second: nothing answered")
	if got := strings.Count(all, `class="cross c1"`); got != 2 {
		t.Errorf("%d crosses for 2 failed rates", got)
	}
}

func TestCapacityBeyondTheLoadGenerator(t *testing.T) {
	r := searched()
	r.Capacity.Limit = "it had no CPU to spare"
	text := Capacity(r)
	expectText(t, text, "is at least 380", "The load generator gave out first: it had no CPU to spare.")
	if strings.Contains(text, "lies between") {
		t.Errorf("the bracket is not the server's:\n%s", text)
	}
}

func TestCapacitiesOfASuiteAreDrawn(t *testing.T) {
	a, b := searched(), searched()
	a.Trial, b.Trial, b.Impl = "1", "2", "erlang"
	expectText(t, presented(t, a, b), "<h4>Latency against rate", "<figcaption>go <", "<figcaption>erlang <")
}

func TestALoadNamesItsTargetCommandAndRequirements(t *testing.T) {
	r := loadRecord("errors=0 is not met: it was 3")
	r.Target, r.CommandLine = "http://api:80", "busyhour http load http://api/ --rate 5"
	r.Requirements = []measure.Requirement{{Bound: "p99<1s", Met: true, Found: "2ms"}, {Bound: "errors=0", Found: "3"}}
	expectText(t, presented(t, r), "<h1>Load test: http://api:80", "<h2>Does http://api:80 meet its requirements?",
		"<code>busyhour http load http://api/ --rate 5</code>", "✓ Met</strong> <code>p99&lt;1s", "✗ Not met</strong> <code>errors=0")
	expectText(t, strings.Join(strings.Fields(Requirements(r)), " "), "p99<1s met 2ms errors=0 NOT MET 3")
}
