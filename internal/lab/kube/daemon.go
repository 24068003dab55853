package kube

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
	"time"
)

// A daemon is a kubectl that runs until it is stopped: `kubectl proxy` or `kubectl port-forward`.
type daemon struct {
	kill  context.CancelFunc
	ended chan struct{} // is closed when the process has exited
	err   error         // why it exited; valid once ended is closed
}

// stop kills the process and waits for it to exit.
func (d *daemon) stop() {
	d.kill()
	<-d.ended
}

// startDaemon starts kubectl and waits for the first line of its output, which says that it
// is ready. It returns that line.
//
// ctx limits only that wait. The daemon outlives it, because after Ctrl-C we still need the
// proxy to read the workers' last records.
func (c *Cluster) startDaemon(ctx context.Context, args ...string) (*daemon, string, error) {
	lifetime, kill := context.WithCancel(context.WithoutCancel(ctx))
	var stderr tailBuffer
	stdout, stdoutWriter := io.Pipe()
	cmd := c.command(lifetime, args...)
	cmd.Stdout = stdoutWriter
	cmd.Stderr = &stderr
	inOwnProcessGroup(cmd)
	if err := cmd.Start(); err != nil {
		kill()
		return nil, "", err
	}

	d := &daemon{kill: kill, ended: make(chan struct{})}
	go func() {
		err := cmd.Wait()
		d.err = kubectlError(args[0], stderr.String(), cmp.Or(err, errors.New("it ended")))
		stdoutWriter.Close()
		close(d.ended)
	}()

	starting, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	stopTimeout := context.AfterFunc(starting, kill)
	defer stopTimeout()
	line, err := bufio.NewReader(stdout).ReadString('\n')

	// Discard all further output, so that kubectl never blocks on writing it.
	go func() { _, _ = io.Copy(io.Discard, stdout) }()
	if err != nil {
		d.stop()
		return nil, "", d.err
	}
	return d, strings.TrimSpace(line), nil
}

// A tailBuffer keeps the last 2 KiB that were written to it.
type tailBuffer []byte

func (t *tailBuffer) Write(b []byte) (int, error) {
	const size = 2 << 10
	*t = append(*t, b[max(0, len(b)-size):]...)
	*t = (*t)[max(0, len(*t)-size):]
	return len(b), nil
}

// String returns the text as valid UTF-8, although the buffer may begin in the middle of a character.
func (t tailBuffer) String() string {
	return strings.ToValidUTF8(strings.TrimSpace(string(t)), "\uFFFD")
}
