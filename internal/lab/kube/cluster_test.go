//go:build cluster && linux

package kube_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// TestCluster uses busyhour as a user would, against Kubernetes' control plane and
// a stand-in node, with no rights but those that the documentation lists.
func TestCluster(t *testing.T) {
	program := buildImage(t)
	n := startNode(t, startPlane(t), program)
	for name, test := range map[string]func(*user){
		"storm":        testStorm,
		"scenario":     testScenario,
		"killed":       testKilledPod,
		"evicted":      testEvictedPod,
		"interrupted":  testInterrupt,
		"suite":        testSuite,
		"failed-trial": testFailedTrial,
		"unstarted":    testPodsThatNeverStart,
		"deadline":     testDeadline,
		"refused":      testRefusals,
		"dry-run":      testDryRun,
		"pod":          testServiceInAPod,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t, n, name)
			test(u)
			eventually(t, "all that busyhour made is gone", func() bool {
				return u.count("jobs")+u.count("configmaps")+u.count("pods") == u.bystanders
			})
		})
	}
}

func testStorm(u *user) {
	addr, stop := u.serve("rrc", "enb")
	u.node.before.Store(u.namespace, func(c *container) {
		if c.index == 2 {
			time.Sleep(time.Until(startOf(c).Add(time.Second)))
		}
	})
	u.run(0, "rrc ue "+addr+" --ues 1001 --rate 500 --start-at 3s --out out"+onFour).
		says(`ues=1001 conns=16 rate=500`, `completed +1001`, `part 3/4 \(pod busyhour-\w+-2-\w+\) began \S+ late`,
			`4/4 +busyhour-\S+ +node3`)
	u.expect(stop(), `^1001 attached, 0 rejected, 0 failed`)
	sum := u.records("out")[0]
	if sum.Histograms["latency_ns"].Count() != 1001 || sum.Parts[2].Late < 1 {
		u.Errorf("the sum has %d latencies, and part 3 was %v s late", sum.Histograms["latency_ns"].Count(), sum.Parts[2].Late)
	}
	for _, p := range sum.Parts {
		if start := startOf(u.pod(0)); p.Began.Before(start) {
			u.Errorf("%v began at %v, before %v", p, p.Began, start)
		}
	}
	u.expect(u.read("out/report.html"), `<h2>Workers</h2>`, `node3`)
}

func testScenario(u *user) {
	var (
		mu   sync.Mutex
		seen = map[string]int{}
	)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		seen[fmt.Sprintf("%s %s %s %q", r.URL.Path, r.Header.Get("Authorization"), r.Header.Get("Note"), body)]++
		if r.URL.Path == "/0" {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	defer service.Close()
	u.create("/api/v1", "secrets", "{metadata: {name: login}, stringData: {TOKEN: hunter2}}")
	write(u, u.dir, "bodies/a b", "\xff\x00")
	write(u, u.dir, "load/s.yaml", "steps:\r\n  - request: PUT /${client}\r\n    file: ../bodies/a b\r\n    headers: {Authorization: '${env.TOKEN}'}\r\n")

	// The first worker's errors are a third of its requests, and a tenth of all.
	load := "http load " + service.URL + " --scenario load/s.yaml -H Note:$(TOKEN)$$ -c 10 -r 5 --secret login --start-at 0s --out out" + onFour
	r := u.run(0, load+" --require errors<11%").says(`clients=10`, `all +45 +5 `)
	mu.Lock()
	for client := range 10 {
		if request := fmt.Sprintf(`/%d hunter2 $(TOKEN)$$ "\xff\x00"`, client); seen[request] != 5 {
			u.Errorf("%s came %d times, of %v", request, seen[request], seen)
		}
	}
	mu.Unlock()
	if strings.Contains(r.text()+u.read("out/results.jsonl")+fmt.Sprint(u.pod(0).podSpec), "hunter2") {
		u.Error("the secret got out")
	}
	u.run(1, load+" --require errors<9%").says(`errors<9% is not met: it was 10%`)
}

func testKilledPod(u *user) {
	addr, _ := u.serve("tcp", "serve")
	u.node.before.Store(u.namespace, func(c *container) {
		if c.index == 1 {
			c.Spec.Containers[0].Args = []string{"tcp", "load", addr, "--start-at=5m"} // so that it cannot finish first
		}
	})
	r := u.start("tcp load " + addr + " --conns 8 --requests 50 --start-at 0s --out out" + onFour)
	u.pod(1).signal(syscall.SIGKILL)
	r.wait(1).says(`partial, as 1 of 4 parts did not finish: part 2/4 \(pod busyhour-\w+-1-\w+\): Error, exit status 137`, `conns=6`)
	if sum := u.records("out")[0]; sum.Metrics[measure.Ops] != 300 || !sum.Partial() || len(u.containers()) != 4 {
		u.Errorf("%v requests are counted, of %d pods", sum.Metrics[measure.Ops], len(u.containers()))
	}
	u.expect(u.read("out/report.html"), `These results are partial`, `exit status 137`)
}

// endless starts a load that only we will end, and returns once every worker is
// sending, with a count of the requests that have come.
func (u *user) endless(flags string) (*command, func() float64) {
	var (
		mu      sync.Mutex
		clients = map[string]float64{}
	)
	service := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		clients[r.URL.Path]++
	}))
	u.Cleanup(service.Close)
	r := u.start("http load " + service.URL + "/${client} -c 4 --rate 40 -t 3m --start-at 0s --out out " + flags + onFour)
	total := func() (n float64) {
		mu.Lock()
		defer mu.Unlock()
		for _, requests := range clients {
			n += requests
			if len(clients) < 4 || requests < 2 {
				return 0
			}
		}
		return n
	}
	eventually(u, "every worker is sending", func() bool { return total() > 0 })
	u.awaitFollowing(4)
	return r, total
}

