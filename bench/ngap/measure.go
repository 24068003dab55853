package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/busyhour/busyhour/bench/internal/outside"
)

// A bench is the programs, and a folder for them to run in.
type bench struct {
	dir, busyhour, gnbsim string
}

// A result is what was seen of a tool from outside. The counts are the AMF's.
type result struct {
	tool, amf                      outside.Usage
	registrations, stillRegistered int
	output                         []byte // the tool's
}

// The tool has one core, and the AMF another.
const toolCore, amfCore = "1", "0"

// longestTrial ends a tool that hangs.
const longestTrial = 10 * time.Minute

// measure runs a tool against a new AMF. It fails unless that registers every UE, and finds no fault.
func (b bench) measure(t tool) (result, error) {
	ctx, cancel := context.WithTimeout(context.Background(), longestTrial)
	defer cancel()
	amf, err := b.startAMF(ctx)
	if err != nil {
		return result{}, fmt.Errorf("the AMF: %w", err)
	}
	var r result
	toolErr := b.runTool(ctx, t, amf.addr, &r)
	amfErr := amf.stop(&r)
	if err := errors.Join(toolErr, amfErr); err != nil {
		return r, fmt.Errorf("%s: %w", t.name, err)
	}
	if r.registrations != t.ues {
		return r, fmt.Errorf("%s: the AMF counted %d registrations of %d UEs\n%.2000s", t.name, r.registrations, t.ues, r.output)
	}
	return r, nil
}

// pinned returns a command that runs on one core.
func (b bench) pinned(ctx context.Context, core string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "taskset", append([]string{"-c", core}, args...)...)
	cmd.Dir = b.dir
	cmd.Env = append(os.Environ(), environment...)
	return cmd
}

func (b bench) runTool(ctx context.Context, t tool, amf netip.AddrPort, r *result) error {
	args, err := t.command(amf)
	if err != nil {
		return err
	}
	var stdout, stderr bytes.Buffer
	cmd := b.pinned(ctx, toolCore, args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	r.tool, err = outside.Wait(cmd)
	r.output = stdout.Bytes()
	if err != nil {
		return fmt.Errorf("%w\n%.2000s%.2000s", err, &stderr, &stdout)
	}
	return nil
}

// A runningAMF is a `busyhour ngap amf`.
type runningAMF struct {
	cmd    *exec.Cmd
	addr   netip.AddrPort
	output *bufio.Reader
}

func (b bench) startAMF(ctx context.Context) (*runningAMF, error) {
	cmd := b.pinned(ctx, amfCore, append([]string{b.busyhour, "ngap", "amf", "--listen", "127.0.0.1:0"}, networkFlags...)...)
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	amf := &runningAMF{cmd: cmd, output: bufio.NewReader(stdout)}
	line, _ := amf.output.ReadString('\n') // a line that is cut short has no address
	amf.addr, err = netip.ParseAddrPort(strings.TrimSpace(strings.TrimPrefix(line, "listening on")))
	if err != nil {
		return nil, fmt.Errorf("it did not say where it listens, but %q", line)
	}
	return amf, nil
}

// stop ends the AMF, and reads the counts that it prints as it ends.
func (a *runningAMF) stop(r *result) error {
	peak := outside.PeakBytes(a.cmd.Process.Pid)
	if err := a.cmd.Process.Signal(os.Interrupt); err != nil {
		return err
	}
	counts, readErr := io.ReadAll(a.output)
	usage, err := outside.Wait(a.cmd)
	if err := errors.Join(readErr, err); err != nil {
		return fmt.Errorf("the AMF: %w", err)
	}
	r.amf = outside.Usage{CPU: usage.CPU, PeakBytes: peak}
	_, err = fmt.Sscanf(string(counts), "%d registrations, 0 sessions, 0 service requests, 0 deregistrations, 0 refusals, 0 faults; %d UEs",
		&r.registrations, &r.stillRegistered)
	if err != nil {
		return fmt.Errorf("the AMF should have had no refusal and no fault, and says: %s", counts)
	}
	return nil
}
