package peer

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
)

// BuildIdleGo compiles the bare Go program that holds idle goroutines into the
// user's cache, unless it is there, and returns its path.
func BuildIdleGo() (string, error) {
	goCommand, err := exec.LookPath("go")
	if err != nil {
		return "", fmt.Errorf("the go command is %w; install it from https://go.dev/dl", ErrMissing)
	}
	toolchain, err := identify(goCommand)
	if err != nil {
		return "", err
	}
	const program = "idle"
	c, err := cacheFor("go", toolchain+runtime.GOARCH, program)
	if err != nil {
		return "", err
	}
	err = c.fill(func(draft string) error {
		cmd := exec.Command(goCommand, "build", "-o", program, "idle.go")
		cmd.Dir = draft
		// The user's settings, such as -race in GOFLAGS, must not change what is measured.
		cmd.Env = append(cmd.Environ(), "GOENV=off", "GOFLAGS=", "GOEXPERIMENT=", "GOWORK=off", "GO111MODULE=off",
			"GOTOOLCHAIN=local", "CGO_ENABLED=0", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s build: %w: %s", goCommand, err, bytes.TrimSpace(out))
		}
		return nil
	})
	return filepath.Join(c.dir, program), err
}
