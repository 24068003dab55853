// Package kube runs one busyhour command in each pod of an Indexed Job, and
// brings back the records that the pods print. Kubernetes does the distributing,
// and the user's own kubectl does the talking.
//
// A [Job] gives the manifests (job.go), with the [Files] that travel in them. A
// [Cluster] (kubectl.go) creates them, watches the pods (watch.go), follows their
// logs (log.go), settles what became of each worker (run.go), and deletes what it
// made. A [Service] (service.go) is someone else's pod, which we only look at.
package kube

import (
	"crypto/rand"
	_ "embed"
	"encoding/base64"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"
	"unicode/utf8"

	"github.com/busyhour/busyhour/internal/size"
)

// The environment of a worker.
const (
	EnvWorker = "BUSYHOUR_WORKER"      // set to anything
	EnvIndex  = "JOB_COMPLETION_INDEX" // set by Kubernetes, from 0
)

// A Job is one command to run on many workers.
type Job struct {
	Name, Namespace string // the second may be left to kubectl
	Image           string
	Workers         int
	Args            []string // after "busyhour"
	Files           Files

	CPU, Memory          string // of each worker, as Kubernetes writes quantities
	Secrets, PullSecrets []string
	NodeSelector         map[string]string

	Start        time.Time     // when the workers begin; zero if each may when it can
	StartTimeout time.Duration // with a pod that does not start
	Deadline     time.Duration // for the whole, after which Kubernetes ends it

	inTurn bool // the workers are of use even one after another
}

// NewName returns a name that nothing in a cluster has yet.
func NewName() string { return "busyhour-" + strings.ToLower(rand.Text()[:10]) }

const (
	container  = "busyhour"
	jobLabel   = "busyhour-job"
	timeToLive = time.Hour        // of a Job that we could not delete, so that its logs can be fetched
	grace      = 30 * time.Second // from SIGTERM to SIGKILL, for tearing down and printing a record
)

var (
	dnsLabel  = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`)
	dnsName   = regexp.MustCompile(`^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$`)
	imageName = regexp.MustCompile(`^[[:alnum:]\[][\w.:/@+\[\]-]*$`)
)

// Check finds what Kubernetes would refuse, or accept and never run.
func (j Job) Check() error {
	if !imageName.MatchString(j.Image) {
		return fmt.Errorf("the image is %q, and should be a name such as registry.example.com/busyhour:1.0", j.Image)
	}
	if j.Namespace != "" && !dnsLabel.MatchString(j.Namespace) {
		return fmt.Errorf("%q cannot be the name of a namespace", j.Namespace)
	}
	for _, name := range slices.Concat(j.Secrets, j.PullSecrets) {
		if !dnsName.MatchString(name) {
			// It is not shown, since it may be the secret itself.
			return fmt.Errorf("a Secret is given by its name, in lower-case letters, digits, '-' and '.'; make one with 'kubectl create secret'")
		}
	}
	if cores, err := size.Kubernetes.Float(j.CPU); err != nil || cores < 0.001 {
		return fmt.Errorf("a worker's CPU is %q, and should be a number of cores, such as 2 or 500m", j.CPU)
	}
	if bytes, err := size.Kubernetes.Float(j.Memory); err != nil || bytes < 16<<20 {
		return fmt.Errorf("a worker's memory is %q, and should be 16Mi or more, written as 512Mi or 2Gi", j.Memory)
	}
	for _, text := range slices.Concat(j.Args, slices.Collect(maps.Keys(j.NodeSelector)), slices.Collect(maps.Values(j.NodeSelector))) {
		if !utf8.ValidString(text) {
			return fmt.Errorf("%.40q is not UTF-8, and a manifest can hold nothing else", text)
		}
	}
	return nil
}

var (
	//go:embed manifests.yaml.tmpl
	manifestText string
	manifests    = template.Must(template.New("").Funcs(template.FuncMap{
		// Go's escapes are all YAML's too, and a quoted scalar on one line is never anything but text.
		"quote": strconv.Quote,
		// Kubernetes expands $(NAME) in arguments, and turns every $$ back into $.
		"literal": strings.NewReplacer("$", "$$").Replace,
		"base64":  base64.StdEncoding.EncodeToString,
		"seconds": func(d time.Duration) int64 { return int64(math.Ceil(d.Seconds())) },
	}).Parse(manifestText))
)

// Manifests returns, as YAML, all that running the job creates.
func (j Job) Manifests() string {
	if j.Files.empty() {
		return j.manifest("job")
	}
	return j.manifest("configmap") + "---\n" + j.manifest("job")
}

func (j Job) manifest(kind string) string {
	var b strings.Builder
	err := manifests.ExecuteTemplate(&b, kind, struct {
		Job
		Container, Label, EnvWorker string
		TimeToLive, Grace           time.Duration
	}{j, container, jobLabel, EnvWorker, timeToLive, grace})
	if err != nil {
		panic(err) // the template and its data are both ours
	}
	return b.String()
}
