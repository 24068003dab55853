//go:build linux

package interop

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var keep = flag.String("keep", "", "an empty `folder` in which to keep the captures and logs")

// outDir is where a test in the guest puts the files that the host is to get.
var outDir = os.Getenv("INTEROP_OUT")

func TestMain(m *testing.M) {
	flag.Parse()
	if os.Getenv("BUSYHOUR_GUEST") == "true" {
		os.Exit(m.Run())
	}
	if err := runOnHost(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runOnHost builds the programs, runs the tests in the guest, and checks the captures.
func runOnHost() error {
	if _, err := exec.LookPath("tshark"); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "interop")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	out, err := filepath.Abs(cmp.Or(*keep, filepath.Join(scratch, "out")))
	if err != nil {
		return err
	}

	theirs, err := output("./build")
	if err != nil {
		return err
	}
	theirs = strings.TrimSpace(theirs)
	ours := filepath.Join(scratch, "bin")
	if _, err := output("go", "build", "-C", "..", "-o", ours+"/", "./cmd/busyhour", "./internal/cmd/guest"); err != nil {
		return err
	}

	// The guest cannot write go test's record of the files that a test reads.
	self := slices.DeleteFunc(slices.Clone(os.Args), func(arg string) bool { return strings.HasPrefix(arg, "-test.testlogfile") })
	guest := exec.Command(filepath.Join(ours, "guest"), append([]string{
		"--memory", "2048", "--timeout", "20m", "--module", "dummy,veth,nf_tables",
		"--file", filepath.Join(ours, "busyhour"), "--file", theirs, "--env", "PATH=/bin:" + ours + ":" + theirs,
		"--out", out, "--env", "INTEROP_OUT=" + out,
	}, self...)...)
	guest.Stdout = os.Stdout
	guest.Stderr = os.Stderr
	if err := guest.Run(); err != nil {
		return fmt.Errorf("the tests in the guest: %w", err)
	}
	return checkCaptures(out)
}

// output runs a program on the host, and returns its standard output.
func output(program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return string(stdout), nil
}
