package trial

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

const (
	// How long a process has to end after it is asked to.
	stopGrace = 3 * time.Second
	// How long to read on once it has ended. Only a descendant that left the
	// process group can still be holding the pipes.
	drainGrace = time.Second
)

// A child is a running process, with its descendants.
type child struct {
	cmd    *exec.Cmd
	fork   *fork // if the process was forked from a shell
	output *output
	stop   func() // ends them all, and waits for the last of their output

	done    chan struct{} // closed when the process has ended, and the rest is set
	err     error
	elapsed time.Duration
}

// An OutputFilter takes what it wants from a process's output, and leaves the rest to be
// read. On Linux, each read from that output gives what one write put in.
type OutputFilter func(output io.Reader) io.Reader

// startChild starts a process whose output holds results, unless it has a filter.
func (l Launch) startChild(cmd *exec.Cmd) (*child, error) {
	filter := l.Filter
	c := &child{cmd: cmd, output: newOutput(), done: make(chan struct{})}

	pipe, results := packetPipe, filter == nil
	if results {
		pipe, filter = os.Pipe, func(r io.Reader) io.Reader { return r }
	}
	// With exec's own pipes Wait would wait for descendants too, and so mistime.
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
	closePipes := func() { stdout.Close(); stderr.Close() }

	cmd.Stdout, cmd.Stderr = stdoutEnd, stderrEnd
	inOwnGroup(cmd)
	if l.exactPeak && suitsShell(cmd, l.Env) {
		c.fork, _ = forkSmall(cmd, l.Cores) // without it, the peak is sampled
	}
	began := time.Now()
	if c.fork != nil {
		c.fork.become(cmd)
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
	readers.Go(func() { c.output.read(filter(stdout), results) })
	readers.Go(func() { c.output.read(filter(stderr), false) })

	c.stop = sync.OnceFunc(func() {
		c.end()
		if c.fork != nil {
			c.fork.release()
		}
		defer closePipes()
		defer time.AfterFunc(drainGrace, closePipes).Stop()
		readers.Wait()
	})
	return c, nil
}

func (c *child) end() {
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

func (c *child) failure(format string, args ...any) error {
	return failure{fmt.Errorf(format, args...), c.output.end()}
}
