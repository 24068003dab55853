package trial

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"
)

const envListen = "TRIAL_TEST_LISTEN"

// TestMain lets the test binary be a service that only listens.
func TestMain(m *testing.M) {
	if addr := os.Getenv(envListen); addr != "" {
		l, err := net.Listen("tcp", addr)
		for err == nil {
			_, err = l.Accept()
		}
		fmt.Println(err)
		os.Exit(1)
	}
	m.Run()
}

func TestServiceBehindAWrapper(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil || runtime.GOOS != "linux" {
		t.Skip("it needs Linux and sh")
	}
	addr, err := FreeAddr()
	if err != nil {
		t.Fatal(err)
	}
	asked, begun := 0, time.Now()
	launch := Launch{
		Command: []string{"sh", "-c", `WRAPPED=yes "$0"; exit`,
			os.Args[0]}, Env: []string{envListen + "=" + addr}, Addr: addr, Timeout: time.Minute,
		Probe: func(context.Context) error {
			asked++
			if asked < 2 {
				return errors.New("it says 503")
			}
			return nil
		},
	}
	s, err := launch.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	found := s.Listener()
	if asked != 2 || found.PID == s.child.pid() || !strings.Contains(fmt.Sprint(found.Env), "WRAPPED=yes") ||
		found.Started.After(time.Now()) || begun.Sub(found.Started) > time.Minute {
		t.Errorf("asked %d times, and found process %d, started at %v", asked, found.PID, found.Started)
	}
	if err := s.Stop(); err != nil || accepts(t.Context(), addr) {
		t.Errorf("it was not stopped cleanly: %v", err)
	}
}
