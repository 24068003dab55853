package measure

import (
	"encoding/json"
	"flag"
	"math"
	"os"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still override it
	os.Exit(m.Run())
}

func TestParamsStayAsWritten(t *testing.T) {
	params := Params{{"z", "1000"}, {"v", "1.10"}, {"n", "010"}, {"empty", ""}, {"a", "true"}, {"q", `"<`}}
	text, err := json.Marshal(params)
	if want := `{"z":1000,"v":1.10,"n":"010","empty":"","a":"true","q":"\"\u003c"}`; err != nil || string(text) != want {
		t.Fatalf("got %s, %v", text, err)
	}
	var again Params
	if err := json.Unmarshal(text, &again); err != nil || !slices.Equal(again, params) {
		t.Errorf("read back as %v, %v", again, err)
	}
}

func TestHistogramKeepsThreeDigits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Int64Range(0, maxValue), 1, 200).Draw(t, "values")
		halves := []*Histogram{NewHistogram(), NewHistogram()}
		for i, v := range values {
			halves[i%2].Add(v)
		}
		halves[0].Merge(halves[1])
		text, _ := json.Marshal(halves[0])
		var h Histogram
		if err := json.Unmarshal(text, &h); err != nil || h.Count() != int64(len(values)) {
			t.Fatalf("read back %d values, %v", h.Count(), err)
		}
		slices.Sort(values)
		for percentile, want := range map[float64]int64{50: values[(len(values)-1)/2], 100: values[len(values)-1]} {
			if got := h.Percentile(percentile); math.Abs(got-float64(want)) > float64(want)/1000 {
				t.Fatalf("p%g is %g, want %d", percentile, got, want)
			}
		}
	})
}

func TestCompleteSummarizesHistograms(t *testing.T) {
	r, err := Parse([]byte(`{"metrics":{"latency_max_ns":7},"histograms":{"latency_ns":[[10,98],[1000,2]],"none_ns":null}}`))
	if err != nil {
		t.Fatal(err)
	}
	r.Complete("run", nil)
	if m := r.Metrics; m["latency_p50_ns"] != 10 || m["latency_p99_ns"] != 1000 || m["latency_max_ns"] != 7 || len(m) != 4 {
		t.Errorf("got %v", m)
	}
}

func TestFit(t *testing.T) {
	if slope, base := (Series{{0, 10}, {1, 14}, {2, 14}, {3, 18}}).Fit(); math.Abs(slope-2.4) > 1e-9 || math.Abs(base-10.4) > 1e-9 {
		t.Errorf("got %g x + %g", slope, base)
	}
}

func TestMeterSeesMemory(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("sampling a process needs Linux")
	}
	const size = 64 << 20
	meter := Start(os.Getpid())
	block := slices.Repeat([]byte{1}, size)
	m := meter.Stop(len(block)).Metrics
	if m[PeakRSS] < size || m[ServerPeakRSS] < size || m[CPUSeconds] <= 0 || m[ServerCPU] <= 0 {
		t.Errorf("got %v", m)
	}
}
