//go:build cluster && linux

package kube_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/moby/spdystream"

	"github.com/busyhour/busyhour/internal/measure"
)

// A node stands in for the scheduler, the kubelets and metrics-server. It runs
// each pod's command as a local process, sets its status, and serves its log and
// its ports. It has one image, "busyhour", and no labels.
type node struct {
	*plane
	tb      testing.TB
	program string
	dir     string
	pods    sync.Map // of *container, by NAMESPACE/NAME
	before  sync.Map // of func(*container), by namespace: what happens before its pods start
}

const nodes = 4

type podSpec struct {
	Metadata struct {
		Name, Namespace, UID, ResourceVersion, DeletionTimestamp string
		Annotations                                              map[string]string
	}
	Spec struct {
		NodeSelector map[string]string
		Containers   []struct {
			Name, Image, WorkingDir string
			Command, Args           []string
			Env                     []struct{ Name, Value string }
			EnvFrom                 []struct{ SecretRef struct{ Name string } }
			VolumeMounts            []struct{ Name, MountPath string }
		}
		Volumes []struct {
			Name      string
			Secret    *struct{ SecretName string }
			ConfigMap *struct {
				Name  string
				Items []struct {
					Key, Path string
					Mode      os.FileMode
				}
			}
		}
	}
}

// A container is a pod on the node.
type container struct {
	podSpec
	index      int
	path, root string // in the API, and on disk
	deleted    context.Context
	delete     func()
	ended      chan struct{}
	followed   atomic.Bool
	replay     string // if set, it runs nothing, and this is its log

	mu      sync.Mutex
	process *os.Process
}

func (c *container) log() string {
	text, _ := os.ReadFile(filepath.Join(c.root, "log"))
	return string(text)
}

func (c *container) signal(s os.Signal) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.process != nil && c.process.Signal(s) == nil
}

