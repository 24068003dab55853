//go:build cluster && linux

package kube_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/corpus"
)

// A plane is Kubernetes' own control plane on loopback, without the scheduler. Its
// users are admin, and one for each Role in the documentation, named as the Role is.
type plane struct {
	dir, url string
	secret   string // begins every user's token
	client   *http.Client
}

var users = []string{"admin", "busyhour", "busyhour-pod"}

func startPlane(tb testing.TB) *plane {
	for _, program := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kubectl"} {
		if _, err := exec.LookPath(program); err != nil {
			corpus.Missing(tb, program+" on the PATH; conda-forge has etcd, kubernetes-server and kubernetes-client")
		}
	}
	etcd, peers, api := freeAddr(tb), freeAddr(tb), freeAddr(tb)
	p := &plane{dir: tb.TempDir(), url: "https://" + api, secret: rand.Text()}
	// The server makes its own certificate as it starts.
	p.client = &http.Client{
		Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, ForceAttemptHTTP2: true},
	}

	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(tb, err)
	der, err := x509.MarshalECPrivateKey(key)
	check(tb, err)
	keyFile := write(tb, p.dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})))
	tokens := ""
	for _, user := range users {
		group := "users"
		if user == "admin" {
			group = "system:masters"
		}
		tokens += fmt.Sprintf("%s%s,%[2]s,%[2]s,%s\n", p.secret, user, group)
	}

	p.daemon(tb, "etcd", "--data-dir="+filepath.Join(p.dir, "data"), "--unsafe-no-fsync",
		"--listen-client-urls=http://"+etcd, "--advertise-client-urls=http://"+etcd,
		"--listen-peer-urls=http://"+peers, "--initial-advertise-peer-urls=http://"+peers, "--initial-cluster=default=http://"+peers)
	p.daemon(tb, "kube-apiserver", "--etcd-servers=http://"+etcd, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1",
		"--secure-port="+portOf(api), "--cert-dir="+p.dir, "--service-account-key-file="+keyFile,
		"--service-account-signing-key-file="+keyFile,
		"--service-account-issuer="+p.url, "--service-cluster-ip-range=10.0.0.0/24",
		"--token-auth-file="+write(tb, p.dir, "tokens.csv", tokens),
		"--authorization-mode=RBAC", "--disable-admission-plugins=ServiceAccount", "--endpoint-reconciler-type=none",
		"--kubelet-preferred-address-types=InternalIP")
	eventually(tb, "the API server is ready", func() bool { return p.call("GET", "/readyz", nil, nil) == nil })
	p.daemon(tb, "kube-controller-manager", "--kubeconfig="+p.kubeconfig(tb, "admin", "default"),
		"--controllers=job,garbagecollector",
		"--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=500")
	return p
}

func (p *plane) daemon(tb testing.TB, program string, args ...string) {
	log, err := os.Create(filepath.Join(p.dir, program+".log"))
	check(tb, err)
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.Env = []string{"HOME=" + p.dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	check(tb, cmd.Start())
	tb.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		log.Close()
		if cmd.ProcessState.Exited() {
			text, _ := os.ReadFile(log.Name())
			tb.Errorf("%s ended by itself:\n%s", program, text[max(0, len(text)-2000):])
		}
	})
}

// kubeconfig writes one whose current context is the user's in a namespace. Its
// other context, "elsewhere", has the same server and the namespace "default".
func (p *plane) kubeconfig(tb testing.TB, user, namespace string) string {
	return write(tb, tb.TempDir(), "kubeconfig", fmt.Sprintf(`apiVersion: v1
kind: Config
clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: user, user: {token: %q}}]
contexts:
  - {name: test, context: {cluster: test, user: user, namespace: %q}}
  - {name: elsewhere, context: {cluster: test, user: user, namespace: default}}
current-context: test
`, p.url, filepath.Join(p.dir, "apiserver.crt"), p.secret+user, namespace))
}

type object = map[string]any

