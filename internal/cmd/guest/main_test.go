//go:build guest

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func script(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "it's a script")
	if err := os.WriteFile(path, []byte("#!/bin/sh -e\n"+text), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestJob(t *testing.T) {
	t.Setenv("PASSED", "on")
	t.Setenv("HIDDEN", "secret")
	const argument = `$HOME 'a' "b" \n *`
	out, file := t.TempDir(), script(t, "echo copied")
	j := job{
		command: []string{script(t, `exec >"$1/report"; "$2"; echo "$3" $PASSED $SET $HIDDEN; ls /sys/class/net; exit 7`), out, file, argument},
		files:   []string{file},
		env:     []string{"PASSED", "SET=here"},
		out:     out,
		memory:  512,
		timeout: 5 * time.Minute,
	}
	status, err := j.run(t.Context())
	if status != 7 || err != nil {
		t.Fatalf("got status %d and %v, want 7", status, err)
	}
	got, err := os.ReadFile(filepath.Join(out, "report"))
	if want := "copied\n" + argument + " on here\nlo\n"; string(got) != want {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

// A guest that does not report must never pass for a success.
func TestFailures(t *testing.T) {
	for want, j := range map[string]job{
		"without a result": {command: []string{script(t, "poweroff -f")}, timeout: 5 * time.Minute},
		"raise --timeout":  {command: []string{script(t, "sleep 1000")}, timeout: time.Second},
		"no module nosuch": {command: []string{script(t, "")}, modules: []string{"nosuch"}},
	} {
		j.memory = 512
		if _, err := j.run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
