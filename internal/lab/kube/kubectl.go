package kube

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A Cluster is one context and namespace of the user's kubectl. [Find] fixes both, so a
// user who switches context during a run does not redirect it.
type Cluster struct {
	Context, Namespace string
	Notice             func(string) // shows the user a message at once
}

// A kubeconfig is the part that we need of the output of `kubectl config view --minify`.
type kubeconfig struct {
	Contexts []struct {
		Name    string
		Context struct{ Namespace string }
	}
	Clusters []struct{ Cluster struct{ Server string } }
}

func (k *kubeconfig) namesServer() bool {
	return len(k.Contexts) == 1 && len(k.Clusters) == 1 && k.Clusters[0].Cluster.Server != ""
}

// Find asks kubectl which cluster it would use. An empty context or namespace means kubectl's default.
func Find(ctx context.Context, kubeContext, namespace string, notice func(string)) (*Cluster, error) {
	if _, err := exec.LookPath("kubectl"); err != nil {
		return nil, errors.New("kubectl is not on the PATH, and busyhour reaches Kubernetes through it; " +
			"install it, or see the manifests with --dry-run")
	}

	c := &Cluster{Context: kubeContext, Notice: notice}
	var config kubeconfig
	err := c.kubectlJSON(ctx, &config, "", "config", "view", "--minify")
	switch {
	case err == nil && config.namesServer():
		current := config.Contexts[0]
		c.Context = current.Name
		c.Namespace = cmp.Or(namespace, current.Context.Namespace, "default")
	case kubeContext == "" && inPod():
		c.Namespace = namespace // kubectl uses the pod's own account, and by default its namespace
	default:
		// Without a configuration, kubectl would send everything to localhost:8080.
		return nil, fmt.Errorf("kubectl has no cluster to use (%w); choose one with 'kubectl config use-context', or --context",
			cmp.Or(err, errors.New("its context names no server")))
	}
	return c, nil
}

// inPod reports whether this process runs in a pod that has a service account.
func inPod() bool {
	_, err := os.Stat("/var/run/secrets/kubernetes.io/serviceaccount/token")
	return err == nil && os.Getenv("KUBERNETES_SERVICE_HOST") != ""
}

// command returns a kubectl command for the cluster's context and namespace.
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

// kubectl runs one short command, and returns its standard output. It passes the API
// server's warnings on to the user.
func (c *Cluster) kubectl(ctx context.Context, input string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()

	var stderr bytes.Buffer
	cmd := c.command(ctx, args...)
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = &stderr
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

// kubectlJSON runs one short command, and decodes the object that it prints.
func (c *Cluster) kubectlJSON(ctx context.Context, into any, input string, args ...string) error {
	out, err := c.kubectl(ctx, input, append(args, "--output=json")...)
	if err != nil {
		return err
	}
	return json.Unmarshal(out, into)
}

// kubectlError makes an error of what a failed kubectl printed, or of err if it printed nothing.
func kubectlError(verb, stderr string, err error) error {
	var messages []string
	for line := range strings.Lines(stderr) {
		line = strings.TrimSpace(line)
		isLogLine := strings.Contains(line, ".go:") // kubectl's own log names its source files
		if line != "" && !isLogLine {
			messages = append(messages, strings.TrimPrefix(line, "error: "))
		}
	}

	text := cmp.Or(strings.Join(messages, " "), fmt.Sprint(err))
	if strings.Contains(text, " cannot ") && strings.Contains(text, "forbidden") {
		text += rightsAdvice
	}
	return fmt.Errorf("kubectl %s: %s", verb, text)
}

// rightsAdvice ends every error about a missing permission.
const rightsAdvice = "; docs/kubernetes.md lists the rights that busyhour needs"
