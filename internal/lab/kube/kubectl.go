package kube

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A Cluster is one context and namespace of the user's kubectl. Both are fixed
// when it is found, so that switching context during a run redirects nothing.
type Cluster struct {
	Context, Namespace string
	Notice             func(string) // is told what the user should know at once
}

// Find asks kubectl which cluster it would use. Either name may be "".
func Find(ctx context.Context, kubeContext, namespace string, notice func(string)) (*Cluster, error) {
	if _, err := exec.LookPath("kubectl"); err != nil {
		return nil, errors.New("kubectl is not on the PATH, and busyhour reaches Kubernetes through it; install it, or see the manifests with --dry-run")
	}
	c := &Cluster{Context: kubeContext, Notice: notice}
	var config struct {
		Contexts []struct {
			Name    string
			Context struct{ Namespace string }
		}
		Clusters []struct{ Cluster struct{ Server string } }
	}
	err := c.kubectlJSON(ctx, &config, "", "config", "view", "--minify")
	switch {
	case err == nil && len(config.Contexts) == 1 && len(config.Clusters) == 1 && config.Clusters[0].Cluster.Server != "":
		c.Context, c.Namespace = config.Contexts[0].Name, cmp.Or(namespace, config.Contexts[0].Context.Namespace, "default")
	case kubeContext == "" && inPod():
		c.Namespace = namespace // kubectl then uses the pod's own account and namespace
	default:
		// Left to itself, kubectl would send everything to localhost:8080.
		return nil, fmt.Errorf("kubectl has no cluster to use (%w); choose one with 'kubectl config use-context', or --context",
			cmp.Or(err, errors.New("its context names no server")))
	}
	return c, nil
}

func inPod() bool {
	_, err := os.Stat("/var/run/secrets/kubernetes.io/serviceaccount/token")
	return err == nil && os.Getenv("KUBERNETES_SERVICE_HOST") != ""
}

func (c *Cluster) command(ctx context.Context, args ...string) *exec.Cmd {
	if c.Context != "" {
		args = append(args, "--context="+c.Context)
	}
	if c.Namespace != "" {
		args = append(args, "--namespace="+c.Namespace)
	}
	cmd := exec.CommandContext(ctx, "kubectl", args...)
	cmd.WaitDelay = time.Second // a credential plugin may outlive it, and hold its output open
	return cmd
}

// kubectl runs one short command, and returns what it printed.
func (c *Cluster) kubectl(ctx context.Context, input string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := c.command(ctx, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, kubectlError(args[0], stderr.String(), cmp.Or(ctx.Err(), err))
	}
	for line := range strings.Lines(stderr.String()) {
		if warning, ok := strings.CutPrefix(strings.TrimSpace(line), "Warning: "); ok {
			c.Notice("Kubernetes says: " + warning)
		}
	}
	return out, nil
}

func (c *Cluster) kubectlJSON(ctx context.Context, into any, input string, args ...string) error {
	out, err := c.kubectl(ctx, input, append(args, "--output=json")...)
	if err != nil {
		return err
	}
	return json.Unmarshal(out, into)
}

// kubectlError words a failure as kubectl did, without the lines of its own log.
func kubectlError(verb, stderr string, err error) error {
	var said []string
	for line := range strings.Lines(stderr) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.Contains(line, ".go:") {
			said = append(said, strings.TrimPrefix(line, "error: "))
		}
	}
	text := cmp.Or(strings.Join(said, " "), fmt.Sprint(err))
	if strings.Contains(text, " cannot ") && strings.Contains(text, "forbidden") {
		text += rightsAdvice
	}
	return fmt.Errorf("kubectl %s: %s", verb, text)
}

const rightsAdvice = "; docs/kubernetes.md lists the rights that busyhour needs"

// A helper is a kubectl that serves us until it is stopped.
type helper struct {
	stop  func()
	ended chan struct{}
	err   error // why, once it has ended
}

// startHelper returns once kubectl says that it is ready, with what it said.
func (c *Cluster) startHelper(ctx context.Context, args ...string) (*helper, string, error) {
	life, kill := context.WithCancel(context.WithoutCancel(ctx))
	h := &helper{ended: make(chan struct{})}
	h.stop = func() { kill(); <-h.ended }

	var stderr tail
	stdout, pipe := io.Pipe()
	cmd := c.command(life, args...)
	cmd.Stdout, cmd.Stderr = pipe, &stderr
	shelter(cmd)
	if err := cmd.Start(); err != nil {
		kill()
		return nil, "", err
	}
	go func() {
		err := cmd.Wait()
		h.err = kubectlError(args[0], stderr.String(), cmp.Or(err, errors.New("it ended")))
		pipe.Close()
		close(h.ended)
	}()

	starting, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	defer context.AfterFunc(starting, kill)()
	line, err := bufio.NewReader(stdout).ReadString('\n')
	go func() { _, _ = io.Copy(io.Discard, stdout) }()
	if err != nil {
		h.stop()
		return nil, "", h.err
	}
	return h, strings.TrimSpace(line), nil
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(b []byte) (int, error) {
	const kept = 2 << 10
	*t = append(*t, b[max(0, len(b)-kept):]...)
	*t = (*t)[max(0, len(*t)-kept):]
	return len(b), nil
}

func (t tail) String() string { return strings.ToValidUTF8(strings.TrimSpace(string(t)), "\uFFFD") }
