package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"
)

// A Launch says how to start a process, usually a server.
type Launch struct {
	Command []string
	Dir     string    // by default ours
	Env     []string  // on top of ours
	Cores   []int     // nil means unconfined
	Stdin   io.Reader // by default empty
	Filter  OutputFilter

	// With an Addr, the server is ready when it accepts connections there. Without
	// one, it is ready when it prints "listening on HOST:PORT".
	Addr string
	// Probe, if set, is then called repeatedly until it returns nil.
	Probe func(context.Context) error
	// Timeout bounds the wait for all that. The default is a minute.
	Timeout time.Duration

	exactPeak bool // its peak memory will be asked for when it has ended
}

// ErrStartTimeout is the error of a server that did not get ready in time.
var ErrStartTimeout = errors.New("the server timed out")

// A Server is a command that is ready for connections.
type Server struct {
	Addr string

	child    *child
	waitFree bool // Stop waits for the port to be free, since the next server may need it
}

// A Process identifies a running process.
type Process struct {
	PID     int
	Started time.Time // up to 10 ms early, and never late
	Env     []string
}

// Start starts the server in a process group of its own, and waits until it is
// ready. On an error it leaves no process behind.
func (l Launch) Start(ctx context.Context) (*Server, error) {
	if l.Addr != "" && accepts(ctx, l.Addr) {
		return nil, fmt.Errorf("something listens on %s already, and would be measured in place of the command; "+
			"stop it, or use another port", l.Addr)
	}
	c, err := l.spawn()
	if err != nil {
		return nil, err
	}

	timeout := cmp.Or(l.Timeout, time.Minute)
	waiting, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	go func() { // stop waiting if the server ends
		select {
		case <-c.done:
			cancel()
		case <-waiting.Done():
		}
	}()
	addr, notReady := l.waitReady(waiting, c)
	if notReady == nil {
		return &Server{Addr: addr, child: c, waitFree: l.Addr != ""}, nil
	}

	ended := c.ended()
	c.stop()
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case ended:
		return nil, l.endedEarly(c)
	}
	return nil, c.errorWithOutput("%w after %v: %w", ErrStartTimeout, timeout, notReady)
}

// spawn starts the process. If the program is not on the PATH, the error is a skipError. If an
// explicit path does not exist, it is an ordinary error, since that is a mistake in the suite.
func (l Launch) spawn() (*child, error) {
	program := l.Command[0]
	cmd := exec.Command(program, l.Command[1:]...)
	cmd.Dir = l.Dir
	cmd.Stdin = l.Stdin
	cmd.Env = append(cmd.Environ(), l.Env...)
	c, err := l.startChild(cmd)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, skipError{notOnPath(program)}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", program, cmp.Or(errors.Unwrap(err), err))
	}
	return c, nil
}

func notOnPath(program string) error {
	if strings.Contains(program, " ") {
		return fmt.Errorf("%s is not on the PATH; leave the command's words unquoted", program)
	}
	return fmt.Errorf("%s is not on the PATH; install it, or write ./%[1]s for a program in the folder where it runs", program)
}

// waitReady returns the server's address once it is ready. If ctx ends first, the error says
// what was still missing.
func (l Launch) waitReady(ctx context.Context, c *child) (string, error) {
	addr, err := l.waitForAddr(ctx, c)
	if err != nil || l.Probe == nil {
		return addr, err
	}
	notReady := fmt.Errorf("it does not answer on %s", addr)
	for {
		err := l.Probe(ctx)
		if ctx.Err() != nil {
			return "", notReady
		}
		if err == nil {
			return addr, nil
		}
		notReady = fmt.Errorf("it is not ready on %s: %w", addr, err)
		time.Sleep(probeInterval)
	}
}

// waitForAddr waits until the server accepts connections on l.Addr. If that is empty, it waits
// for the server to print its address.
func (l Launch) waitForAddr(ctx context.Context, c *child) (string, error) {
	if l.Addr == "" {
		select {
		case addr := <-c.output.listening:
			return addr, nil
		case <-ctx.Done():
			return "", errors.New(`it did not print "listening on HOST:PORT"`)
		}
	}
	for ctx.Err() == nil {
		if accepts(ctx, l.Addr) {
			return l.Addr, nil
		}
		time.Sleep(pollInterval)
	}

	select {
	case announced := <-c.output.listening:
		return "", fmt.Errorf("it accepts no connection on %s, and says that it listens on %s", l.Addr, announced)
	default:
		return "", fmt.Errorf("it accepts no connection on %s", l.Addr)
	}
}

const (
	pollInterval  = 10 * time.Millisecond // between checks of whether a port is open
	probeInterval = 50 * time.Millisecond // between calls of [Launch.Probe]
)

// endedEarly explains a server that ended before it was ready.
func (l Launch) endedEarly(c *child) error {
	if reason, skipped := c.output.skipped(); skipped {
		return skipError{errors.New(reason)}
	}
	what := "the server ended before it was ready"
	if l.Addr != "" {
		what += " on " + l.Addr
	}
	if c.err == nil {
		return c.errorWithOutput("%s: %v; the command must keep it in the foreground", what, c.cmd.ProcessState)
	}
	return c.errorWithOutput("%s: %v", what, c.cmd.ProcessState)
}

// PID returns the id of the command's own process.
func (s *Server) PID() int { return s.child.pid() }

// Listener finds the process that listens on the server's port. Behind a script or `go run`,
// that is a descendant of the command. The result is zero if there is none, or if the system
// cannot tell.
func (s *Server) Listener() Process { return findListener(s.child.pid(), s.Addr) }

// Ended is closed when the command has ended.
func (s *Server) Ended() <-chan struct{} { return s.child.done }

// Stop ends the command and all that it started, and waits for its port to be
// free. The error says so if the command had ended by itself.
func (s *Server) Stop() error {
	early := s.child.ended()
	s.child.stop()
	deadline := time.Now().Add(stopGrace)
	for s.waitFree && time.Now().Before(deadline) && accepts(context.Background(), s.Addr) {
		time.Sleep(pollInterval)
	}
	if early {
		return s.child.errorWithOutput("the server ended during the trial: %v", s.child.cmd.ProcessState)
	}
	return nil
}