func testEvictedPod(u *user) {
	r, _ := u.endless("")
	c := u.pod(3)
	check(u, u.node.call("POST", c.path+"/eviction",
		"{apiVersion: policy/v1, kind: Eviction, metadata: {name: "+c.Metadata.Name+"}}", nil))
	eventually(u, "the eviction is told", func() bool { return strings.Contains(r.text(), "EvictionByEvictionAPI") })
	check(u, u.node.call("DELETE", u.path("/apis/batch/v1", "jobs")+"?propagationPolicy=Background", nil, nil))
	r.wait(1).says(`part 4/4 \(pod \S+\): EvictionByEvictionAPI`, `part 1/4 \(pod .*: the Job was deleted`)
	if p := u.records("out")[0].Parts[3]; p.Metrics[measure.Ops] == 0 {
		u.Errorf("what the evicted pod had measured is lost: %+v", p)
	}
}

func testInterrupt(u *user) {
	u.create("/api/v1", "configmaps", "{metadata: {name: busyhour-theirs, labels: {app.kubernetes.io/name: busyhour}}}")
	u.create("/apis/batch/v1", "jobs", `{metadata: {name: busyhour-theirs, labels: {app.kubernetes.io/name: busyhour}},
		spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: c, image: busyhour}]}}}}`)
	u.bystanders = 2
	write(u, u.dir, "body", "text")
	r, served := u.endless("-d @body")
	check(u, syscall.Kill(-r.Process.Pid, syscall.SIGINT)) // to the whole group, as a terminal does
	r.wait(1).says(`partial, as 4 of 4 parts did not finish: part 1/4 \(pod .*, part 4/4 \(pod \S+\): interrupted\n`)
	if m := u.records("out")[0].Metrics; m[measure.Ops] < 4 || m[measure.Ops] > served() || m["requests"] < served() {
		u.Errorf("the service had %v requests, and the result %v", served(), m)
	}
	if u.count("jobs") != 1 || u.count("configmaps") != 1 {
		u.Errorf("%d Jobs and %d ConfigMaps are left", u.count("jobs"), u.count("configmaps"))
	}
}

