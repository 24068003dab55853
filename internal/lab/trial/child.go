package trial

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

const (
	// stopGrace is how long a process has between SIGTERM and SIGKILL.
	stopGrace = 3 * time.Second
	// drainGrace is how long its output is still read after it has ended. By then only a
	// descendant that left the process group can be holding the pipes open.
	drainGrace = time.Second
)

// A child is a running process, with its descendants.
type child struct {
	cmd    *exec.Cmd
	fork   *fork // if the process was forked from a shell
	output *output
	stop   func() // ends them all, and waits for the last of their output

	done    chan struct{} // closed when the process has ended; err and elapsed are then set
	err     error
	elapsed time.Duration
}

// An OutputFilter extracts what it needs from a process's output, and returns a reader of the
// rest. On Linux each read of the output returns the data of one write, so the filter can
// separate writers that share the pipe.
type OutputFilter func(output io.Reader) io.Reader

// startChild starts a process, and reads its output in the background. Standard output is
// searched for results, unless the launch has a filter.
func (l Launch) startChild(cmd *exec.Cmd) (*child, error) {
	c := &child{cmd: cmd, output: newOutput(), done: make(chan struct{})}

	hasResults := l.Filter == nil
	filter := l.Filter
	pipe := packetPipe
	if hasResults {
		filter = func(r io.Reader) io.Reader { return r }
		pipe = os.Pipe
	}

	// We make the pipes ourselves. With those of package exec, Wait would also wait for
	// descendants that hold them, and the elapsed time would be wrong.
	stdout, stdoutEnd, err := pipe()
	if err != nil {
		return nil, err
	}
	defer stdoutEnd.Close()
	stderr, stderrEnd, err := pipe()
	if err != nil {
		stdout.Close()
		return nil, err
	}
	defer stderrEnd.Close()
	closePipes := func() {
		stdout.Close()
		stderr.Close()
	}

	cmd.Stdout, cmd.Stderr = stdoutEnd, stderrEnd
	inOwnProcessGroup(cmd)
	if l.exactPeak && canForkFromShell(cmd, l.Env) {
		c.fork, _ = forkFromShell(cmd, l.Cores) // without it, the peak is sampled
	}
	began := time.Now()
	if c.fork != nil {
		c.fork.exec(cmd)
	} else if err := startOn(cmd, l.Cores); err != nil {
		closePipes()
		return nil, err
	}

	go func() {
		c.err = cmd.Wait()
		c.elapsed = time.Since(began)
		close(c.done)
	}()
	var readers sync.WaitGroup
	readers.Go(func() { c.output.read(filter(stdout), hasResults) })
	readers.Go(func() { c.output.read(filter(stderr), false) })

	c.stop = sync.OnceFunc(func() {
		c.terminate()
		if c.fork != nil {
			c.fork.release()
		}
		defer closePipes()
		defer time.AfterFunc(drainGrace, closePipes).Stop()
		readers.Wait()
	})
	return c, nil
}

// terminate asks the process group to end, kills it after stopGrace, and waits for the child.
// The group is killed even if the child ends in time, since descendants may remain.
func (c *child) terminate() {
	terminateGroup(c.cmd.Process)
	select {
	case <-c.done:
	case <-time.After(stopGrace):
	}
	killGroup(c.cmd.Process)
	<-c.done
}

func (c *child) pid() int { return c.cmd.Process.Pid }

// cpu returns the CPU time of a child that has ended.
func (c *child) cpu() time.Duration {
	used := c.cmd.ProcessState.UserTime() + c.cmd.ProcessState.SystemTime()
	if c.fork != nil {
		used = max(0, used-c.fork.setupCPU)
	}
	return used
}

// crashed reports whether the process has ended with an error.
func (c *child) crashed() bool { return c.ended() && c.err != nil }

func (c *child) ended() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// errorWithOutput formats an error, and attaches the end of the child's output.
func (c *child) errorWithOutput(format string, args ...any) error {
	return outputError{fmt.Errorf(format, args...), c.output.tailText()}
}

// peak returns the peak memory of a child that has ended, or 0 if that is not known. The
// kernel's figure is exact, but covers one process. The sampled figure adds up all the
// descendants, but may miss the peak. So the larger is taken.
func (c *child) peak(sampled int64) int64 {
	atExit := peakAtExit(c.cmd.ProcessState, c.fork != nil)
	const tooBriefToSample = 100 * time.Millisecond
	if atExit == 0 && c.elapsed < tooBriefToSample {
		return 0
	}
	return max(atExit, sampled)
}

// waitAndSample waits for the child to end, and meanwhile samples the peak memory of it and
// its descendants. The pause between samples grows, so that they disturb the child little.
func (c *child) waitAndSample(ctx context.Context, timeout time.Duration) (peak int64, timedOut bool) {
	const maxPause = 100 * time.Millisecond
	deadline := time.After(timeout)
	pause := time.Millisecond
	for {
		select {
		case <-time.After(pause):
			usage, _ := measure.Sample(c.pid())
			peak = max(peak, usage.PeakRSS)
			pause = min(2*pause, maxPause)
		case <-c.done:
			return peak, false
		case <-ctx.Done():
			return peak, false
		case <-deadline:
			return peak, true
		}
	}
}
