//go:build cluster && linux

package kube_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// A user has a namespace and a folder of their own.
type user struct {
	testing.TB
	node                       *node
	namespace, dir, kubeconfig string
	bystanders                 int // objects in the namespace that are not busyhour's
}

func newUser(tb testing.TB, n *node, namespace string) *user {
	n.addNamespace(tb, namespace)
	return &user{TB: tb, node: n, namespace: namespace, dir: tb.TempDir(), kubeconfig: n.kubeconfig(tb, "busyhour", namespace)}
}

func (u *user) path(group, kind string) string {
	return group + "/namespaces/" + u.namespace + "/" + kind
}

func (u *user) create(group, kind, yaml string) {
	check(u, u.node.call("POST", u.path(group, kind), yaml, nil))
}

func (u *user) count(kind string) int {
	group := "/api/v1"
	if kind == "jobs" {
		group = "/apis/batch/v1"
	}
	var list struct{ Items []json.RawMessage }
	check(u, u.node.call("GET", u.path(group, kind), nil, &list))
	return len(list.Items)
}

func (u *user) containers() (all []*container) {
	for _, c := range u.node.pods.Range {
		if c := c.(*container); c.Metadata.Namespace == u.namespace {
			all = append(all, c)
		}
	}
	return all
}

// pod returns a pod with some index, once its command has started.
func (u *user) pod(index int) (found *container) {
	eventually(u, fmt.Sprint("pod ", index, " starts"), func() bool {
		for _, c := range u.containers() {
			c.mu.Lock()
			if c.index == index && c.process != nil {
				found = c
			}
			c.mu.Unlock()
		}
		return found != nil
	})
	return found
}

func (u *user) awaitFollowing(pods int) {
	for i := range pods {
		eventually(u, "the log is followed", u.pod(i).followed.Load)
	}
}

func startOf(c *container) time.Time {
	_, text, _ := strings.Cut(strings.Join(c.Spec.Containers[0].Args, " "), "--start-at=")
	start, _ := time.Parse(time.RFC3339, strings.Fields(text)[0])
	return start
}

func (u *user) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(u.dir, name))
	return string(text)
}

func (u *user) records(folder string) []measure.Record {
	results, err := measure.Load(filepath.Join(u.dir, folder))
	check(u, err)
	return results.Records
}

func (u *user) expect(text string, patterns ...string) {
	u.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			u.Errorf("found no %s in:\n%.6000s", pattern, shorten(text))
		}
	}
}

func shorten(text string) string { return regexp.MustCompile(`x{100,}`).ReplaceAllString(text, "x...") }

// serve starts a server beside the cluster. Stopping it gives the rest of its output.
func (u *user) serve(args ...string) (addr string, stop func() string) {
	cmd := exec.Command(u.node.program, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	pipe, err := cmd.StdoutPipe()
	check(u, err)
	check(u, cmd.Start())
	out := bufio.NewReader(pipe)
	line, err := out.ReadString('\n')
	check(u, err)
	stop = sync.OnceValue(func() string {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		rest, _ := io.ReadAll(out)
		_ = cmd.Wait()
		return string(rest)
	})
	u.Cleanup(func() { stop() })
	return strings.Fields(line)[2], stop
}

// A command is busyhour, with its output in a file.
type command struct {
	*exec.Cmd
	u *user
}

// start gives busyhour no way to any cluster but the test's.
func (u *user) start(line string) *command {
	out, err := os.CreateTemp(u.dir, "output")
	check(u, err)
	defer out.Close()
	cmd := exec.CommandContext(u.Context(), u.node.program, strings.Fields(line)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = u.dir, out, out
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + u.dir, "KUBECONFIG=" + u.kubeconfig}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	check(u, cmd.Start())
	return &command{cmd, u}
}

func (u *user) run(status int, line string) *command {
	u.Helper()
	return u.start(line).wait(status)
}

func (c *command) text() string { return c.u.read(filepath.Base(c.Stdout.(*os.File).Name())) }

func (c *command) wait(status int) *command {
	c.u.Helper()
	_ = c.Wait()
	if c.ProcessState.ExitCode() != status {
		c.u.Fatalf("%s: %v, want status %d:\n%s", c.Args[1:], c.ProcessState, status, shorten(c.text()))
	}
	if testing.Verbose() {
		c.u.Logf("%s\n%s", c.Args[1:], shorten(c.text()))
	}
	return c
}

func (c *command) says(patterns ...string) *command {
	c.u.Helper()
	c.u.expect(c.text(), patterns...)
	return c
}