func testSuite(u *user) {
	hold := write(u, u.dir, "hold", "")
	write(u, u.dir, "rig/bench.sh", `#!/bin/sh
echo noise >&2
while [ "$1 $2" = "3 slow" ] && [ -e `+hold+` ]; do sleep 0.1; done
echo '{"metrics": {"ops": '$1', "seconds": 1}, "warnings": ["'$(head -c 100000 /dev/zero | tr '\0' x)'"]}'
`)
	write(u, u.dir, "rig/suite.yaml", `repeat: 2
benchmarks:
  - name: own
    sweep: {n: [1, 2, 3, 4, 5]}
    commands: {fast: "./bench.sh {n} fast", slow: "./bench.sh {n} slow"}
  - name: attach
    servers: {go: busyhour rrc enb}
    commands: {go: "busyhour rrc ue {addr} --ues 10 --json"}
`)
	r := u.start("run rig/suite.yaml --out out" + onFour)
	eventually(u, "the third worker's first record is saved", func() bool {
		return strings.Contains(u.read("out/results.jsonl"), `"shard":"3/4"`)
	})
	u.pod(2).signal(syscall.SIGKILL)
	r.wait(1).says(`partial, as part 3/4 \(pod \S+\) gave 1 of its 4 trials: Error, exit status 137`,
		`--resume --out out`, `2/4 +busyhour-\S+ +node1 +own, attach +6 `)
	if records := u.records("out"); len(records) != 22-3+1 {
		u.Errorf("there are %d records", len(records))
	}

	check(u, os.Remove(hold))
	u.run(0, "run rig/suite.yaml --out out --resume"+onFour).says(`work for only 1 of the 4`)
	trials, pods := map[string]bool{}, map[string]string{}
	for _, rec := range u.records("out") {
		point := rec.Bench + rec.Params.String()
		if pod := rec.Parts[0].Pod; trials[rec.Trial] || rec.Status != measure.OK || pods[point] != "" && pods[point] != pod {
			u.Errorf("%s %s in pod %s is %s, after pod %s; it came before: %v", point, rec.Impl,
				pod, rec.Status, pods[point], trials[rec.Trial])
		}
		trials[rec.Trial], pods[point] = true, rec.Parts[0].Pod
	}
	if len(trials) != 22 {
		u.Errorf("%d trials have results", len(trials))
	}
}

// A worker ends by quoting what its failed trials printed, which may be a record.
func testFailedTrial(u *user) {
	write(u, u.dir, "fail.sh", `#!/bin/sh
echo '{"format":1,"bench":"own","status":"ok"}' >&2
exit 3
`)
	write(u, u.dir, "suite.yaml", "{repeat: 1, benchmarks: [{name: own, sweep: {n: [1, 2, 3, 4]}, commands: {sh: ./fail.sh}}]}")
	u.run(1, "run suite.yaml --out out"+onFour).says(`4 of 4 results failed`)
}

func testPodsThatNeverStart(u *user) {
	u.create("/api/v1", "limitranges", "{metadata: {name: small}, spec: {limits: [{type: Container, max: {memory: 2Gi}}]}}")
	for flags, reason := range map[string]string{
		"--image nothing":       `ImagePullBackOff: Back-off pulling image`,
		"--node-selector gpu=1": `Unschedulable: 0/4 nodes`,
		"--secret absent":       `FailedMount: secret "absent" not found`,
		"--worker-memory 3Gi":   `FailedCreate: .*maximum memory usage per Container is 2Gi`,
	} {
		// It is told at once, and again in the result.
		r := u.start("rrc ue 127.0.0.1:9 --start-at 0s" + onFour + " " + flags)
		eventually(u, reason+" is told", func() bool { return regexp.MustCompile(reason).MatchString(r.text()) })
		check(u, r.Process.Signal(syscall.SIGTERM))
		r.wait(1).says(`4 of 4 parts did not finish: .*` + reason + `.*\(it never `)
	}
	u.run(1, "rrc ue 127.0.0.1:9 --start-at 0s --start-timeout 1s"+onFour+" --image nothing").
		says(`4 of 4 parts did not finish: .*\(it never `)
}

func testDeadline(u *user) {
	addr, _ := u.serve("tcp", "serve")
	u.run(1, "tcp load "+addr+" --conns 4 --rate 4 --duration 3m --start-at 0s --deadline 5s"+onFour).
		says(`partial.*DeadlineExceeded`)
}

func testRefusals(u *user) {
	write(u, u.dir, "body", "text")
	const load = "http load 127.0.0.1:9 --start-at 1h" + onFour
	u.run(1, load+" --namespace default").says(`cannot create resource "jobs".* in the namespace "default".*lists the rights`)
	u.run(1, load+" --context elsewhere -d @body").says(`cannot create resource "configmaps".* in the namespace "default"`)
	u.run(1, load+" --context nowhere").says(`kubectl has no cluster to use .*nowhere`)
	u.run(1, load+" -d @body --node-selector no/such/label=x").says(`is invalid`)
	if u.count("configmaps") != 0 {
		u.Error("the ConfigMap of a Job that was refused is left")
	}
	addr, stop := u.serve("rrc", "enb")
	stop()
	u.run(1, "rrc ue "+addr+" --start-at 0s --context elsewhere --namespace "+u.namespace+onFour).
		says(`exit status 1: .*connection refused`)
}

