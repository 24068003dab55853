//go:build unix

package cli_test

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func TestAResultOutlivesItsTerminal(t *testing.T) {
	signals := []os.Signal{syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	for _, ending := range signals {
		loading := make(chan struct{})
		began := sync.OnceFunc(func() { close(loading) })
		service := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { began() }))
		t.Cleanup(service.Close)

		out := t.TempDir()
		cmd := exec.CommandContext(t.Context(), "busyhour", "http", "load", service.URL, "--rate", "100", "--duration", "1m", "--out", out)
		reader, err := cmd.StdoutPipe()
		if err != nil {
			t.Fatal(err)
		}
		cmd.Stderr = cmd.Stdout
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		reader.Close()
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		select {
		case <-loading:
			_ = cmd.Process.Signal(ending)
			err = <-ended
		case err = <-ended:
		}
		if saved, _ := os.ReadFile(filepath.Join(out, "results.jsonl")); !strings.Contains(string(saved), `"reason":"interrupted"`) {
			t.Errorf("after %v it ended with %v, and saved %q", ending, err, saved)
		}
	}
}

func TestDecodeEndsWhileItsInputIsStillOpen(t *testing.T) {
	spec := filepath.Join(t.TempDir(), "m.asn")
	if err := os.WriteFile(spec, []byte("M DEFINITIONS ::= BEGIN N ::= INTEGER (0..4294967295) END"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, ending := range []syscall.Signal{syscall.SIGPIPE, syscall.SIGINT} {
		if signal.Ignored(ending) { // as in a shell's background job
			continue
		}
		cmd := exec.CommandContext(t.Context(), "busyhour", "asn1", "decode", "--spec", spec, "--type", "N", "--rule", "uper", "--from", "hex")
		var complaints strings.Builder
		cmd.Stderr = &complaints
		in, inErr := cmd.StdinPipe()
		out, outErr := cmd.StdoutPipe()
		if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
			t.Fatal(err)
		}
		fmt.Fprintln(in, "00000007")
		if line, err := bufio.NewReader(out).ReadString('\n'); line != "7\n" {
			t.Fatalf("the first line is %q, with %v", line, err)
		}
		if ending == syscall.SIGPIPE {
			out.Close()
			fmt.Fprintln(in, "00000008")
		} else {
			_ = cmd.Process.Signal(ending)
		}
		err := cmd.Wait()
		if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != ending || complaints.Len() > 0 {
			t.Errorf("for %v it ended with %v, and said %q", ending, err, &complaints)
		}
	}
}
