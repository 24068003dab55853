package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/busyhour/busyhour/internal/measure"
)

// startOnOneCore starts a command that is confined to the first core.
func startOnOneCore(t *testing.T, cmd *exec.Cmd) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &all); err != nil {
		t.Skip(err)
	}
	one.Set(measure.AllowedCores(0)[0])
	if err := unix.SchedSetaffinity(0, &one); err != nil {
		t.Skip(err)
	}
	defer func() { _ = unix.SchedSetaffinity(0, &all) }()
	cmd.SysProcAttr = &unix.SysProcAttr{Pdeathsig: unix.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
}

// With 17 programs beside it on one core, a measurement's wall time is 18 times
// its CPU time. Whatever else the machine is doing only adds to that.
func TestABusyMachineGetsAWarning(t *testing.T) {
	for range 17 {
		spinner := exec.Command("sh", "-c", "while :; do :; done")
		startOnOneCore(t, spinner)
		t.Cleanup(func() {
			_ = spinner.Process.Kill()
			_ = spinner.Wait()
		})
	}
	dir := t.TempDir()
	// This command prints no record, so it is the lab that has to notice.
	suite := "repeat: 1\nbenchmarks: [{name: b, commands: {c: sleep 0.3}}]\n"
	if err := os.WriteFile(filepath.Join(dir, "suite.yaml"), []byte(suite), 0o666); err != nil {
		t.Fatal(err)
	}
	for out, line := range map[string]string{"micro": "micro codec --duration 300ms", "suite": "run suite.yaml"} {
		var stderr strings.Builder
		cmd := exec.Command("busyhour", append(strings.Fields(line), "--out", out)...)
		cmd.Dir, cmd.Stderr = dir, &stderr
		startOnOneCore(t, cmd)
		if err := cmd.Wait(); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, &stderr)
		}
		results, err := measure.Load(filepath.Join(dir, out))
		if err != nil {
			t.Fatal(err)
		}
		c := results.Records[0].Conditions
		if c == nil || c.Cores != 1 {
			t.Fatalf("%s: the conditions are %+v", line, c)
		}
		if c.StealShare > 0.1 || c.Cgroup.ThrottledShare > 0 {
			t.Skipf("the spinning programs did not get the core: %+v", c)
		}
		if !strings.Contains(stderr.String(), "warning: The machine was very busy") {
			t.Errorf("%s: under %+v it said %q", line, c, &stderr)
		}
	}
}
