package micro

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/peer"
)

const (
	bytesPerProcess = "bytes_per_process"
	baseBytes       = "base_bytes"
)

// memory measures the memory of goroutines in a minimal Go program. busyhour itself is many times larger, and that
// size would be taken for the runtime's.
func memory(a args) (measure.Record, error) {
	if measure.Self().RSS == 0 {
		return measure.Record{Status: measure.Skipped, Reason: "reading resident memory needs Linux"}, nil
	}
	program, err := peer.BuildIdleGo()
	if err != nil {
		return memoryHere(a.number("procs"), err)
	}
	return memoryOf(program, a.number("procs"))
}

// memoryOf measures the program in peers/go.
func memoryOf(program string, procs int) (measure.Record, error) {
	cmd := exec.Command(program)
	cmd.Stderr = os.Stderr
	requests, err := cmd.StdinPipe()
	if err != nil {
		return measure.Record{}, err
	}
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return measure.Record{}, err
	}
	if err := cmd.Start(); err != nil {
		return measure.Record{}, fmt.Errorf("cannot start the bare Go program: %w", err)
	}

	answers := bufio.NewScanner(pipe)
	answers.Scan() // if it has ended, the first step fails
	version := strings.TrimPrefix(answers.Text(), "go")
	rec, err := fitMemory(cmd.Process.Pid, procs, func(count int) error {
		_, err := fmt.Fprintln(requests, count)
		if err != nil || !answers.Scan() {
			return errors.New("the bare Go program ended early; if it ran out of memory, lower --procs")
		}
		return nil
	})
	rec.Env = map[string]any{"bare_go": version}
	requests.Close()
	return rec, errors.Join(err, cmd.Wait())
}

// memoryHere is the fallback if the minimal program cannot be built. This process can show only the cost of a
// goroutine.
func memoryHere(procs int, whyHere error) (measure.Record, error) {
	end := make(chan struct{})
	defer close(end)
	rec, err := fitMemory(os.Getpid(), procs, func(count int) error {
		var started sync.WaitGroup
		for range count {
			started.Add(1)
			go func() {
				started.Done()
				<-end
			}()
		}
		started.Wait()
		return nil
	})
	delete(rec.Metrics, baseBytes)
	rec.Warnings = append(rec.Warnings, fmt.Sprintf("Go's base memory was not measured, and its peak and resident "+
		"memory include all of busyhour, as no bare Go program could be built: %v.", whyHere))
	return rec, err
}

// fitMemory has a process add goroutines in steps, and fits a line to its resident memory.
func fitMemory(pid, procs int, add func(count int) error) (measure.Record, error) {
	const steps = 10
	meter := measure.StartFor(pid, 0)
	var sizes measure.Series
	alive := 0
	for step := 1; step <= steps; step++ {
		target := procs * step / steps
		if err := add(target - alive); err != nil {
			return measure.Record{}, err
		}
		alive = target
		usage, err := measure.Sample(pid)
		if err != nil {
			return measure.Record{}, err
		}
		sizes = append(sizes, [2]float64{float64(alive), float64(usage.RSS)})
	}
	rec := meter.Stop(procs)
	rec.Series = map[string]measure.Series{"rss_bytes_by_processes": sizes}
	rec.Metrics[bytesPerProcess], rec.Metrics[baseBytes] = sizes.Fit()
	return rec, nil
}
