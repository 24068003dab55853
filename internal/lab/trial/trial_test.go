package trial

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/measure"
)

func TestPlacement(t *testing.T) {
	for asked, want := range map[[2]string]string{
		{"", ""}:     "{[] []}",
		{"all", ""}:  "{[] []}",
		{"1", ""}:    "{[2] [3 6 7]}",
		{"", "1"}:    "{[2 3 6] [7]}",
		{"2", "1"}:   "{[2 3] [7]}",
		{"3", "3"}:   "{[2 3 6] [3 6 7]}",
		{"4", "all"}: "{[2 3 6 7] [2 3 6 7]}",
		{"8", ""}:    "it needs 8 cores and this machine offers 4; run it on a larger one",
	} {
		place, err := placeOn([]int{2, 3, 6, 7},
			suite.Trial{Server: &suite.Process{Cores: asked[0]}, Command: suite.Process{Cores: asked[1]}})
		got := fmt.Sprint(place)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", asked, got, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	apart, together := placement{[]int{0}, []int{1}}, placement{[]int{0, 1}, []int{0, 1}}
	for _, c := range []struct {
		place             placement
		generator, server float64
		want              []string
	}{
		{apart, 0.3, 0.99, nil},
		{apart, 0.3, 0.1, nil},
		{apart, 0.99, 0.5, []string{bottleneckWarning}},
		{together, 0.3, 1.6, []string{SharedWarning}},
		{together, 1.3, 0.6, []string{SharedWarning, bottleneckWarning}},
	} {
		got := c.place.warnings(measure.Metrics{measure.Seconds: 1, measure.CPUSeconds: c.generator, measure.ServerCPU: c.server})
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAnnouncedAddr(t *testing.T) {
	for line, want := range map[string]string{
		"listening on 127.0.0.1:80":                     "127.0.0.1:80",
		"2026/01/02 10:00:00 Listening on :8080":        "127.0.0.1:8080",
		"listening on [::]:1":                           "127.0.0.1:1",
		`{"msg":"listening on http://localhost:3000/"}`: "localhost:3000",
		"listening on [::1]:9":                          "[::1]:9",
		"listening on port 80":                          "",
	} {
		if got, _ := announcedAddr([]byte(line)); got != want {
			t.Errorf("%s: got %q", line, got)
		}
	}
}

const printed = `starting
{"level":"info","status":200,"msg":"a log line"}
{"params":{"encoding":"ber"},"metrics":{"ops":5}}
pkg: example.com/codec
BenchmarkDecode
BenchmarkDecode/big/size=10-2   	    1000	      2500 ns/op	  4.00 MB/s	  48 B/op	  2 allocs/op
PASS`

func TestOutput(t *testing.T) {
	o := newOutput()
	o.read(strings.NewReader(strings.Repeat("x", 3*tailSize)+"\n"+printed), true)
	records, err := o.results()
	if err != nil || len(records) != 2 {
		t.Fatalf("got %+v, %v", records, err)
	}
	if got := records[1].Params.String(); got != "benchmark=Decode/big size=10 gomaxprocs=2 pkg=codec" {
		t.Errorf("the Go benchmark has the parameters %s", got)
	}
	want := measure.Metrics{"ops": 1000, "seconds": 0.0025, "bytes_per_second": 4e6, "bytes_per_op": 48, "allocs_per_op": 2}
	if diff := cmp.Diff(want, records[1].Metrics, cmp.Comparer(func(a, b float64) bool { return float32(a) == float32(b) })); diff != "" {
		t.Error(diff)
	}
	if end := o.tailText(); len(end) > tailSize || !strings.HasSuffix(end, "PASS") {
		t.Errorf("the end of the output is %q", end)
	}
}

func TestGoBenchmarksAreNotPooled(t *testing.T) {
	o := newOutput()
	o.read(strings.NewReader(`pkg: example.com/app/client/codec
BenchmarkEncode 10 100 ns/op
pkg: example.com/app/server/codec
BenchmarkEncode 10 900 ns/op
pkg: codec
BenchmarkEncode 10 1 ns/op
pkg: example.com/app/store
BenchmarkGet/pkg=json/n=1/n=2 10 1 ns/op
BenchmarkPut/size=1 10 1 ns/op
BenchmarkPut/size=2 10 1 ns/op
`), true)
	records, _ := o.results()
	addSweep(records, measure.Params{}.With("size", 9).With("n", 1))
	var got []string
	for _, rec := range records {
		got = append(got, rec.Params.String())
	}
	want := []string{
		"size=9 n=1 benchmark=Encode pkg=client/codec",
		"size=9 n=1 benchmark=Encode pkg=server/codec",
		"size=9 n=1 benchmark=Encode pkg=codec",
		"size=9 n=1 benchmark=Get/pkg=json/n=2 pkg=store",
		"size=9 n=1 benchmark=Put own_size=1 pkg=store",
		"size=9 n=1 benchmark=Put own_size=2 pkg=store",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// FuzzOutput checks that whatever a command prints, what is kept can be stored.
func FuzzOutput(f *testing.F) {
	f.Add(printed)
	f.Add("BenchmarkX 1 NaN ns/op +Inf B/op\nlistening on :1\n")
	f.Fuzz(func(t *testing.T, text string) {
		o := newOutput()
		o.read(strings.NewReader(text), true)
		records, _ := o.results()
		if _, err := json.Marshal(records); err != nil {
			t.Fatal(err)
		}
	})
}