func startNode(tb testing.TB, p *plane, program string) *node {
	n := &node{plane: p, tb: tb, program: program, dir: tb.TempDir()}
	mux := http.NewServeMux()
	mux.HandleFunc("/containerLogs/{namespace}/{pod}/{container}", n.serveLog)
	mux.HandleFunc("/portForward/{namespace}/{pod}", forwardPorts)
	kubelet := httptest.NewTLSServer(mux)
	for i := range nodes {
		check(tb, p.call("POST", "/api/v1/nodes", fmt.Sprintf(`{metadata: {name: node%d}, status: {addresses: [{type: InternalIP, address: 127.0.0.1}],
			daemonEndpoints: {kubeletEndpoint: {Port: %s}}}}`, i, portOf(kubelet.URL)), nil))
	}
	check(tb, p.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", `
metadata: {name: pods.metrics.k8s.io, annotations: {api-approved.kubernetes.io: "unapproved, a stand-in"}}
spec:
  group: metrics.k8s.io
  scope: Namespaced
  names: {plural: pods, singular: podmetrics, kind: PodMetrics}
  versions: [{name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
`, nil))

	var running sync.WaitGroup
	running.Go(func() {
		// The server ends a watch that falls behind. Any version will do to begin with.
		version := "0"
		for tb.Context().Err() == nil {
			version = n.watch(version, &running)
			time.Sleep(50 * time.Millisecond)
		}
	})
	tb.Cleanup(func() {
		running.Wait()
		kubelet.Close()
	})
	return n
}

// watch starts and stops pods as they come and go, and returns the version to go on from.
func (n *node) watch(version string, running *sync.WaitGroup) string {
	changes, err := n.open("GET", "/api/v1/pods?watch=true&resourceVersion="+version, nil)
	if err != nil {
		return "0"
	}
	defer changes.Close()
	defer context.AfterFunc(n.tb.Context(), func() { changes.Close() })()
	events := json.NewDecoder(changes)
	for {
		var event struct {
			Type   string
			Object podSpec
		}
		if events.Decode(&event) != nil {
			return version
		}
		if event.Type == "ERROR" {
			return "0"
		}
		c, isNew := n.containerOf(event.Object)
		version = event.Object.Metadata.ResourceVersion
		if event.Object.Metadata.DeletionTimestamp != "" || event.Type == "DELETED" {
			c.delete()
		}
		if isNew {
			running.Go(func() { n.run(c) })
		}
	}
}

func (n *node) containerOf(pod podSpec) (c *container, isNew bool) {
	meta := pod.Metadata
	c = &container{podSpec: pod, ended: make(chan struct{})}
	c.path = "/api/v1/namespaces/" + meta.Namespace + "/pods/" + meta.Name
	c.root = filepath.Join(n.dir, meta.Namespace, meta.Name)
	c.index, _ = strconv.Atoi(meta.Annotations["batch.kubernetes.io/job-completion-index"])
	c.deleted, c.delete = context.WithCancel(n.tb.Context())
	known, was := n.pods.LoadOrStore(meta.Namespace+"/"+meta.Name, c)
	return known.(*container), !was
}

// run takes a pod through its life. It ignores the errors of its requests, which fail only once the pod is gone.
func (n *node) run(c *container) {
	defer n.removeWhenDeleted(c)
	if !n.schedule(c) {
		return
	}
	if before, ok := n.before.Load(c.Metadata.Namespace); ok {
		before.(func(*container))(c)
	}

	switch {
	case c.Spec.Containers[0].Image != "busyhour":
		n.setStatus(c, "Pending", object{"waiting": object{"reason": "ImagePullBackOff", "message": "Back-off pulling image"}})
	case c.replay != "":
		write(n.tb, c.root, "log", c.replay)
		n.terminate(c, 0)
	default:
		n.runCommand(c)
	}
}

// schedule binds a pod to a node. It returns false for a pod with a node selector, since no node has labels.
func (n *node) schedule(c *container) bool {
	if c.Spec.NodeSelector != nil {
		_ = n.call("PATCH", c.path+"/status", object{"status": object{"conditions": []object{
			{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "0/4 nodes are available"},
		}}}, nil)
		return false
	}
	binding := fmt.Sprintf("{metadata: {name: %s}, target: {name: node%d}}", c.Metadata.Name, c.index%nodes)
	_ = n.call("POST", c.path+"/binding", binding, nil)
	return true
}

// runCommand runs the pod's command until it exits. Deleting the pod sends it SIGTERM.
func (n *node) runCommand(c *container) {
	cmd, err := n.prepare(c)
	if err == nil {
		c.mu.Lock()
		err = cmd.Start()
		c.process = cmd.Process
		c.mu.Unlock()
		cmd.Stdout.(*os.File).Close()
	}
	if err != nil {
		n.setStatus(c, "Pending", object{"waiting": object{"reason": "ContainerCreating"}})
		_ = n.call("POST", "/api/v1/namespaces/"+c.Metadata.Namespace+"/events", object{
			"metadata": object{"name": c.Metadata.Name}, "type": "Warning", "reason": "FailedMount", "message": err.Error(),
			"involvedObject": object{
				"kind": "Pod", "namespace": c.Metadata.Namespace, "name": c.Metadata.Name, "uid": c.Metadata.UID,
			},
		}, nil)
		return
	}

	n.setStatus(c, "Running", object{"running": object{}})
	stopSignal := context.AfterFunc(c.deleted, func() { c.signal(syscall.SIGTERM) })
	defer stopSignal()
	_ = cmd.Wait()

	code := cmd.ProcessState.ExitCode()
	if code < 0 {
		const killedBySignal = 128
		code = killedBySignal + int(cmd.ProcessState.Sys().(syscall.WaitStatus).Signal())
	}
	n.terminate(c, code)
}

// terminate ends the pod's log, and sets its final status.
func (n *node) terminate(c *container, exitCode int) {
	close(c.ended)
	phase, reason := "Succeeded", "Completed"
	if exitCode != 0 {
		phase, reason = "Failed", "Error"
	}
	n.setStatus(c, phase, object{"terminated": object{"exitCode": exitCode, "reason": reason}})
}

func (n *node) setStatus(c *container, phase string, state object) {
	_ = n.call("PATCH", c.path+"/status", object{"status": object{"phase": phase, "containerStatuses": []object{
		{"name": c.Spec.Containers[0].Name, "image": c.Spec.Containers[0].Image, "state": state},
	}}}, nil)
}

// removeWhenDeleted waits until the pod is deleted, and then completes the deletion, as a kubelet does.
func (n *node) removeWhenDeleted(c *container) {
	<-c.deleted.Done()
	if n.tb.Context().Err() == nil {
		_ = n.call("DELETE", c.path+"?gracePeriodSeconds=0", nil, nil)
	}
}

// prepare lays out a pod's volumes under its root, and points its command there.
func (n *node) prepare(c *container) (*exec.Cmd, error) {
	spec := c.Spec.Containers[0]
	env := map[string]string{"JOB_COMPLETION_INDEX": strconv.Itoa(c.index), "PATH": "/usr/bin:/bin", "TMPDIR": "/tmp"}
	for _, from := range spec.EnvFrom {
		data, err := n.dataOf(c, "secrets", from.SecretRef.Name)
		if err != nil {
			return nil, err
		}
		for name, value := range data {
			env[name] = string(value)
		}
	}
	for _, v := range spec.Env {
		env[v.Name] = cmp.Or(v.Value, env[v.Name])
	}
	if err := n.mount(c); err != nil {
		return nil, err
	}

	words := append([]string{n.program}, spec.Args...)
	for i, word := range words {
		words[i] = strings.Replace(expand(word, env), "=/secrets/", "="+c.root+"/secrets/", 1)
	}
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = filepath.Join(c.root, spec.WorkingDir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	for name, value := range env {
		if value == "/tmp" {
			value = c.root + value
		}
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	log, err := os.Create(filepath.Join(c.root, "log"))
	cmd.Stdout, cmd.Stderr = log, log
	return cmd, err
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand follows the rule in the API's description of a container's args.
func expand(word string, env map[string]string) string {
	return reference.ReplaceAllStringFunc(word, func(found string) string {
		if found == "$$" {
			return "$"
		}
		return cmp.Or(env[found[2:len(found)-1]], found)
	})
}

func (n *node) mount(c *container) error {
	dirs := map[string]string{}
	for _, m := range c.Spec.Containers[0].VolumeMounts {
		dirs[m.Name] = filepath.Join(c.root, m.MountPath)
	}
	err := os.MkdirAll(filepath.Join(c.root, "tmp"), 0o777)
	put := func(path string, data []byte, mode os.FileMode) {
		// A fork elsewhere in this process would hold a program open for writing.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
		err = cmp.Or(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, cmp.Or(mode, 0o444)))
	}
	for _, v := range c.Spec.Volumes {
		if v.ConfigMap != nil {
			data, missing := n.dataOf(c, "configmaps", v.ConfigMap.Name)
			for _, item := range v.ConfigMap.Items {
				put(filepath.Join(dirs[v.Name], item.Path), data[item.Key], item.Mode)
			}
			err = cmp.Or(err, missing)
		} else if v.Secret != nil {
			data, missing := n.dataOf(c, "secrets", v.Secret.SecretName)
			for key, value := range data {
				put(filepath.Join(dirs[v.Name], key), value, 0)
			}
			err = cmp.Or(err, missing)
		}
	}
	return err
}

func (n *node) dataOf(c *container, kind, name string) (map[string][]byte, error) {
	path := "/api/v1/namespaces/" + c.Metadata.Namespace + "/" + kind + "/" + name
	if kind == "secrets" {
		var secret struct{ Data map[string][]byte }
		if n.call("GET", path, nil, &secret) != nil {
			return nil, fmt.Errorf("secret %q not found", name)
		}
		return secret.Data, nil
	}
	config := struct {
		Data       map[string]string
		BinaryData map[string][]byte
	}{BinaryData: map[string][]byte{}}
	err := n.call("GET", path, nil, &config)
	for key, text := range config.Data {
		config.BinaryData[key] = []byte(text)
	}
	return config.BinaryData, err
}

// publishMetrics gives the metrics API one reading of a pod.
func (n *node) publishMetrics(c *container) error {
	c.mu.Lock()
	usage, err := measure.Sample(c.process.Pid)
	c.mu.Unlock()
	return cmp.Or(err, n.call("POST", "/apis/metrics.k8s.io/v1beta1/namespaces/"+c.Metadata.Namespace+"/pods", object{
		"apiVersion": "metrics.k8s.io/v1beta1", "kind": "PodMetrics",
		"metadata": object{"name": c.Metadata.Name}, "timestamp": time.Now(),
		"containers": []object{{"name": c.Spec.Containers[0].Name, "usage": object{"memory": fmt.Sprint(usage.RSS>>10, "Ki")}}},
	}, nil))
}

func (n *node) serveLog(w http.ResponseWriter, r *http.Request) {
	found, _ := n.pods.Load(r.PathValue("namespace") + "/" + r.PathValue("pod"))
	c := found.(*container)
	log, err := os.Open(filepath.Join(c.root, "log"))
	if err != nil {
		http.Error(w, "the container is waiting to start", http.StatusBadRequest)
		return
	}
	defer log.Close()
	c.followed.Store(true)
	for follow := r.FormValue("follow") == "true"; ; {
		_, _ = io.Copy(w, log)
		w.(http.Flusher).Flush()
		if !follow {
			return
		}
		select {
		case <-c.ended:
			follow = false
		case <-r.Context().Done():
			return
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// forwardPorts speaks the kubelet's protocol: for each connection a stream of
// data, and one for an error. Every pod's network is this machine's loopback.
func forwardPorts(w http.ResponseWriter, _ *http.Request) {
	conn, _, err := w.(http.Hijacker).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	fmt.Fprint(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\n"+
		"Upgrade: SPDY/3.1\r\nX-Stream-Protocol-Version: portforward.k8s.io\r\n\r\n")
	session, err := spdystream.NewConnection(conn, true)
	if err != nil {
		return
	}
	session.Serve(func(s *spdystream.Stream) {
		isData := s.Headers().Get("streamType") == "data"
		if s.SendReply(http.Header{}, !isData) != nil || !isData {
			return
		}
		go func() {
			defer s.Close()
			port, err := net.Dial("tcp", "127.0.0.1:"+s.Headers().Get("port"))
			if err != nil {
				return
			}
			go func() {
				_, _ = io.Copy(port, s)
				port.Close()
			}()
			_, _ = io.Copy(s, port)
		}()
	})
}
