package ngap

import (
	"flag"
	"testing"
)

// TestMain lets many tests run at once. Most of the parallel tests only wait for a timer,
// so the default of one per core would leave the cores idle. A -parallel flag still wins.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "32"); err != nil {
		panic(err)
	}
	m.Run()
}
