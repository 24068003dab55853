package trial

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/lab/suite"
	"github.com/busyhour/busyhour/internal/measure"
)

func doCommand(t *testing.T, p suite.Process) measure.Record {
	t.Helper()
	if p.Timeout == 0 {
		p.Timeout = time.Minute
	}
	records, err := Runner{Dir: t.TempDir()}.Do(t.Context(), suite.Trial{Command: p})
	if err != nil || len(records) != 1 {
		t.Fatal(records, err)
	}
	return records[0]
}

func TestPeakMemoryOfABriefCommand(t *testing.T) {
	if !canForkFromShell(exec.Command("sh"), nil) || slices.ContainsFunc(os.Environ(), isChangedByShell) {
		t.Skip("a shell would change this environment")
	}
	// The lab is to be larger than the command, as in a long run.
	const mebibyte = 1 << 20
	ballast := make([]byte, 64*mebibyte)
	for i := range ballast {
		ballast[i] = 1
	}
	defer runtime.KeepAlive(ballast)

	const fill = "dd if=/dev/zero of=/dev/null bs=12M count=1"
	for script, least := range map[string]float64{"exit": 0, "exec " + fill: 12 * mebibyte, fill + "; exit": 12 * mebibyte} {
		for range 5 {
			rec := doCommand(t, suite.Process{Run: []string{"sh", "-c", script}})
			if peak := rec.Metrics[measure.PeakRSS]; peak <= least || peak > least+10*mebibyte {
				t.Fatalf("%s: the peak is %.0f, and the record is %s %s", script, peak, rec.Status, rec.Reason)
			}
		}
	}
}

func TestTheShellChangesNothing(t *testing.T) {
	for name, p := range map[string]suite.Process{
		"arguments":       {Run: []string{"sh", "-c", `test "$1" = ' $x  *' && test $# = 2`, "sh", " $x  *", ""}},
		"descriptors":     {Run: []string{"sh", "-c", "test ! -e /proc/$$/fd/3"}},
		"leads its group": {Run: []string{"sh", "-c", `read -r pid name state parent group rest </proc/$$/stat; test $group = $$`}},
		"odd variables":   {Run: []string{"printenv", "a.b"}, Env: []string{"a.b=1"}},
		"its own name":    {Run: []string{"sh", "-c", `test "$0" = sh`}},
		"another PATH":    {Run: []string{"true"}, Env: []string{"PATH=/nowhere"}},
	} {
		if rec := doCommand(t, p); rec.Status != measure.OK {
			t.Errorf("%s: %s %s", name, rec.Reason, rec.Output)
		}
	}
}

func TestTheShellChangesNoVariable(t *testing.T) {
	for _, variable := range []string{"IFS=x", "OPTIND=3", "PPID=5", "PWD=/nowhere", "SHLVL=7", "PS1=a", "busyhour_start=1",
		"PLAIN=a $b"} {
		rec := doCommand(t, suite.Process{Run: []string{"grep", "-qzxF", variable, "/proc/self/environ"}, Env: []string{variable}})
		if rec.Status != measure.OK {
			t.Errorf("%s: %s %s", variable, rec.Reason, rec.Output)
		}
	}
}

func TestTheShellRunsNoFileThatTheKernelRefuses(t *testing.T) {
	path := filepath.Join(t.TempDir(), "text")
	if err := os.WriteFile(path, []byte("exit 0\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	if rec := doCommand(t, suite.Process{Run: []string{path}}); !strings.HasPrefix(rec.Reason, "cannot start") {
		t.Errorf("the record is %s %s", rec.Status, rec.Reason)
	}
}

func TestTheForksCPUTimeIsNotTheCommands(t *testing.T) {
	c, err := Launch{Command: []string{"true"}, exactPeak: true}.spawn()
	if err != nil {
		t.Fatal(err)
	}
	<-c.done
	c.stop()
	if c.fork == nil {
		t.Skip("there is no shell to fork from")
	}
	if whole := c.cmd.ProcessState.UserTime() + c.cmd.ProcessState.SystemTime(); c.cpu() >= whole {
		t.Errorf("the command is charged %v of %v", c.cpu(), whole)
	}
}

func TestTheGuardEndsACommandThatTheLabLeft(t *testing.T) {
	c, err := Launch{Command: []string{"sleep", "60"}, exactPeak: true}.spawn()
	if err != nil {
		t.Fatal(err)
	}
	defer c.stop()
	if c.fork == nil {
		t.Skip("there is no shell to fork from")
	}
	c.fork.guardStdin.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	select {
	case <-c.done:
	case <-ctx.Done():
		t.Error("the command lives on")
	}
}
