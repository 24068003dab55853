// Command http compares `busyhour http load` with wrk, vegeta and k6. It measures what a
// request costs each of them, and what each reports when the server stalls. It needs
// Linux, two cores, nginx and taskset, and leaves out a tool that is not on the PATH.
//
//	go run -C bench ./http
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/busyhour/busyhour/bench/internal/outside"
)

var (
	only     = flag.String("only", "", "run only speed, or only stall")
	rounds   = flag.Int("rounds", 5, "the number of rounds in the speed comparison")
	duration = flag.Duration("duration", 3*time.Second, "how long each tool runs in each round, in whole seconds")
	program  = flag.String("busyhour", "", "the `program` to measure (default one built from this tree)")
)

// The stall: one second of ten, at 2,000 requests a second. A tenth of the requests
// are due within it, and the first tenth of those wait 900 ms or more.
const (
	connections = 50
	stallRate   = 2000
	stallRun    = 10 * time.Second
	stallFrom   = 4 * time.Second
	stallLength = time.Second
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if flag.NArg() > 0 || *rounds < 1 || *duration < time.Second || !slices.Contains([]string{"", "speed", "stall"}, *only) {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	dir, err := os.MkdirTemp("", "bench-http")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if *program == "" {
		*program = filepath.Join(dir, "busyhour")
		if out, err := exec.Command("go", "build", "-C", "..", "-o", *program, "./cmd/busyhour").CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
	}
	tools := slices.DeleteFunc(allTools(*program), func(t tool) bool {
		_, err := exec.LookPath(t.program)
		if err != nil {
			fmt.Printf("skipped: %s, since %v\n", t.name, err)
		}
		return err != nil
	})
	if *only != "stall" {
		forSpeed := slices.DeleteFunc(slices.Clone(tools), func(t tool) bool { return t.stallOnly })
		if err := compareSpeed(forSpeed, dir); err != nil {
			return err
		}
	}
	if *only != "speed" {
		return compareStall(tools, dir)
	}
	return nil
}

func compareSpeed(tools []tool, dir string) error {
	server, err := startNginx(dir)
	if err != nil {
		return err
	}
	defer server.stop()
	results := make([][]result, len(tools))
	for range *rounds {
		for i, t := range tools {
			r, err := t.measure(job{server.url, dir, *duration, 0}, server.count)
			if err != nil {
				return err
			}
			results[i] = append(results[i], r)
		}
	}
	table := outside.NewTable("tool\trequests per CPU-second\tleast\tmost\tours ÷ its\trequests per second\tpeak MB\tits count − server's\t")
	defer table.Flush()
	var ours float64
	for i, t := range tools {
		least, perCPU, most := outside.Spread(results[i], func(r result) float64 { return float64(r.served) / r.CPU.Seconds() })
		_, served, _ := outside.Spread(results[i], func(r result) float64 { return float64(r.served) })
		_, _, peak := outside.Spread(results[i], func(r result) float64 { return float64(r.PeakBytes) / 1e6 })
		fewest, _, surplus := outside.Spread(results[i], func(r result) float64 { return float64(r.requests - r.served) })
		ours = cmp.Or(ours, perCPU)
		fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%.0f\t%.2f\t%.0f\t%.1f\t%.0f to %.0f\t\n",
			t.name, perCPU, least, most, ours/perCPU, served/duration.Seconds(), peak, fewest, surplus)
	}
	return nil
}

func compareStall(tools []tool, dir string) error {
	table := outside.NewTable("tool\tp99 ms (truly 900)\tits count\tserver's count\tconnections\t")
	defer table.Flush()
	for _, t := range tools {
		server := startStalling()
		r, err := t.measure(job{server.URL + "/", dir, stallRun, stallRate}, server.count)
		server.Close()
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%s\t%.1f\t%d\t%d\t%d\t\n", t.name, r.p99.Seconds()*1e3, r.requests, r.served, server.connections.Load())
	}
	return nil
}