func testDryRun(u *user) {
	addr, _ := u.serve("tcp", "serve")
	manifests, err := exec.Command(u.node.program,
		strings.Fields("tcp load "+addr+" --requests 2 --start-at 0s --dry-run"+onFour)...).Output()
	check(u, err)
	var job struct {
		Spec struct {
			ActiveDeadlineSeconds, TTLSecondsAfterFinished int
			Template                                       struct {
				Spec struct{ AutomountServiceAccountToken *bool }
			}
		}
	}
	check(u, u.node.call("POST", u.path("/apis/batch/v1", "jobs")+"?fieldValidation=Strict", string(manifests), &job))
	s := job.Spec
	if s.ActiveDeadlineSeconds == 0 || s.TTLSecondsAfterFinished == 0 || *s.Template.Spec.AutomountServiceAccountToken {
		u.Errorf("the Job is %+v", s)
	}
	logs := ""
	for i := range 4 {
		<-u.pod(i).ended
		logs += u.pod(i).log()
	}
	write(u, u.dir, "logs", logs)
	u.run(0, "merge logs --sum --out out").says(`completed +200`)
	check(u, u.node.call("DELETE", u.path("/apis/batch/v1", "jobs")+"?propagationPolicy=Background", nil, nil))
}

func testServiceInAPod(u *user) {
	u.kubeconfig = u.node.kubeconfig(u, "busyhour-pod", u.namespace)
	u.bystanders = 1
	u.create("/api/v1", "pods", `{metadata: {name: service}, spec: {containers: [{name: app, image: busyhour, args: [http, serve, --pprof, --leak, "4096"],
		securityContext: {runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}}]}}`)
	c := u.pod(0)
	eventually(u, "the service runs", func() bool {
		var pod struct{ Status struct{ Phase string } }
		return u.node.call("GET", c.path, nil, &pod) == nil && pod.Status.Phase == "Running" && strings.HasSuffix(c.log(), "\n")
	})
	addr := strings.Fields(c.log())[2]
	// A service of our own takes the load, so pprof can be found only through the pod.
	plain, _ := u.serve("http", "serve")
	pprof := " --pod service --pprof :" + portOf(addr)

	u.run(1, "http load "+plain+" --pod service").says(`metrics API.*--pprof :PORT`)
	u.run(1, "http load "+plain+" --pod other").says(`"other" not found`)
	u.run(1, "http load "+plain+" --pod service --container mesh").says(`no container "mesh"; it has app`)
	u.run(0, "http load "+plain+" -r 5"+pprof).says(`server peak go memory +[\d.]+ MB`)
	check(u, u.node.publishMetrics(c))
	u.run(0, "http load "+plain+" -r 5 --pod service").says(`server peak working set +[\d.]+ MB`)
	u.run(0, "soak "+plain+" -t 2s --rate 100 --settle 200ms --pod service").says(`needs 20 readings of it, and the cluster took 1`)

	u.create("/apis/rbac.authorization.k8s.io/v1", "rolebindings",
		"{metadata: {name: both}, roleRef: {kind: Role, name: busyhour}, subjects: [{kind: User, name: busyhour-pod}]}")
	u.run(0, "http load "+plain+" -r 5 --start-at 0s"+pprof+onFour).
		says(`all +50 +0 `, `server peak working set`, `server peak go memory`)

	r := u.start("soak " + addr + " -t 3m --rate 100 --out soak" + pprof)
	eventually(u, "the soak has samples", func() bool { return strings.Contains(u.read("soak/report.html"), "live heap") })
	c.signal(syscall.SIGKILL)
	r.wait(1).says(`the service died .*pod service: .*exit status 137`)
}

// BenchmarkCoordinator has 1,000 pods each print the record of one real load, and
// reports what gathering them costs busyhour and its kubectl processes.
func BenchmarkCoordinator(b *testing.B) {
	program := buildImage(b)
	u := newUser(b, startNode(b, startPlane(b), program), "many")
	record := u.run(0, "http load -c 50000 -t 5s --shard 1/1000 --json").text()
	u.node.before.Store(u.namespace, func(c *container) {
		c.replay = strings.ReplaceAll(record, `"1/1000"`, fmt.Sprintf(`"%d/1000"`, c.index+1))
	})
	for b.Loop() {
		r := u.start("http load 127.0.0.1:9 -c 50000 --start-at 0s --out out --on kubernetes --workers 1000 --image busyhour")
		r.wait(0).says(`clients=50000`)
		usage := r.ProcessState.SysUsage().(*syscall.Rusage)
		b.ReportMetric(time.Duration(usage.Utime.Nano()+usage.Stime.Nano()).Seconds(), "cpu-s")
		b.ReportMetric(float64(usage.Maxrss)*1024/1e6, "largest-MB")
		b.ReportMetric(float64(len(record)), "B/record")
	}
}

const onFour = " --on kubernetes --workers 4 --image busyhour"
