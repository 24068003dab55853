package trial

import (
	"context"
	"errors"
	"fmt"

	"github.com/busyhour/busyhour/internal/lab/suite"
)

// beforeCommand does the untimed work before the measured run: the warm-up runs, and the
// prepare command before each run.
func (r Runner) beforeCommand(ctx context.Context, p suite.Process, env []string, cores []int) error {
	for i := range p.Warmups {
		if err := r.prepare(ctx, p, env); err != nil {
			return err
		}
		_, err := r.runCommand(ctx, p, env, cores)
		if errors.As(err, new(skipError)) {
			return err
		}
		if err != nil {
			return fmt.Errorf("in warm-up run %d, %w", i+1, err)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return r.prepare(ctx, p, env)
}

// prepare runs the prepare command of a process, if it has one. Results that it prints are
// ignored.
func (r Runner) prepare(ctx context.Context, p suite.Process, env []string) error {
	if p.Prepare == nil {
		return nil
	}
	c, err := r.launchOf(*p.Prepare, env, nil).spawn()
	if err != nil {
		return err
	}
	_, timedOut := c.waitAndSample(ctx, p.Prepare.Timeout)
	c.stop()
	switch {
	case timedOut:
		return c.errorWithOutput("prepare timed out after %v; if it needs longer, raise its timeout", p.Prepare.Timeout)
	case !c.exitedAs(*p.Prepare):
		return c.errorWithOutput("prepare failed: %s", c.exitText(*p.Prepare))
	}
	return nil
}

// exitedAs reports whether the child ended with an exit code that p accepts. Death by a signal
// is never accepted.
func (c *child) exitedAs(p suite.Process) bool {
	return c.cmd.ProcessState != nil && p.Accepts(c.cmd.ProcessState.ExitCode())
}

// exitText describes an exit that p does not accept.
func (c *child) exitText(p suite.Process) string {
	if c.cmd.ProcessState == nil || p.ExitCodes == nil {
		return fmt.Sprint(c.err)
	}
	return fmt.Sprintf("%v, and exit_codes has %v", c.cmd.ProcessState, p.ExitCodes)
}