// open makes a request as admin. A body is YAML, or a value to send as JSON.
func (p *plane) open(method, path string, body any) (io.ReadCloser, error) {
	text, kind := []byte(nil), "application/json"
	if yaml, ok := body.(string); ok {
		text, kind = []byte(yaml), "application/yaml"
	} else if body != nil {
		text, _ = json.Marshal(body)
	}
	if method == http.MethodPatch {
		kind = "application/merge-patch+json"
	}
	req, err := http.NewRequest(method, p.url+path, bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Authorization": {"Bearer " + p.secret + "admin"}, "Content-Type": {kind}}
	resp, err := p.client.Do(req)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode >= 300 {
		defer resp.Body.Close()
		text, _ = io.ReadAll(resp.Body)
		return nil, fmt.Errorf("%s %s: %s", method, path, text)
	}
	return resp.Body, nil
}

func (p *plane) call(method, path string, body, into any) error {
	answer, err := p.open(method, path, body)
	if err != nil {
		return err
	}
	defer answer.Close()
	text, err := io.ReadAll(answer)
	if err != nil || into == nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// addNamespace makes one that admits only pods of the restricted standard, and
// gives each user the Role of the documentation in it.
func (p *plane) addNamespace(tb testing.TB, name string) {
	check(tb, p.call("POST", "/api/v1/namespaces",
		"metadata: {name: "+name+", labels: {pod-security.kubernetes.io/enforce: restricted}}", nil))
	page, err := os.ReadFile(filepath.Join(corpus.Repository(), "docs", "kubernetes.md"))
	check(tb, err)
	rbac := "/apis/rbac.authorization.k8s.io/v1/namespaces/" + name
	for _, role := range regexp.MustCompile("(?s)apiVersion: rbac.*?\n(?:---|```)").FindAllString(string(page), -1) {
		check(tb, p.call("POST", rbac+"/roles", strings.TrimRight(role, "-`"), nil))
	}
	for _, user := range users[1:] {
		check(tb, p.call("POST", rbac+"/rolebindings",
			fmt.Sprintf("{metadata: {name: %s}, roleRef: {kind: Role, name: %[1]s}, subjects: [{kind: User, name: %[1]s}]}", user),
			nil))
	}
}

// buildImage runs the Dockerfile's build command on a copy of what the build
// would be given, and returns the program.
func buildImage(tb testing.TB) string {
	root := corpus.Repository()
	dockerfile, err := os.ReadFile(filepath.Join(root, "Dockerfile"))
	check(tb, err)
	ignored, err := os.ReadFile(filepath.Join(root, ".dockerignore"))
	check(tb, err)
	command := regexp.MustCompile(`(?m)^RUN (.*go build.*)$`).FindSubmatch(dockerfile)
	if command == nil {
		tb.Fatal("the Dockerfile does not run go build")
	}
	// Always the same folder, so that Go's cache serves the next run.
	context := filepath.Join(root, ".cache", "image")
	check(tb, os.RemoveAll(context))
	check(tb, os.MkdirAll(context, 0o777))
	entries, err := os.ReadDir(root)
	check(tb, err)
	for _, entry := range entries {
		if name := entry.Name(); name != ".git" && !strings.Contains("\n"+string(ignored), "\n"+name+"\n") {
			check(tb, exec.Command("cp", "-R", filepath.Join(root, name), context).Run())
		}
	}
	build := exec.Command("sh", "-c", string(command[1]))
	build.Dir = context
	if out, err := build.CombinedOutput(); err != nil {
		tb.Fatalf("%s: %v\n%s", command[1], err, out)
	}
	program := filepath.Join(tb.TempDir(), "busyhour")
	check(tb, exec.Command("cp", filepath.Join(context, "busyhour"), program).Run())
	check(tb, os.RemoveAll(context))
	return program
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func write(tb testing.TB, dir, name, text string) string {
	path := filepath.Join(dir, name)
	check(tb, os.MkdirAll(filepath.Dir(path), 0o777))
	check(tb, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func freeAddr(tb testing.TB) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(tb, err)
	defer l.Close()
	return l.Addr().String()
}

func portOf(addr string) string { return addr[strings.LastIndexByte(addr, ':')+1:] }

func eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	deadline := time.Now().Add(3 * time.Minute)
	for !holds() {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting until %s", what)
		}
		time.Sleep(50 * time.Millisecond)
	}
}
