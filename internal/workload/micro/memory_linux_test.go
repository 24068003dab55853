package micro

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/measure"
)

var someProcs = args(measure.Params{}.With("procs", 10_000))

func TestOurOwnSizeIsNotChargedToGo(t *testing.T) {
	buildCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Skip(err)
	}
	t.Setenv("GOCACHE", strings.TrimSpace(string(buildCache)))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("GOFLAGS", "-no-such-flag")
	t.Setenv("GOMAXPROCS", "2") // each processor adds to the base

	ballast := strings.Repeat("x", 100<<20)
	rec, err := memory(someProcs)
	if err != nil || rec.Warnings != nil {
		t.Fatal(err, rec.Warnings)
	}
	// A bare Go program takes about 2 MB, and busyhour about 18.
	base, each, peak := rec.Metrics[baseBytes], rec.Metrics[bytesPerProcess], rec.Metrics[measure.PeakRSS]
	if base <= 0 || base > 10e6 || each < 2048 || each > 8192 || peak >= float64(len(ballast)) {
		t.Errorf("got %v", rec.Metrics)
	}
}

func TestWithoutGoThereIsNoBase(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	rec, err := memory(someProcs)
	_, hasBase := rec.Metrics[baseBytes]
	_, hasSlope := rec.Metrics[bytesPerProcess]
	if err != nil || hasBase || !hasSlope || len(rec.Warnings) != 1 || !strings.Contains(rec.Warnings[0], "go command is not installed") {
		t.Errorf("got %v, %q, %v", rec.Metrics, rec.Warnings, err)
	}
}
