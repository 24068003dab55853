//go:build linux

package interop

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// hangTimeout ends a wait that would last for ever. It is in the guest's time, which a busy host does not affect.
const hangTimeout = 90 * time.Second

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// outFile returns the path of a file of this test that the host will get.
func outFile(t *testing.T, suffix string) string {
	return filepath.Join(outDir, strings.ReplaceAll(t.Name(), "/", ".")+suffix)
}

// run runs a program to its end, and returns its standard error.
func run(t *testing.T, program string, args ...string) (stderr string, err error) {
	ctx, cancel := context.WithTimeout(t.Context(), hangTimeout)
	defer cancel()
	var errText strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr = &errText
	err = cmd.Run()
	return errText.String(), err
}

func shell(t *testing.T, script string) {
	t.Helper()
	if stderr, err := run(t, "sh", "-exc", script); err != nil {
		t.Fatalf("%v:\n%s", err, stderr)
	}
}

// A process is a program that runs beside a test.
type process struct {
	cmd   *exec.Cmd
	log   string // the file that has its output
	ended chan struct{}
}

// start starts a program, and stops it when the test ends. If the test failed, it shows the end of the output.
func start(t *testing.T, program string, args ...string) *process {
	t.Helper()
	p := &process{cmd: exec.CommandContext(t.Context(), program, args...), log: outFile(t, "."+program+".log"), ended: make(chan struct{})}
	log, err := os.Create(p.log)
	check(t, err)
	defer log.Close()
	p.cmd.Stdout = log
	p.cmd.Stderr = log
	p.cmd.Cancel = func() error { return p.cmd.Process.Signal(syscall.SIGTERM) }
	p.cmd.WaitDelay = 10 * time.Second
	check(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // process.wait reads the exit status
		close(p.ended)
	}()
	t.Cleanup(func() {
		<-p.ended
		text := p.output()
		if t.Failed() {
			t.Logf("%s ended with:\n%s", program, text[max(0, len(text)-4000):])
		}
	})
	return p
}

func (p *process) output() string {
	text, _ := os.ReadFile(p.log)
	return string(text)
}

// wait returns the exit status.
func (p *process) wait(t *testing.T) int {
	t.Helper()
	select {
	case <-p.ended:
	case <-time.After(hangTimeout):
		t.Fatalf("%s did not end", p.cmd.Path)
	}
	return p.cmd.ProcessState.ExitCode()
}

// await polls until a condition holds. It fails if the process ends first.
func (p *process) await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	timeout := time.After(hangTimeout)
	for !holds() {
		select {
		case <-p.ended:
			t.Fatalf("%s ended before %s", p.cmd.Path, what)
		case <-timeout:
			t.Fatalf("timed out before %s", what)
		case <-time.After(500 * time.Millisecond):
		}
	}
}

// awaitSCTP waits until the process listens on an SCTP port.
func (p *process) awaitSCTP(t *testing.T, port int) {
	t.Helper()
	p.await(t, "it listened on SCTP", func() bool {
		const portColumn = 5
		table, _ := os.ReadFile("/proc/net/sctp/eps")
		return slices.ContainsFunc(strings.Split(string(table), "\n"), func(row string) bool {
			columns := strings.Fields(row)
			return len(columns) > portColumn && columns[portColumn] == strconv.Itoa(port)
		})
	})
}
