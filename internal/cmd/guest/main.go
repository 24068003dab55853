// Guest runs a Linux program in a virtual machine that has SCTP and no network
// card. It exits with the program's status, so it can run tests:
//
//	go test -exec "go tool guest" ./sctp
//
// The guest is Debian's kernel and busybox, which are unpacked into the user's
// cache on first use and never installed. Its only disk is an initramfs, which has
// the program, the working folder's testdata, and each --file, at the paths that
// they have here. Three serial ports carry the kernel's log, the program's output,
// and at the end an archive of the results.
//
// It needs qemu-system-x86_64, and apt-get on Debian for amd64. The processor is
// emulated, so use a guest to test behaviour, and never to measure speed.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"
)

// A job is one run of a program in the guest.
type job struct {
	command []string
	files   []string
	env     []string
	modules []string
	out     string
	memory  int
	timeout time.Duration
}

func main() {
	var j job
	pflag.StringArrayVar(&j.files, "file", nil, "a file or folder to copy into the guest")
	pflag.StringArrayVar(&j.env, "env", nil, "a variable to set, as NAME=VALUE, or to pass on, as NAME")
	pflag.StringSliceVar(&j.modules, "module", nil, "a kernel module to load, in addition to sctp")
	pflag.StringVar(&j.out, "out", "", "a folder that starts empty in the guest, and whose files are brought back")
	pflag.IntVar(&j.memory, "memory", 1024, "the guest's memory in MiB")
	pflag.DurationVar(&j.timeout, "timeout", 11*time.Minute, "when to stop the guest")
	pflag.CommandLine.SetInterspersed(false)
	pflag.Parse()
	j.command = pflag.Args()
	if len(j.command) == 0 {
		fmt.Fprintf(os.Stderr, "usage: guest [FLAG]... PROGRAM [ARGUMENT]...\n%s", pflag.CommandLine.FlagUsages())
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	status, err := j.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "guest:", err)
		os.Exit(1)
	}
	os.Exit(status)
}

// run returns the program's exit status.
func (j job) run(ctx context.Context) (int, error) {
	qemu, err := exec.LookPath("qemu-system-x86_64")
	if err != nil {
		return 0, errors.New("qemu-system-x86_64 is missing: install the package qemu-system-x86")
	}
	sys, err := cachedSystem(ctx)
	if err != nil {
		return 0, err
	}
	scratch, err := os.MkdirTemp("", "guest")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	if err := j.writeInitramfs(ctx, sys, scratch); err != nil {
		return 0, err
	}

	ctx, cancel := context.WithTimeoutCause(ctx, j.timeout, fmt.Errorf("stopped after %v: raise --timeout", j.timeout))
	defer cancel()
	machine := exec.CommandContext(ctx, qemu,
		// The guest's clock counts instructions, and skips idle time. So a busy host causes no timeouts in it.
		"-icount", "shift=1,sleep=off",
		// Without RDRAND, the first use of crypto/rand waits a second for entropy.
		"-accel", "tcg", "-cpu", "qemu64,+rdrand", "-m", strconv.Itoa(j.memory),
		"-nodefaults", "-nic", "none", "-display", "none", "-no-reboot",
		"-serial", "file:kernel.log", "-serial", "stdio", "-serial", "file:results.tgz",
		"-kernel", sys.kernel, "-initrd", "initramfs", "-append", "console=ttyS0 quiet panic=-1 mitigations=off random.trust_cpu=on")
	machine.Dir = scratch
	machine.Stdout = os.Stdout
	machine.Stderr = os.Stderr
	err = machine.Run()
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	if err != nil {
		return 0, fmt.Errorf("qemu: %w", err)
	}
	return j.collect(ctx, sys, scratch)
}

// collect unpacks what the guest sent back, and returns the exit status in it.
func (j job) collect(ctx context.Context, sys system, scratch string) (int, error) {
	if _, err := output(ctx, scratch, sys.busybox, "tar", "xzf", "results.tgz"); err != nil {
		log, _ := os.ReadFile(filepath.Join(scratch, "kernel.log"))
		return 0, fmt.Errorf("the guest stopped without a result (%w); its console says:\n%s", err, log)
	}
	if j.out != "" {
		if err := copyTree(filepath.Join(scratch, "results", "out"), j.out); err != nil {
			return 0, err
		}
	}
	status, err := os.ReadFile(filepath.Join(scratch, "results", "status"))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(status)))
}

// output runs a tool in a folder, and returns what it prints.
func output(ctx context.Context, dir, tool string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, tool, args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", cmd, err, strings.TrimSpace(stderr.String()))
	}
	return string(stdout), nil
}
